#!/bin/sh
# The guest's only process. It writes a line for each step to the second serial port: the step's
# name, its exit status, and its two outputs in hex.
[ $$ = 1 ] && [ -e /is-the-test-guest ] || exit 1

step() {
  name=$1
  shift
  "$@" >/out 2>/err
  echo "$name,$?,$(xxd -p /out | tr -d '\n'),$(xxd -p /err | tr -d '\n')" >/dev/ttyS1
}

# Drives are numbered as they answer.
nvme_with_serial() {
  dirname "$(grep -l "^$1 " /sys/class/nvme/*/serial)" | sed 's|.*/|/dev/|'
}

export PATH=/programs:/bin
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
for module in /modules/*; do insmod "$module"; done
until [ "$(grep -c -e 'nvme.n[12]$' -e sda -e vda /proc/partitions)" = 5 ]; do sleep 1; done
alone=$(nvme_with_serial ALONE)n1
shared=$(nvme_with_serial SHARED)n2

step partition arc fill --sanitize --force "${alone}p1"
dmsetup create --noudevsync part --table "0 2048 linear $alone 0"
step volume arc fill --sanitize --force /dev/dm-0
step claimed arc fill --sanitize --force "$alone"
dmsetup remove --noudevsync part
step kept head -c 512 "$alone"
step alone arc fill --sanitize --force --json "$alone"
step shared arc fill --sanitize --force --json "$shared"
step sector_size blockdev --getss "$shared"
step ata arc fill --sanitize --force /dev/sda
step virtio arc fill --sanitize --force /dev/vda
step no_nvme env PATH=/bin /programs/arc fill --sanitize --force "$alone"

# QEMU's drives refuse these, but only once the programs have taken the words.
step nvme_sanitize nvme sanitize --sanact=3 --owpass=1 "$alone"
step ata_sanitize hdparm --yes-i-know-what-i-am-doing --sanitize-overwrite-passes 1 \
  --sanitize-overwrite hex:00000000 /dev/sda
poweroff -f

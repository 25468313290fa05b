#!/bin/bash
# Usage: tests/guest/run.sh [PYTEST_OPTION...]
# Tests `arc fill --sanitize` with the real programs, on the emulated drives of a QEMU guest. Those
# programs are only unpacked here, and never run outside the guest. It needs Debian on x86-64. With
# ARC set, it tests that command in place of building one.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/../../tools/common.sh"

unpack_guest_packages() (
  enter_scratch_folder
  local needed package
  mapfile -t needed < <(apt-cache depends linux-image-cloud-amd64 nvme-cli |
    awk '/Depends: (linux-image|libnvme|libjson)/ { print $2 }')
  quietly apt-get download nvme-cli hdparm dmsetup "${needed[@]}"
  for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
  mkdir -p "$ARC_CACHE"
  mv unpacked "$ARC_GUEST_FILES"
)

need_packages qemu-system-x86 busybox cpio python3-pytest
export ARC_GUEST_FILES=$ARC_CACHE/guest
[[ -d $ARC_GUEST_FILES ]] || unpack_guest_packages
if [[ ! ${ARC-} ]]; then
  need_build_packages
  configure "$ARC_ROOT/build"
  build "$ARC_ROOT/build" arc_command
fi
ARC=${ARC:-$ARC_ROOT/build/arc} exec /usr/bin/python3 -B -m pytest -q -p no:cacheprovider \
  "$ARC_ROOT/tests/guest/test_drives.py" "$@"

#!/bin/bash
# Usage: toolchains/run.sh [s390x|aarch64|mips]...
# Cross-builds for each target (by default, all) and runs the unit tests, but for the large ones,
# under qemu-user. Then it exchanges archives between the target's arc and this machine's.
# Needs Debian.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/../tools/common.sh"

(($#)) || set -- s390x aarch64 mips
"$ARC_ROOT/tools/setup.sh"
need_packages qemu-user catch2 python3-pytest

for target; do
  [[ -e $ARC_ROOT/toolchains/$target.cmake ]] || die "unknown target: $target"
  sysroot=$("$ARC_ROOT/toolchains/sysroot.sh" "$target")
  configure_side_build "$target" --toolchain "$ARC_ROOT/toolchains/$target.cmake" \
    "-DARC_SYSROOT=$sysroot" "-DARC_NATIVE_COMMAND=$ARC_ROOT/build/arc"
  build "$ARC_ROOT/build-$target"
  run_ctest "$ARC_ROOT/build-$target" --exclude-regex '^(cli\.|unit\.large$)'
done

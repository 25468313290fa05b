#!/bin/bash
# Installs what is missing on Debian or Ubuntu, and makes an optimised build/arc.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

need_build_packages
configure "$ARC_ROOT/build" -DARC_TAR=ON -DARC_MOUNT=ON
build "$ARC_ROOT/build" arc_command
say "Built $ARC_ROOT/build/arc"

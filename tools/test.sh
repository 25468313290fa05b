#!/bin/bash
# Usage: tools/test.sh [CTEST_OPTION...]
# Installs what the tests need, builds in build/, and runs them. With ARC_REQUIRE_ALL_TESTS=1, a
# test that lacks a program fails instead of being skipped.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

need_build_packages
need_test_programs
configure "$ARC_ROOT/build" -DARC_BUILD_TESTS=ON -DARC_TAR=ON -DARC_MOUNT=ON
build "$ARC_ROOT/build"
run_ctest "$ARC_ROOT/build" "$@"

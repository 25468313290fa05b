#!/bin/bash
# Usage: tools/test.sh [--quick] [CTEST_OPTION...]
# Installs what the tests need, builds in build/, and runs them. With ARC_REQUIRE_ALL_TESTS=1, a
# test that lacks a program fails instead of being skipped. --quick runs the few that catch most
# faults, in under a minute after a small change.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

if [[ ${1-} == --quick ]]; then
  scenarios='chunks|damage|gmac|identity|keys|ownership|sets|streams|usage'
  set -- --tests-regex "^(unit\..*|fuzz\..*|cli\.($scenarios))$" --exclude-regex large "${@:2}"
fi

need_build_packages
need_test_programs
configure "$ARC_ROOT/build" -DARC_BUILD_TESTS=ON -DARC_TAR=ON -DARC_MOUNT=ON
build "$ARC_ROOT/build"
run_ctest "$ARC_ROOT/build" "$@"

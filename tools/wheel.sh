#!/bin/bash
# Usage: tools/wheel.sh [--all-routes]
# Makes a Python wheel that carries its libraries in build/wheels, and tests it elsewhere.
# --all-routes also tries pip on a clone and on a git URL, each of which compiles the library again.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

case ${1-} in
  '') routes=wheel ;;
  --all-routes) routes='wheel or clone or url' ;;
  *) die "usage: tools/wheel.sh [--all-routes]" ;;
esac

need_build_packages
need_packages git python3-pytest
tools=$(pip_folder wheel auditwheel==6.8.2 patchelf==0.19.3.0)/bin
wheels=$ARC_ROOT/build/wheels

enter_scratch_folder
quietly "$tools/pip" wheel --no-deps "$ARC_ROOT"
rm -rf "$wheels"
PATH=$tools:$PATH quietly auditwheel repair --wheel-dir "$wheels" ./*.whl

ARC_BUILD=$ARC_ROOT/build /usr/bin/python3 -B -m pytest -q -p no:cacheprovider \
  "$ARC_ROOT/tests/package/test_pip.py" -k "$routes" >&2
ls -d "$wheels"/*

#!/bin/bash
# Usage: tools/benchmark.sh [SECTION...] [OPTION...]
# Installs arc's peers, builds in build/, and measures. --help lists the sections and options.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

readonly age_version=1.3.1 pushfill_version=3.0.2

# Prints the folder that holds age. Debian's is older and slower.
install_age() {
  local prefix
  if ! prefix=$(conda_prefix age "age=$age_version"); then
    prefix=$ARC_CACHE/age-$age_version
    if [[ ! -x $prefix/bin/age ]]; then
      have go || die "age $age_version needs micromamba, or Go 1.21 or later"
      say "Installing age $age_version with Go"
      GOBIN=$prefix/bin GOTOOLCHAIN=auto quietly go install \
        "filippo.io/age/cmd/"{age,age-keygen}"@v$age_version" || return
    fi
  fi
  echo "$prefix/bin"
}

# Prints the folder that holds pushfill.
install_pushfill() {
  local venv=$ARC_CACHE/pushfill-$pushfill_version
  if [[ ! -x $venv/bin/pushfill ]]; then
    say "Installing pushfill $pushfill_version"
    quietly /usr/bin/python3 -m venv --clear "$venv" || return
    quietly "$venv/bin/pip" install "pushfill==$pushfill_version" || return
  fi
  echo "$venv/bin"
}

prepare() {
  local folder=$ARC_ROOT/build age pushfill
  need_build_packages
  need_packages python3-venv time gnupg openssl par2 zstd lz4
  age=$(install_age)
  pushfill=$(install_pushfill)
  configure "$folder"
  grep -qx 'CMAKE_BUILD_TYPE:STRING=Release' "$folder/CMakeCache.txt" ||
    die "$folder is not a Release build"
  build "$folder" arc_command arc_probe
  PATH=$folder:$age:$pushfill:$PATH
}

[[ " $* " =~ \ (-h|--help|--load)[\ =] ]] || prepare
PYTHONPATH=$ARC_ROOT/tools exec /usr/bin/python3 -B -m bench "$@"

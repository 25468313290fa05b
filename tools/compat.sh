#!/bin/bash
# Builds without warnings and runs the quick tests on the newer tools: Clang 19 with this machine's
# libraries, then both Clang 19 and GCC with conda-forge's current ones. Needs micromamba.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/common.sh"

# try NAME CMAKE_OPTION...
try() {
  configure_side_build "$@"
  build "$ARC_ROOT/build-$1"
  run_ctest "$ARC_ROOT/build-$1" --exclude-regex '^unit\.large$' \
    --tests-regex '^(unit\..*|cli\.(prose|raw|usage))$'
}

need_build_packages
need_test_programs
need_packages clang-19
libraries=$(conda_prefix libraries openssl libsodium zstd lz4-c isa-l libutf8proc cli11 catch2 \
  nlohmann_json) || die "cannot install conda-forge's libraries"
# Debian's OpenMP for Clang 19 would displace that of the default Clang.
openmp=$(conda_prefix openmp llvm-openmp)

clang=(-DCMAKE_CXX_COMPILER=clang++-19 "-DOpenMP_CXX_FLAGS=-fopenmp -isystem$openmp/include"
  -DOpenMP_CXX_LIB_NAMES=omp "-DOpenMP_omp_LIBRARY=$openmp/lib/libomp.so")
# Catch2 there needs the newer libstdc++ that lies beside it.
conda=("-DCMAKE_PREFIX_PATH=$libraries"
  -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib")
try clang "${clang[@]}"
try clang-conda "${clang[@]}" "${conda[@]}"
try gcc-conda -DCMAKE_CXX_COMPILER=g++ "${conda[@]}"

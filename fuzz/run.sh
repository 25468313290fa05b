#!/usr/bin/env bash
# usage: fuzz/run.sh [SECONDS] [TARGET...]
# Fuzzes each target in turn under ASan and UBSan, then prints the line coverage of src/.
# With ARC_FUZZ_SAVE=1, inputs that reach new code are added to fuzz/corpus.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../tools/common.sh"

seconds=300
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
corpus=$ARC_ROOT/fuzz/corpus
folder=$ARC_ROOT/build-fuzz
targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(ls "$corpus")

build_fuzzer() {
  need_build_packages
  need_packages catch2 clang llvm libclang-rt-dev libomp-dev
  # Tracing comparisons would mostly chase checksums and tags, which the targets set themselves.
  local flags=(-gline-tables-only '-fsanitize=address,undefined,fuzzer-no-link'
    -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp
    -fprofile-instr-generate -fcoverage-mapping)
  configure_side_build fuzz -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_CXX_FLAGS=${flags[*]}" \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DARC_BUILD_COMMAND=OFF -DARC_LIBFUZZER=ON
  build "$folder" arc_fuzz
}

fuzz() {
  local target=$1 found=$folder/found/$1 log=$folder/$1.log
  [[ -d $corpus/$target ]] || die "there is no target '$target'"
  mkdir -p "$found" "$folder/findings"
  # With so much code reached by each input, entropic scheduling would take half of the time.
  local fuzzer=("$folder/fuzz/arc_fuzz" "--target=$target" -max_len=256 -timeout=20 -entropic=0
    "-artifact_prefix=$folder/findings/$target-")
  if ! LLVM_PROFILE_FILE=$folder/$target.profraw "${fuzzer[@]}" "-max_total_time=$seconds" \
    -len_control=0 "$found" "$corpus/$target" 2>"$log"; then
    tail -n 40 "$log" >&2
    die "$target failed; the input is in $folder/findings"
  fi
  echo "$target: $(grep '^Done' "$log")"
  if [[ ${ARC_FUZZ_SAVE:-} == 1 ]]; then
    LLVM_PROFILE_FILE=/dev/null quietly "${fuzzer[@]}" -set_cover_merge=1 -use_counters=0 \
      "$corpus/$target" "$found"
  fi
}

report_coverage() {
  local profiles=("${targets[@]/%/.profraw}")
  llvm-profdata merge -o "$folder/all.profdata" "${profiles[@]/#/$folder/}"
  llvm-cov export -format=lcov "-instr-profile=$folder/all.profdata" "$folder/fuzz/arc_fuzz" \
    "$ARC_ROOT/src" | awk -F '[:/]' '
      $1 == "SF" { module = $(NF - 1) }
      $1 == "LF" { lines[module] += $2 }
      $1 == "LH" { reached[module] += $2 }
      END {
        for (module in lines) {
          printf "%-9s %5d of %5d lines %4.0f%%\n", module, reached[module], lines[module],
            100 * reached[module] / lines[module]
        }
      }' | sort
}

build_fuzzer
# Repair syncs its small files, which costs nothing in memory.
if [[ -z ${TMPDIR:-} && -w /dev/shm ]]; then export TMPDIR=/dev/shm; fi
for target in "${targets[@]}"; do fuzz "$target"; done
report_coverage

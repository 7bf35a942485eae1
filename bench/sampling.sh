#!/usr/bin/env bash
# Usage: bench/sampling.sh [ROUNDS]
# Sets `tarry record` beside `perf record --call-graph dwarf` and `perf report`. docs/performance.md explains the rows.
# shellcheck disable=SC2016 # The dollar signs in single quotes are for awk and for inner shells.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-21}

g++ -O2 -g "$root/tests/workloads/split.cpp" -o split
prepare_cc1plus

record_and_report_with_perf='
  perf record -q -N -F 1000 --call-graph dwarf --user-callchains -o perf.data -- "$@" && perf report --stdio --no-inline'

compare() {
  local name=$1 round
  shift
  rm -f ./*.seconds
  for ((round = 0; round < rounds; ++round)); do
    ./timed tarry.seconds tarry record -f -o p.tarry -- ./timed under_tarry.seconds "$@"
    ./timed plain.seconds "$@"
    ./timed perf.seconds sh -c "$record_and_report_with_perf" sh ./timed under_perf.seconds "$@"
    ./timed total.seconds perf record -q -N -F 1000 -o timer.data -- ./timed under_timer.seconds "$@"
  done
  local plain slowed_by_tarry slowed_by_perf added_by_tarry added_by_perf
  plain=$(median <plain.seconds)
  slowed_by_tarry=$(paired '100 * ($1 / $2 - 1)' under_tarry.seconds plain.seconds)
  slowed_by_perf=$(paired '100 * ($1 / $2 - 1)' under_perf.seconds plain.seconds)
  added_by_tarry=$(paired '$1 - $2' tarry.seconds plain.seconds)
  added_by_perf=$(paired '$1 - $2' perf.seconds plain.seconds)
  local tarry_size perf_size
  tarry_size=$(stat -c %s p.tarry)
  perf_size=$(stat -c %s perf.data)

  printf '\n%-42s %10s %10s %8s\n' "$(printf '%s (%.2f s unprofiled)' "$name" "$plain")" tarry perf ratio
  printf '%-42s %9.1f%% %9.1f%%\n' "program slowed by" "$slowed_by_tarry" "$slowed_by_perf"
  printf '%-42s %10s %9.1f%%\n' "  by the timer alone (perf without stacks)" "" \
    "$(paired '100 * ($1 / $2 - 1)' under_timer.seconds plain.seconds)"
  printf '%-42s %8.2f s %8.2f s %8.2f\n' "time added, launch to printed report" "$added_by_tarry" "$added_by_perf" \
    "$(calculate "$added_by_tarry / $added_by_perf")"
  printf '%-42s %7d kB %7d kB %8s\n' "file" $((tarry_size / 1000)) $((perf_size / 1000)) "1/$((perf_size / tarry_size))"
}

# The recorded shell's parent is the recorder.
recorder_memory() {
  tarry record -f -o p.tarry -- \
    bash -c 'for ((i = 0; i < $1; ++i)); do "${@:2}"; done; grep VmHWM "/proc/$PPID/status"' bash "$@" 2>/dev/null |
    awk '{ print $2 / 1000 }'
}

memory() {
  local short long
  short=$(recorder_memory 1 "${@:2}")
  long=$(recorder_memory 10 "${@:2}")
  printf '%-42s %7.1f MB %7.1f MB %8.2f\n' "$1" "$short" "$long" "$(calculate "$long / $short")"
}

compare split ./split
compare cc1plus "${cc1plus[@]}"

printf '\n%-42s %10s %10s %8s\n' "recorder's peak memory" "1 run" "10 runs" ratio
memory split ./split
memory cc1plus "${cc1plus[@]}"

#!/usr/bin/env bash
# Usage: bench/samplers.sh [ROUNDS]
# What the samplers without perf events cost, and wall time. docs/performance.md explains the rows.
# shellcheck disable=SC2016 # The dollar signs in single quotes are for awk and for inner shells.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-15}

g++ -O2 -g "$root/tests/workloads/split.cpp" -o split
g++ -O2 -g -pthread "$root/tests/workloads/idlers.cpp" -o idlers
prepare_cc1plus

slowdown() {
  local name=$1 round template
  shift
  rm -f ./*.seconds
  for ((round = 0; round < rounds; ++round)); do
    ./timed total.seconds tarry record --sampler timer -f -o p.tarry -- ./timed time.seconds "$@"
    ./timed plain.seconds "$@"
    ((round >= 5)) || ./timed total.seconds tarry record --sampler stop -f -o p.tarry -- ./timed stop.seconds "$@"
    ./timed total.seconds tarry record --sampler timer -t wall -f -o p.tarry -- ./timed wall.seconds "$@"
  done
  for template in time wall; do
    printf '%s, timer, -t %s: slowed by %.1f%%\n' "$name" $template \
      "$(paired '100 * ($1 / $2 - 1)' $template.seconds plain.seconds)"
  done
  printf '%s, stop: slowed by %.1f%%\n' "$name" "$(paired '100 * ($1 / $2 - 1)' stop.seconds <(head -5 plain.seconds))"
}
slowdown split ./split
slowdown cc1plus "${cc1plus[@]}"

# The recorded shell's parent is the recorder, and fields 14 and 15 of its stat file are its CPU time.
seconds=10
for sampler in timer perf; do
  ticks=$(tarry record -t wall --sampler $sampler -f -o p.tarry -- \
    sh -c './idlers 500 "$1"; cat "/proc/$PPID/stat"' sh $seconds 2>/dev/null | awk '{ print $14 + $15 }')
  printf '500 idle threads, %s, -t wall: the recorder uses %.1f%% of a core, and writes %d kB in %d s\n' $sampler \
    "$(calculate "100 * $ticks / $(getconf CLK_TCK) / $seconds")" $(($(stat -c %s p.tarry) / 1000)) $seconds
done

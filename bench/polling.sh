#!/usr/bin/env bash
# Usage: bench/polling.sh [ROUNDS]
# What recording without perf events costs. docs/performance.md explains the rows.
# shellcheck disable=SC2016 # The dollar signs in single quotes are for awk and for inner shells.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${1:-11}

g++ -O2 -g "$root/tests/workloads/split.cpp" -o split
g++ -O2 -g -pthread "$root/tests/workloads/idlers.cpp" -o idlers
g++ -O2 -std=c++20 "$root/bench/without_perf_events.cpp" -o without_perf_events

for ((round = 0; round < rounds; ++round)); do
  ./timed plain.seconds ./split
  ./timed total.seconds ./without_perf_events tarry record -f -o p.tarry -- ./timed under_tarry.seconds ./split
done
printf 'split, with perf events denied: slowed by %.1f%%\n' \
  "$(paired '100 * ($1 / $2 - 1)' under_tarry.seconds plain.seconds)"

# The recorded shell's parent is the recorder, and fields 14 and 15 of its stat file are its CPU time.
seconds=10
ticks=$(tarry record -t wall -f -o p.tarry -- sh -c './idlers 500 "$1"; cat "/proc/$PPID/stat"' sh $seconds 2>/dev/null |
  awk '{ print $14 + $15 }')
printf 'wall time of 500 idle threads: the recorder uses %.1f%% of a core, and writes %d kB in %d s\n' \
  "$(calculate "100 * $ticks / $(getconf CLK_TCK) / $seconds")" $(($(stat -c %s p.tarry) / 1000)) $seconds

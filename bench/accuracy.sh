#!/usr/bin/env bash
# Usage, as root: bench/accuracy.sh [frequent_calls|redis|sqlite|build]...
# Checks each kind of user's shares against a program's own clock, and against root's perf on real programs.
# docs/performance.md explains the rows.
# shellcheck disable=SC2016 # The dollar signs in single quotes are for awk and for inner shells.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
((EUID == 0)) || { echo "Run this as root: it records as root and as nobody." >&2 && exit 2; }

cp "$root"/build/{tarry,libtarry-timer.so} "$root/bench/compile_me.cpp" .
g++ -O2 -std=c++20 "$root/bench/without_perf_events.cpp" -o without_perf_events
g++ -O2 -g "$root/tests/workloads/frequent_calls.cpp" -o frequent_calls
# Debian's package of this name holds only such a link, and a service that it starts.
ln -s "$(command -v redis-check-rdb)" redis-server
mkfifo started joined
chmod -R a+rwX .

# Runs a check for each user and template, with the start of a command in `record`.
for_each_user() {
  local user template
  for user in root ordinary denied; do
    for template in time wall; do
      record=(./tarry record -t "$template" -o p.tarry --)
      [[ $user != denied ]] || record=(./without_perf_events "${record[@]}")
      [[ $user == root ]] || record=(setpriv --reuid=65534 --regid=65534 --clear-groups "${record[@]}")
      rm -f p.tarry perf.data
      printf '%-15s %-9s %-5s' "$1" $user $template
      "check_$1"
    done
  done
}

check_frequent_calls() {
  local period truth
  for period in 1 10 100; do
    rm -f p.tarry
    truth=$("${record[@]}" ./frequent_calls $period 6000 2>/dev/null)
    printf '  %3d µs: %4.1f%% of %4.1f%%' $period "$(tarry callgraph p.tarry --top 0 --json |
      jq '100 * (.rows[] | select(.name | startswith("call_kernel")) | .total) / .total')" "$truth"
  done
  echo
}

# perf watches the very run that tarry records, so only their sampling differs. Its rate keeps out of step with the tick.
# perf 6.1 unwinds with the C library's address from before an exec, if that was lower. So it joins only after tarry's
# own fork, and addresses are not randomised.
under_both() {
  setarch -R "${record[@]}" sh -c 'echo $$ >started; read -r _ <joined; exec "$@"' sh "$@" >/dev/null 2>errors &
  local pid
  pid=$(timeout 10 cat started) || { cat errors >&2 && exit 1; }
  perf record -q -N -F 997 -m 64M --call-graph dwarf,65528 -o perf.data -p "$pid" -- \
    sh -c 'echo >joined; tail --pid "$1" -s 0.1 -f /dev/null' sh "$pid" 2>perf.errors || [[ -s perf.data ]]
  wait $!
} 2> >(grep -v ^Terminated >&2)

# Prints perf's samples as folded stacks. The C library and the kernel are left out, because each tool
# picks another of a function's aliases there.
fold_perf() {
  perf script --no-inline --max-stack 1024 -F comm,ip,sym,dso 2>/dev/null | awk -v RS= -F '\n' '{
    stack = "all"
    for (i = 2; i <= NF; ++i) {
      if ($i ~ /\[unknown\]|\[kernel|\[vdso|\/libc\.so|\/ld-linux|libtarry/) continue
      sub(/^[ \t]*[0-9a-f]+ /, "", $i)
      sub(/ \([^ ]*\)$/, "", $i)
      stack = stack ";" $i
    }
    print stack, 1
  }'
}

# Prints "SHARE<tab>FUNCTION" for the folded stacks on standard input, heaviest first. Overloads count as one.
total_shares() {
  awk '{
    weight = $NF
    all += weight
    sub(/ [0-9]+$/, "")
    for (i = split($0, names, ";"); i > 0; --i) {
      sub(/[(@].*/, "", names[i])
      if (last_stack[names[i]] != NR) total[names[i]] += weight
      last_stack[names[i]] = NR
    }
  } END { for (name in total) if (name != "all") print total[name] / all "\t" name }' | sort -gr
}

compare_with_perf() {
  fold_perf >perf.folded
  total_shares <perf.folded >perf.shares
  tarry export p.tarry --metric cpu-time --format folded 2>/dev/null | total_shares >tarry.shares
  awk -F '\t' -v theirs="$(wc -l <perf.folded)" -v ours="$(tarry toc p.tarry --metric cpu-time --json | jq .samples)" '
    NR == FNR { share[$2] = $1; next }
    {
      gap = $1 > share[$2] ? $1 - share[$2] : share[$2] - $1
      mean = ($1 + share[$2]) / 2
      errors = gap / sqrt((mean * (1 - mean) + 1 / ours) * (1 / theirs + 1 / ours))
      if (errors >= most) { most = errors; worst = sprintf("%4.1f points, %3.1f errors (%s)", 100 * gap, errors, $2) }
    }
    FNR == 10 || FNR == 30 { printf "  worst of %d: %s", FNR, worst }' tarry.shares perf.shares
}

check_redis() {
  local port=$((20000 + RANDOM % 10000))
  while [[ -n $(ss -Hltn "sport = $port") ]]; do ((++port)); done
  under_both ./redis-server --bind 127.0.0.1 --port $port --save '' &
  timeout 10 sh -c 'until redis-cli -p "$1" ping; do sleep 0.1; done' sh $port >/dev/null 2>&1
  redis-benchmark -q -p $port -n 150000 -P 4 -r 100000 -t set,get,lpush,zadd,lrange_100 >/dev/null
  redis-cli -p $port shutdown nosave
  wait $!
  compare_with_perf
  echo
}

check_sqlite() {
  for _ in 1 2 3 4 5 6 7 8; do cat "$root/bench/heap.sql" && echo 'DROP TABLE items;'; done >work.sql
  under_both sqlite3 :memory: '.read work.sql'
  compare_with_perf
  echo
}

check_build() {
  local part
  rm -f ./*.o
  for part in map set string vector; do printf '#include <%s>\n#include <iostream>\n' $part >"$part.cpp"; done
  under_both make -j2 CXXFLAGS=-O1 {map,set,compile_me,string,vector}.o
  compare_with_perf
  echo "  slowest: $(tarry hotspots p.tarry --metric cpu-time --by process --json | jq -r '.rows[0].command')"
}

checks=("$@")
(($# > 0)) || checks=(frequent_calls redis sqlite build)
for check in "${checks[@]}"; do for_each_user "$check"; done

#!/usr/bin/env bash
# Usage: scripts/unchanged.sh [TEMPLATE...]
# Runs programs that check themselves, alone and under each template, as an ordinary user with perf events denied.
# Prints each verdict that differs. It takes some minutes for each template, and so is not part of CI.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/../bench/common.sh"
install_packages libpython3.11-testsuite stress-ng

cp "$root"/build/tarry "$root"/build/libtarry-*.so .
g++ -O2 -std=c++20 "$root/bench/without_perf_events.cpp" -o without_perf_events
chmod -R a+rwX .
as_user=(env HOME="$PWD" ./without_perf_events)
((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups "${as_user[@]}")

read -ra modules <<<"${MODULES-test_signal test_threading test_subprocess test_os test_resource}"
read -ra stressors <<<"${STRESSORS-clone context dup eventfd fork futex kill malloc mmap mremap mutex pipe poll pthread \
sem sigfpe signal sigpending sigq sigsegv sigsuspend timer vfork vm wait yield zombie}"

# Prints a line for each verdict. The arguments go before each program. Without -u, CPython's tests use no network.
verdicts() {
  local name status
  for name in "${modules[@]}"; do
    status=0
    timeout -k 5 600 "${as_user[@]}" "$@" /usr/bin/python3 -m test -v "$name" >log 2>&1 </dev/null || status=$?
    grep -aE '^(FAIL: |ERROR: |Ran [0-9]+ tests)' log | sed 's/ in [0-9.]*s$//' | sort || true
    echo "$name: status $status"
  done
  for name in "${stressors[@]}"; do
    status=0
    timeout -k 5 60 "${as_user[@]}" "$@" stress-ng --verify --timeout 1 "--$name" 1 >log 2>&1 </dev/null ||
      status=$?
    echo "stress-ng $name: status $status"
  done
}

templates=("$@")
(($# > 0)) || templates=(time wall alloc causal calls)
verdicts >alone
grep -v 'status 0$' alone || true
differs=0
for template in "${templates[@]}"; do
  verdicts ./tarry record -t "$template" -f -o p.tarry -- >recorded
  if diff alone recorded; then echo "-t $template: the same $(wc -l <alone) verdicts"; else differs=1; fi
done
exit $differs

# shellcheck shell=bash
# Sourced by each benchmark: a built tarry, a scratch folder, timing and medians.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/setup.sh"
export LC_ALL=C

install_for_development
build_tarry
PATH=$root/build:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# timed FILE COMMAND...: runs the command quietly and appends its wall time in seconds to FILE.
cat >timed <<'SCRIPT'
#!/usr/bin/env bash
start=$EPOCHREALTIME
"${@:2}" >/dev/null 2>errors || { cat errors >&2; exit 1; }
end=$EPOCHREALTIME
echo "$((${end/./} - ${start/./}))e-6" >>"$1"
SCRIPT
chmod +x timed

# The median of the numbers on standard input.
median() {
  sort -g | awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
}

# paired EXPRESSION FILE...: the median of an awk expression over the files' lines, side by side. Runs that are close in
# time share the machine's mood, so comparing them in pairs cancels most of its drift.
paired() {
  paste "${@:2}" | awk "{ print $1 }" | median
}

# Puts into `cc1plus` a command that runs GCC's compiler by itself.
prepare_cc1plus() {
  g++ -E "$root/bench/compile_me.cpp" -o compile_me.ii
  # shellcheck disable=SC2034 # The caller uses it.
  cc1plus=("$(g++ -print-prog-name=cc1plus)" -quiet -fpreprocessed -O0 compile_me.ii -o /dev/null)
}

calculate() {
  awk "BEGIN { print $1 }"
}

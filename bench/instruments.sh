#!/usr/bin/env bash
# Usage: bench/instruments.sh [ZIPPED_TRACE] [ROUNDS]
# Sets `tarry hotspots` beside merely parsing an XML export, and beside merely unzipping a trace.
# shellcheck disable=SC2016 # The dollar signs in single quotes are for awk.
set -euo pipefail
trace=$(realpath -m "${1:-$(dirname "$0")/../../shared/corpus/instruments/bundles/vela.trace.zip}")
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
rounds=${2:-11}

# write_export SHARE: a time-profile export of about 100 MB, as xctrace writes them, with 8 threads and 20,000 frames.
# That share of its rows has a new stack of 20 to 40 frames.
write_export() {
  awk -v new_stacks="$1" '
       function define(key, element, rest) {
         if (key in ids) return "<" element " ref=\"" ids[key] "\"/>"
         ids[key] = ++id
         return "<" element " id=\"" id "\"" rest "</" element ">"
       }
       function frame(n) {
         if (("f" n) in ids) return define("f" n, "frame")
         binary = define("binary", "binary", " name=\"app\" UUID=\"F3D1327E-67B4-3601-A5EE-7DB18FACD097\" " \
                         "arch=\"arm64\" load-addr=\"0x104000000\" path=\"/build/app\">")
         return define("f" n, "frame", sprintf(" name=\"app::Module%d::step(std::vector&lt;int&gt; const&amp;)\" " \
                                               "addr=\"0x1040%05x\">%s", n / 4, 16 * n + 4, binary))
       }
       function stack(   depth, text) {
         if (stacks > 0 && rand() > new_stacks) return define("s" int(1 + stacks * rand() ^ 3), "backtrace")
         for (depth = 20 + int(rand() * 20); depth > 0; --depth) {
           text = text frame(depth <= 16 ? depth : int(20000 * rand() ^ 4))
         }
         return define("s" ++stacks, "backtrace", ">" text)
       }
       BEGIN {
         srand(1)
         printf "<?xml version=\"1.0\"?>\n<trace-query-result>\n<node><schema name=\"time-profile\">"
         split("time thread process core thread-state weight stack", columns, " ")
         for (column = 1; column <= 7; ++column) printf "<col><mnemonic>%s</mnemonic></col>", columns[column]
         print "</schema>"
         for (row = 1; size < 100e6; ++row) {
           tid = int(rand() * 8)
           process = " fmt=\"app (42)\"><pid>42</pid>"
           thread = ("t" tid) in ids ? "" : " fmt=\"worker\"><tid>" tid "</tid>" define("p", "process", process)
           line = sprintf("<row><sample-time id=\"%d\" fmt=\"00:00.000.000\">%d000000</sample-time>", ++id, row) \
                  define("t" tid, "thread", thread) define("p", "process") define("c" tid, "core", ">" tid) \
                  define("r", "thread-state", ">Running") define("w", "weight", ">1000000") stack() "</row>"
           print line
           size += length(line) + 1
         }
         print "</node></trace-query-result>"
       }'
}

# compare LABEL FILE PEER...
compare() {
  rm -f ./*.seconds
  for ((round = 0; round < rounds; ++round)); do
    ./timed tarry.seconds tarry hotspots "$2"
    ./timed peer.seconds "${@:3}" "$2"
  done
  /usr/bin/time -f %M -o memory tarry hotspots "$2" >/dev/null 2>&1
  printf '%-34s %-26s %7.3f s %7.3f s %6.2f %6d MB\n' "$1" "${*:3}" "$(median <tarry.seconds)" \
    "$(median <peer.seconds)" "$(paired '$1 / $2' tarry.seconds peer.seconds)" $(($(<memory) / 1000))
}

printf '%-34s %-26s %9s %9s %6s %9s\n' input peer tarry peer ratio memory
for percent in 5 25; do
  write_export "$percent"e-2 >export.xml
  compare "100 MB of XML, $percent% new stacks" export.xml xmllint --stream --noout
done
if [[ -f $trace ]]; then
  compare "$(basename "$trace")" "$trace" unzip -tq
else
  echo "No trace at $trace: name one to time it."
fi

#!/usr/bin/env bash
# Usage: tests/stored/reports.sh FILE
# Prints what a profile holds, in forms that do not change with the look of the reports.
set -euo pipefail
file=$1

tarry toc "$file" --json | jq -c '{template, command, duration, ending}, (.threads[] | {name, tid}), (.modules[] | {name, build_id})'
for metric in $(tarry events "$file" --json | jq -r '.metrics[] | select(.total > 0) | .name'); do
  echo "$metric:"
  tarry export "$file" --metric "$metric" --format folded
  # The callers' lines depend on which system libraries are installed here.
  tarry hotspots "$file" --metric "$metric" --by line --top 3 --json |
    jq -c '(.rows[] | select(.self > 0) | {file, line, self}), .timeline.totals'
done
case $(basename "$file" .tarry) in
  time) tarry annotate "$file" --function half --json | jq -c '.instructions[] | {address, line, self}' ;;
  spans)
    tarry hotspots "$file" --by process --json | jq -c '.rows[] | {pid, parent, command, total}'
    tarry hotspots "$file" --window-ms 100..150 --json | jq -c '.total, (.thread_states[] | {name, reasons})'
    tarry toc "$file" --json | jq .sampler
    ;;
  alloc) tarry heap "$file" --json | jq -c '.sizes, .timeline.totals' ;;
  causal) tarry export "$file" --format coz ;;
  calls) tarry calls "$file" --format csv ;;
esac

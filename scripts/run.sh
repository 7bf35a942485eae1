#!/usr/bin/env bash
# Installs what is missing, builds tarry, and runs it with the given arguments. With none, it profiles an example.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_for_building
build_tarry

if (($# == 0)); then
  cd "$root"
  set -- record --force --output build/example.tarry -- build/examples/word_count
fi
exec "$root/build/tarry" "$@"

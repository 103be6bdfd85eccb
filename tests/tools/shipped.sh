#!/usr/bin/env bash
# Usage: shipped.sh HCASIM OUT, from the project's root.
# Runs the shipped scenarios once. Fails unless each passes, gives exactly the figures of
# tests/baseline.yaml, and between them they print each line of the README's table.
set -euo pipefail

if ! printed=$("$1" run scenarios --baseline tests/baseline.yaml --out "$2"); then
  echo "$printed"
  exit 1
fi

table=$(sed -n '/^  invalidation  *latency/,/^```$/p' README.md | grep -v -e '^```$' -e '^$')
if stale=$(grep -Fxv -f <(echo "$printed") <<<"$table"); then
  printf 'README.md has these lines, which scenarios/iser_invalidation.yaml does not print:\n%s\n' "$stale"
  exit 1
fi

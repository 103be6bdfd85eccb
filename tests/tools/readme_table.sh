#!/usr/bin/env bash
# Usage: readme_table.sh HCASIM, from the project's root.
# Fails unless the default comparison prints each line of the README's table.
set -euo pipefail

table=$(sed -n '/^  invalidation  *latency/,/^```$/p' README.md | grep -v -e '^```$' -e '^$')
printed=$("$1" run scenarios/iser_invalidation.yaml)

if stale=$(grep -Fxv -f <(echo "$printed") <<<"$table"); then
  printf 'README.md has these lines:\n%s\n\nbut the command prints:\n%s\n' "$stale" "$printed"
  exit 1
fi

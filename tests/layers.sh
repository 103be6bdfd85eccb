#!/usr/bin/env bash
# Usage: layers.sh FOLDER...
# The subfolders of each are layers, lowest first in the order that its CMakeLists.txt adds them.
# Fails if a source includes a header of a layer above its own. Run it at the top of the tree.
set -euo pipefail

status=0
for parent in "$@"; do
  mapfile -t layers < <(sed -nE "s|^add_subdirectory\((.*)\)|$parent/\1|p" "$parent/CMakeLists.txt")
  if ((${#layers[@]} < 2)); then
    echo "$parent/CMakeLists.txt lists no layers"
    exit 1
  fi
  above=(-e '#include "tests/')
  for ((index = ${#layers[@]} - 1; index >= 0; --index)); do
    layer=${layers[index]#./}
    if grep -rnF --include='*.h' --include='*.cc' "${above[@]}" "$layer"; then
      echo "^ $layer may include only the layers before it in $parent/CMakeLists.txt"
      status=1
    fi
    above+=(-e "#include \"$layer/")
  done
done
exit $status

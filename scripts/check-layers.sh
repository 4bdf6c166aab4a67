#!/usr/bin/env bash
# Fails if a layer includes one that comes after it, or a library that is not its own.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

status=0
# forbid PATTERN FOLDER...: no include line there may begin with the pattern.
forbid() {
  if grep -rnE --include='*.[ch]pp' "^\s*#\s*include\s*[\"<]($1)" "${@:2}"; then status=1; fi
}

layers=(models engine/sim engine/study engine/search engine/present engine/io)
later='api|cli|gui|flopcast|tests|bench|fuzz'
for ((i = ${#layers[@]} - 1; i >= 0; i--)); do
  forbid "($later|\.\.)/" "${layers[i]}"
  later+="|${layers[i]}"
done
forbid '(gui|tests|\.\.)/' api cli
forbid '(cli|tests|\.\.)/' api gui
forbid '(models|engine)/' include
forbid 'Q[A-Zt]' models engine api cli
forbid 'nlohmann/|xlsxwriter|fstream>|iostream>' "${layers[@]:0:5}"

((status == 0)) || echo "These include lines break the order of the layers: ${layers[*]}, then the fronts." >&2
exit "$status"

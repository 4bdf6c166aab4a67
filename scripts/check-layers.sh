#!/usr/bin/env bash
# Fails if a layer includes one that comes after it, or a library that is not its own.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

status=0
# forbid PATTERN FOLDER...: no include line there may begin with the pattern.
forbid() {
  if grep -rnE --include='*.[ch]pp' "^\s*#\s*include\s*[\"<]($1)" "${@:2}"; then status=1; fi
}

layers=(models engine/sim engine/study engine/search engine/present engine/io engine/commands)
later='api|cli|gui|flopcast|tests|bench|fuzz'
for ((i = ${#layers[@]} - 1; i >= 0; i--)); do
  forbid "($later|\.\.)/" "${layers[i]}"
  later+="|${layers[i]}"
done
forbid '(gui|tests|\.\.)/' api cli
forbid '(cli|tests|\.\.)/' api gui
# Fronts ask engine/commands for an answer. They may draw and write one, but not work one out.
forbid 'engine/(study|search|commands/handlers|present/(designs/|report/|\w+_answer))' api cli gui
forbid '(models|engine)/' include python
# Leaf models and simulations know no scenario, stages no report, and layers and routes no training.
forbid 'models/scenario/' models/{base,schema,hardware,fabric,collectives,llm,training,serving,site,floor,demand,ledger,finance} engine/sim
forbid 'engine/study/report' engine/study/*/
forbid 'models/training/' models/{hardware,fabric,collectives,llm,serving} engine/sim/{core,network,serving}
forbid 'Q[A-Zt]' models engine api cli
forbid 'nlohmann/|xlsxwriter|fstream>|iostream>' "${layers[@]:0:5}" engine/commands

((status == 0)) || echo "These include lines break the order of the layers: ${layers[*]}, then the fronts." >&2
exit "$status"

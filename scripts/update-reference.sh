#!/usr/bin/env bash
# Rewrites docs/scenario-reference.md from the fields' declarations, and docs/constants.md from the catalog.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

reference=$(scripts/run.sh schema --format text)
echo "$reference" >docs/scenario-reference.md
constants=$(scripts/run.sh validate --constants --format json | python3 scripts/constants_page.py)
echo "$constants" >docs/constants.md

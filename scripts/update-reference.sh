#!/usr/bin/env bash
# Rewrites docs/scenario-reference.md from the fields' declarations.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

reference=$(scripts/run.sh schema --format text)
echo "$reference" >docs/scenario-reference.md

#!/usr/bin/env bash
# Lint the JavaScript by the rules in biome.json. It needs npm.
set -euo pipefail
cd "$(dirname "$0")/.."

npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings "$@"

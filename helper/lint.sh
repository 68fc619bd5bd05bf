#!/usr/bin/env bash
# Checks the style of the helper and its stand-ins.
set -euo pipefail

cd "$(dirname "$0")"
checkstyle -c checkstyle.xml src standins

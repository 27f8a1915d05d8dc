#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"

if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))'; then
    apt-get update
    apt-get install -y python3 python3-venv libseccomp2
fi
python3 -m venv "$source/../environment"
"$source/../environment/bin/python" -m pip install --quiet -r "$source/requirements.txt"
"$source/../environment/bin/python" -m compileall -q "$source/packages"

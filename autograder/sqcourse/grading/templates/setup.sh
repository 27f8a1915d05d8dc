#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
environment="$source/../environment"
wanted="$(cat "$source/python-version.txt")"

if ! python3 -c 'import ensurepip, ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt-get update
    apt-get install -y python3 python3-venv libseccomp2
fi

# The course's own Python. If the image has another, uv fetches this one.
if [[ "$(python3 --version)" == "Python $wanted."* ]]; then
    python3 -m venv "$environment"
else
    python3 -m venv "$environment/uv"
    "$environment/uv/bin/python" -m pip install --quiet uv
    export UV_PYTHON_INSTALL_DIR="$environment/python"
    "$environment/uv/bin/uv" venv --quiet --allow-existing --seed --python "$wanted" "$environment"
fi
python="$environment/bin/python"
"$python" -m pip install --quiet -r "$source/requirements.txt"

# Students' code imports the kit, and may read nothing under source/.
libraries="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$source/kit/sqkit" "$libraries"
"$python" -m compileall -q "$source/packages" "$libraries/sqkit"
chmod -R a+rX "$environment"

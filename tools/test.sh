#!/usr/bin/env bash
# Install what the tests need, then run them.
#
#   tools/test.sh            the whole suite, in .venv
#   tools/test.sh ARGUMENTS  pytest with these arguments, in .venv
#   tools/test.sh --quick    tests/fsct, in .venv-quick: no browser, torch or system package
set -euo pipefail
cd "$(dirname "$0")/.."

# install ENVIRONMENT EXTRA
install() {
    [ -x "$1/bin/pip" ] || python3 -m venv "$1"
    "$1/bin/pip" install --quiet --editable ".[$2]"
}

# pytest in a process for each of two cores. More threads in a process would only compete.
in_parallel() {
    OMP_NUM_THREADS=1 "$1/bin/pytest" --numprocesses 2 --dist loadfile "${@:2}"
}

if [ "${1:-}" = --quick ]; then
    install .venv-quick test
    in_parallel .venv-quick tests/fsct "${@:2}"
    exit
fi

# The tests drive a real browser and a real window, and read WordNet; without these programs, those tests skip.
packages=(chromium espeak-ng g++ libgl1 libglib2.0-0 libsm6 wordnet-base xdotool xvfb)
command -v npm >/dev/null || packages+=(npm)
if command -v dpkg >/dev/null && ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    if [ "$(id -u)" = 0 ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
    else
        echo "For every test to run: sudo apt-get install ${packages[*]}" >&2
    fi
fi

install .venv dev
# The C++ example builds against conda-forge's onnxruntime.
if [ ! -d .venv/onnxruntime ] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/.venv/onnxruntime" --override-channels \
        --channel conda-forge 'onnxruntime-cpp=*=*cpu' nlohmann_json >/dev/null
fi

if [ $# -gt 0 ]; then
    exec .venv/bin/pytest "$@"
fi
# Tests that play a camera against the clock come last, with both cores to themselves.
status=0
in_parallel .venv -m "not realtime" || status=$?
.venv/bin/pytest -m realtime || status=$?
exit $status

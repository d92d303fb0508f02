name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3 # for the C++ example's onnxruntime
      # The runner comes with Chrome, g++ and npm.
      - run: |
          sudo apt-get update
          sudo apt-get install -y espeak-ng libgl1 libsm6 wordnet-base xdotool xvfb
      - run: .ci/run
        env:
          PIP_NO_CACHE_DIR: "1" # torch's and TensorRT's wheels would take the disk twice

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest
        env:
          PYTHONUTF8: "1" # the tests' own files and pipes hold names in any script

  light:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.10"
      - run: python -m pip install .
      - run: python examples/recognise.py
      - run: fsct verify
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11" # the least that PyAV takes
      - run: tools/test.sh --quick

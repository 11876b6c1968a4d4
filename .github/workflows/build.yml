name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The .deb needs a C library at least as new as its builder's. Its smoke test needs to mount.
    container: { image: "debian:12", options: --privileged --init }
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git npm python3-venv
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: { micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none }
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with: { name: memtray-deb, path: dist/, compression-level: 0, if-no-files-found: error }

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows, macos]
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: python -m pip install --editable ".[test]"
      - run: python -m pytest --numprocesses auto
      - run: python packaging/build ${{ matrix.system }}
      - run: python -m pytest tests/installers/smoke_${{ matrix.system }}.py
      - uses: actions/upload-artifact@v4
        with: { name: "memtray-${{ matrix.system }}", path: dist/, compression-level: 0, if-no-files-found: error }

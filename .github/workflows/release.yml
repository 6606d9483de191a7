# A tag such as v0.1.0 drafts a release with an archive and a wheel for each platform. A maintainer publishes the draft.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --out wheels
      # The archive has the wheel's own programs, so on Linux it needs no newer glibc than the wheel does.
      - name: Pack the archive
        env:
          NAME: finalint-${{ matrix.target }}
        run: |
          python -m pip install --no-deps --target unpacked wheels/*.whl
          mkdir "$NAME" archives
          cp unpacked/bin/* README.md LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "archives/$NAME.zip" "$NAME"
          else
            tar -czf "archives/$NAME.tar.gz" "$NAME"
          fi
      - name: Name the wheel
        run: echo "WHEEL=$(echo wheels/*.whl)" >> "$GITHUB_ENV"
      - name: Check the example with the action and this wheel
        uses: ./
        with:
          wheel: ${{ env.WHEEL }}
          args: example --format concise --exit-zero --output findings.txt
      - name: See that it found the leak, and has the tag's version
        run: |
          grep overwritten-by-call findings.txt
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(finalint --version)" = "finalint ${GITHUB_REF_NAME#v}" ]
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            wheels/*
            archives/*

  crates:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo package --workspace --locked

  draft:
    if: github.ref_type == 'tag'
    needs: [build, crates]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes wheels/* archives/*

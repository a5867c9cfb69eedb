name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/release.sh dist
        shell: bash
      - name: Check that the archive installs as the tagged version, on Windows
        if: runner.os == 'Windows'
        run: install/install.ps1 -Version $env:GITHUB_REF_NAME -BaseUrl dist -BinDir $env:RUNNER_TEMP/bin -Scope none
        shell: pwsh
      - name: Check that the archive installs as the tagged version
        if: runner.os != 'Windows'
        run: sh install/install.sh --version "$GITHUB_REF_NAME" --base-url dist --bin-dir "$RUNNER_TEMP/bin" --scope none
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.runner }}
          path: dist/*.*

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # creates the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Pack the plugin with every machine's binary
        run: scripts/plugin.sh dist && tar -czf dist/hookgate-plugin.tar.gz -C dist plugin
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes dist/*.*

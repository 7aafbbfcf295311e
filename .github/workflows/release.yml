# On a tag such as v1.2.3: builds on Linux and on a Mac, and publishes the files as a GitHub release.
# With the repository variable PUBLISH_WHEELS set to true, the wheels also go to the Python package index.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/setup-python@v7
        with: { python-version: "3.12" }
      - run: rustup update stable
      - name: The tag is the crate's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'macOS'
        run: ".ci/test-portable hints::"
      - run: release/build.sh
      - if: matrix.runner == 'ubuntu-latest'
        uses: mamba-org/setup-micromamba@v3
      - name: Install in each way, and check the types for a Mac
        if: matrix.runner == 'ubuntu-latest'
        run: |
          release/test-install.sh "$(command -v micromamba)"
          release/check-macos.sh "$(command -v micromamba)"
      - name: Grade with the wheel
        if: matrix.runner != 'ubuntu-24.04-arm'
        run: pipx run --spec "$(echo target/dist/*.whl)" iac-grader demo
      - uses: actions/upload-artifact@v7
        with: { name: "${{ matrix.runner }}", path: target/dist }
  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
  wheels:
    needs: build
    if: vars.PUBLISH_WHEELS == 'true'
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with: { path: files, merge-multiple: true }
      - run: mkdir dist && cp files/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1

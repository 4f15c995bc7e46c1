# A tag such as v0.2.0 publishes binaries and wheels. A run by hand only builds and tests them.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked
      # On Linux it builds in a container with an old glibc, so the binary runs on old systems too.
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
      - name: Run the demo from the wheel
        run: pipx run --spec wheels/*.whl xfn-crawl demo
      - name: Pack the binary
        run: |
          mkdir binaries xfn-crawl
          cp README.md LICENSE-* xfn-crawl
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/xfn-crawl.exe" xfn-crawl
            7z a "binaries/xfn-crawl-$TARGET.zip" xfn-crawl
          else
            cp "target/$TARGET/release/xfn-crawl" xfn-crawl
            tar -czf "binaries/xfn-crawl-$TARGET.tar.gz" xfn-crawl
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            binaries
            wheels

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      contents: write
      # PyPI trusts this workflow, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag is the version
        run: ls wheels/xfn_crawl-"${GITHUB_REF_NAME#v}"-*.whl
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." binaries/* wheels/*
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels

name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:bookworm
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - name: The tag names this version
        run: grep -F "gr-gpudsp VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build for every GPU that CUDA 12 knows
        shell: bash
        run: |
          . scripts/packages.sh
          install_cuda12 /opt/cuda12
          scripts/package -DCMAKE_CUDA_COMPILER=/opt/cuda12/bin/nvcc \
              -DCMAKE_CUDA_ARCHITECTURES=all-major -DENABLE_TESTING=OFF
      - run: scripts/check-install package
      - uses: actions/upload-artifact@v4
        with:
          name: debian
          path: build/gr-gpudsp_*_amd64.deb
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: debian
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" ./*.deb --clobber

#!/usr/bin/env bash
# build_otf2.sh PREFIX: builds and installs the OTF2 library. OTF2_TARBALL may name a copy of its source.
set -euo pipefail

version=3.0.2
url=https://perftools.pages.jsc.fz-juelich.de/cicd/otf2/tags/otf2-$version/otf2-$version.tar.gz
sha256=ae3a7ad83055d8f873738fee5031470652d31b9bcbf223dd556aea41f5f62303

prefix=$(realpath -m "$1")
[[ ! -e $prefix/lib/libotf2.so || ! -e $prefix/include/otf2/otf2.h ]] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tarball=${OTF2_TARBALL:-$work/otf2.tar.gz}
if [[ -z ${OTF2_TARBALL:-} ]]; then
    if ! curl --fail --location --silent --show-error --output "$tarball" "$url"; then
        echo "build_otf2.sh: get $url in another way, and set OTF2_TARBALL to its path" >&2
        exit 1
    fi
    sha256sum --check --quiet <<<"$sha256  $tarball"
fi
tar -xf "$tarball" -C "$work" --strip-components=1

echo "OTF2: $prefix"
cd "$work"
# Only the library and its headers. This version is older than C23, which new compilers take by default.
if ! { ./configure --prefix="$prefix" --enable-shared --disable-static --without-sionlib PYTHON=: CFLAGS="-O2 -std=gnu11" &&
    make -C build-backend -j "$(nproc)" install-libLTLIBRARIES &&
    make install-otf2includeHEADERS install-nodist_otf2includeHEADERS; } >log 2>&1; then
    tail -n 40 log >&2
    exit 1
fi

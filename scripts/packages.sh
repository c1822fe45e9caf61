# Sourced by the scripts beside it.
# shellcheck shell=bash

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. Its equivalents of these are needed: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing the missing packages: ${missing[*]}" >&2
    as_root apt-get update -qq >&2 || true # One broken source need not stop the rest.
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
    local gnuradio needed
    needed=(cmake g++ ninja-build pkg-config libcppunit-dev libsndfile1-dev nlohmann-json3-dev)
    needed+=(libarchive-dev libeigen3-dev libicu-dev)
    # A GNU Radio from conda or from source brings what belongs to it.
    gnuradio=$(command -v gnuradio-config-info || true)
    if [[ -z $gnuradio || $gnuradio == /usr/bin/* || $gnuradio == /bin/* ]]; then
        needed+=(gnuradio gnuradio-dev libboost-dev libboost-regex-dev libfftw3-dev pybind11-dev python3-dev)
    fi
    install_packages "${needed[@]}"
}

# Puts conda-forge's CUDA 12 compiler and headers in a folder. It needs micromamba.
install_cuda12() {
    [[ -d $1 ]] || micromamba create --yes --quiet -p "$1" -c conda-forge \
        cuda-{nvcc-tools,nvcc-impl,cudart-dev,cccl}=12.6 libcu{fft,solver,blas,sparse}-dev
}

# Another Python is often first on PATH, so those beside GNU Radio are asked first.
find_python() {
    local candidate
    for candidate in "$(gnuradio-config-info --prefix)/bin/python3" $(type -ap python3 python); do
        if "$candidate" -c 'import sys, gnuradio.gr; print(sys.executable)' 2>/dev/null; then
            return
        fi
    done
    echo "No Python on this machine can import gnuradio.gr." >&2
    return 1
}

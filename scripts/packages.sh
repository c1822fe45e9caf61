# Sourced by the scripts beside it.
# shellcheck shell=bash

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. Its equivalents of these are needed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing the missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2 || true # One broken source need not stop the rest.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Finds the tools that the checks need, and installs those that are missing. It assumes Debian.

cache=${CERTINET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/certinet}
rust_version=1.94.0

has() { command -v "$1" >/dev/null; }

apt_as_root() {
    local sudo=()
    [[ $EUID = 0 ]] || sudo=(sudo)
    "${sudo[@]}" apt-get -qq "$@" >/dev/null
}

update_apt() {
    [[ -n ${apt_is_current:-} ]] || apt_as_root update
    apt_is_current=yes
}

# need COMMAND PACKAGE...
need() {
    has "$1" && return
    update_apt
    apt_as_root install -y --no-install-recommends --no-remove "${@:2}"
}

# use_crate NAME VERSION: puts a program on the path. Optimising it would take longer than it runs.
use_crate() {
    local root=$cache/$1-$2
    [[ -x $root/bin/$1 ]] || CARGO_INCREMENTAL=0 cargo install --quiet --locked --debug \
        --config 'profile.dev.debug=false' --config 'profile.dev.package."*".opt-level=0' \
        --config 'profile.dev.package."*".debug-assertions=false' --root "$root" "$1" --version "$2"
    export PATH=$root/bin:$PATH
}

# from_conda FOLDER PACKAGE...
from_conda() {
    [[ -e $1/complete ]] && return
    micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}" >/dev/null
    touch "$1/complete"
}

# use_rust MAJOR.MINOR: puts that release on the path, from rustup if it is installed there.
use_rust() {
    local toolchain root=$cache/rust-$1.0
    if toolchain=$(rustup toolchain list 2>/dev/null | grep -o -m 1 "^$1[.-][^ ]*"); then
        root=$(rustup run "$toolchain" rustc --print sysroot)
    elif has micromamba; then
        from_conda "$root" "rust=$1.0"
    else
        echo "Rust $1 is missing; run: rustup toolchain install $1" >&2
        exit 2
    fi
    export PATH=$root/bin:$PATH
}

has_target() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

find_rust() {
    local all=(thumbv7em-none-eabihf wasm32-unknown-unknown aarch64-unknown-linux-gnu)
    if [[ -z ${CERTINET_RUST:-} ]]; then
        has_target "${all[0]}" && has_target "${all[1]}" && has_target "${all[2]}" && return
        if ! has micromamba; then
            echo "targets are missing; run: rustup target add ${all[*]}" >&2
            exit 2
        fi
        CERTINET_RUST=$cache/rust-$rust_version
        from_conda "$CERTINET_RUST" rust{,-src,-std-"${all[1]}",-std-"${all[2]}"}="$rust_version"
    fi
    export PATH=$CERTINET_RUST/bin:$PATH
}

# Lets cargo build for the Cortex-M in this shell. Conda has no `core` for it, only the source.
use_cortex_m() {
    has_target thumbv7em-none-eabihf || export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=core
}

# Installing it can remove another version's qemu-utils, so it is unpacked into the cache.
find_qemu_system_arm() {
    has qemu-system-arm && return
    local root=$cache/qemu
    if [[ ! -x $root/launcher/qemu-system-arm ]]; then
        update_apt
        mkdir -p "$root/launcher"
        (
            cd "$root"
            apt-get --simulate --no-install-recommends install qemu-system-arm |
                awk '/^Inst/ { print $2 }' | xargs apt-get -qq -o APT::Sandbox::User="$(id -un)" download
            for package in *.deb; do dpkg --extract "$package" . && rm "$package"; done
        )
        local libraries=lib/$(uname -m)-linux-gnu
        printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' \
            "$root/usr/$libraries:$root/$libraries" "$root/usr/bin/qemu-system-arm" \
            >"$root/launcher/qemu-system-arm"
        chmod +x "$root/launcher/qemu-system-arm"
    fi
    export PATH=$root/launcher:$PATH
}

find_aarch64_tools() {
    [[ $(uname -m) = aarch64 ]] && return
    need qemu-aarch64 qemu-user
    need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
}

# shellcheck shell=bash
# shellcheck disable=SC2154 # choose() in common.sh sets them.
# Fetches what a release is built with: a compiler for the old glibc, and archives of the libraries.

# Debian 11's archives call nothing that glibc 2.28 lacks, and its ncurses looks for terminfo where Red Hat has it too.
# Debian 13's zlib needs no newer glibc either.
library_packages=('bullseye linux-libc-dev libncurses-dev libtinfo6 libibmad-dev libibumad-dev libibverbs-dev libevent-dev'
    'trixie zlib1g-dev')

fetch_toolchain() {
    command -v micromamba >/dev/null || die 'the compilers come from conda-forge, so micromamba must be on the PATH'
    micromamba create --quiet --yes --prefix "$toolchain" --override-channels --channel conda-forge "$@"
    # These specs would give each program a run-time path into this folder.
    rm -f "$toolchain"/lib/gcc/*/*/specs
}

# unpack_from SUITE PACKAGE...: apt gets a state of its own, so that the machine's is left alone.
unpack_from() (
    local folder=$libraries/$1 options package
    mkdir -p "$folder/lists/partial" && cd "$folder" || exit
    debian_source "$1" >sources.list
    options=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State="$PWD"
        -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" -o APT::Architecture="$debian_arch"
        -o APT::Architectures="$debian_arch" -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" download "${@:2}"
    for package in *.deb; do
        dpkg-deb --extract "$package" "$libraries"
        dpkg-deb --show "$package" >>"$libraries/versions"
    done
    rm -r "$folder"
)

fetch_libraries() {
    local line words
    for line; do
        read -ra words <<<"$line"
        unpack_from "${words[@]}"
    done
    find "$libraries" -name '*.so*' -delete
}

# collect_licences FOLDER: the terms of everything that is linked in.
collect_licences() {
    local name
    rm -rf "$1" && mkdir -p "$1"
    for name in ncurses:libtinfo6 libibmad:libibmad-dev libevent:libevent-dev zlib:zlib1g-dev; do
        cp "$libraries/usr/share/doc/${name#*:}/copyright" "$1/${name%:*}"
    done
    cp /usr/share/doc/nlohmann-json3-dev/copyright "$1/nlohmann-json"
    cp "$toolchain/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION" "$1/gcc-runtime"
    cp /usr/share/common-licenses/GPL-3 scripts/releasing/NOTICE "$libraries/versions" "$1"
}

fetch_inputs() {
    cached "$toolchain" fetch_toolchain "gxx_impl_linux-$conda_arch=$gcc" "sysroot_linux-$conda_arch=$glibc" nlohmann_json=3.10
    cached "$libraries" fetch_libraries "${library_packages[@]}"
}

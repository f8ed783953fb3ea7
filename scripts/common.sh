# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this file use the lists.
# What the scripts share: Debian 12's package names, and building. Sourcing it enters the checkout.
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." || exit

build_packages=(g++ cmake ninja-build pkg-config nlohmann-json3-dev libncurses-dev libevent-dev zlib1g-dev
    libibumad-dev libibmad-dev libibverbs-dev)
unit_test_packages=(libgtest-dev libgmock-dev librapidcheck-dev)
packaging_packages=(dpkg-dev file systemd)
service_packages=(systemd udev)
manual_packages=(mandoc)
lint_packages=(git jq clang-format clang-tidy shellcheck flake8 mypy eslint)
host_packages=(python3 jq curl)
fabric_packages=(ibsim-utils libumad2sim0 opensm infiniband-diags ibutils graphviz jq curl)
browser_packages=(chromium poppler-utils python3)
# Slurm's own packages are only unpacked, so their libraries are named here.
slurm_unpacked_packages=(slurmctld slurmd slurm-client slurm-wlm-basic-plugins)
slurm_packages=(libhwloc15 liblz4-1 libnuma1 libpam0g libreadline8 libdbus-1-3 busybox-static iproute2)
clang_packages=(clang lld libclang-rt-14-dev)
bench_packages=(hyperfine time valgrind binutils)
# The guest runs the host's /usr, so its tools are installed here. The kernel and lldpd are only
# unpacked in a cache, so the list ends with lldpd's libraries.
lab_packages=(qemu-system-x86 busybox-static cpio kmod xz-utils make libelf1 rdmacm-utils ibverbs-providers
    ibverbs-utils procps iproute2 ethtool jq curl strace tmux bash-completion
    libsnmp40 libbsd0 libxml2 libevent-2.1-7 libreadline8)

# The programs that the build makes and the lab needs.
programs=(rdmastat rdmastat-exporter)
built_programs=("${programs[@]/#/build/}")

announce() { printf '\n== %s\n' "$*" >&2; }

# run_stages NAME...: calls each function stage_NAME, and prints its time.
run_stages() {
    local stage started known
    known=$(compgen -A function stage_ | sed 's/^stage_//' | xargs)
    for stage; do
        [[ $(type -t "stage_$stage") ]] || { echo "no stage '$stage': choose from $known" >&2 && exit 2; }
    done
    for stage; do
        announce "$stage"
        started=$SECONDS
        "stage_$stage"
        echo "== $stage passed in $((SECONDS - started)) s" >&2
    done
    (($# == 1)) || announce "Passed in $SECONDS s: $*"
}

install_packages() {
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    announce "Installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack_package NAME: prints a folder with that Debian package's files. Installing a server would start it.
unpack_package() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/rdmastat/packages/$1 download
    if [[ ! -d $folder ]]; then
        download=$(mktemp -d) && chmod 755 "$download"
        (cd "$download" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1") >&2 || return
        dpkg-deb --extract "$download"/*.deb "$download/files"
        mkdir -p "${folder%/*}" && mv "$download/files" "$folder" && rm -r "$download"
    fi
    echo "$folder"
}

# configure FOLDER [CMAKE_OPTION...]. RDMASTAT_WERROR=ON in the environment makes warnings errors.
configure() {
    # CMake reads this variable only for a new folder, so an existing one keeps its generator.
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake --log-level=WARNING -B "$@" \
        ${RDMASTAT_WERROR:+"-DRDMASTAT_WERROR=$RDMASTAT_WERROR"}
}

# Builds the release programs into build/, and none of the unit tests.
build_programs() {
    install_packages "${build_packages[@]}"
    configure build
    cmake --build build --parallel "$(nproc)" --target "${programs[@]}"
}

# build_sanitized [TARGET...]: one build with clang serves the unit tests and the fuzzer, which crawls without -O1.
build_sanitized() {
    install_packages "${build_packages[@]}" "${unit_test_packages[@]}" "${clang_packages[@]}"
    configure build-asan -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS=-O1 \
        -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DRDMASTAT_SANITIZE=address,undefined,fuzzer-no-link
    cmake --build build-asan --parallel "$(nproc)" --target "${@:-all}"
}

# This is the only build in which g++ compiles the unit tests, so it takes them all.
build_for_threads() {
    install_packages "${build_packages[@]}" "${unit_test_packages[@]}"
    configure build-tsan -DCMAKE_BUILD_TYPE=Debug -DRDMASTAT_SANITIZE=thread
    cmake --build build-tsan --parallel "$(nproc)" --target unit_tests
}

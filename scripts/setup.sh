# Set-up shared by scripts/quickstart and scripts/test, for Debian 12. Source it from the root.

BUILD_PACKAGES=(cmake ninja-build gcc g++ clang-19 libclang-19-dev libclang-cpp19-dev
    llvm-19-dev lld-19 libomp-19-dev)
# Programs for the simt target link soft float and the math library from these.
SIMT_PACKAGES=(gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf)
# Verilog runs in the first, and a C testbench needs the second.
RTL_PACKAGES=(verilator libclang-rt-19-dev)
# cuBLAS runs on the first, cuFFT is built from the second, and the third is Thrust.
LIBRARY_PACKAGES=(libopenblas0 libkissfft-dev libthrust-dev)
TEST_PACKAGES=(libcmocka-dev clang-format-19 clang-tidy-19 make pkgconf python3-venv
    locales yosys iverilog libpython3.11 ccache meson
    g++-aarch64-linux-gnu g++-arm-linux-gnueabihf qemu-user device-tree-compiler libxrt-dev
    uuid-dev tcl)

# Installs those of the named Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. The build needs the equivalents of: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "error: packages are missing, and there is no sudo to install them" >&2
            echo "note: run as root: apt-get update && apt-get install ${missing[*]}" >&2
            exit 2
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Makes .venv hold the pinned Python tools. The copy of the list marks a finished installation.
install_python_tools() {
    cmp -s scripts/requirements.txt .venv/requirements.txt && return
    echo "Installing the Python test tools into .venv"
    python3 -m venv --clear .venv
    .venv/bin/pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
    cp scripts/requirements.txt .venv/
}

# Configures ./build with the given CMake options, and builds it.
build_project() {
    local generator=(-G Ninja)
    [[ -e build/CMakeCache.txt ]] && generator=()
    cmake -B build "${generator[@]}" --log-level=WARNING "$@"
    cmake --build build --parallel "$(nproc)"
}

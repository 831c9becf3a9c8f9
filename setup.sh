#!/usr/bin/env bash
# Installs the packages that are missing, builds rankscope in ./build, and then does one thing.
set -euo pipefail
cd "$(dirname "$0")"

usage="usage: ./setup.sh demo|conda-demo|test|cluster|mpis|pythons|newest|sanitize|fuzz|lint|benchmark|packages

  demo        trace the example and print its report
  conda-demo  the same without root, on any Linux, with libraries from conda-forge
  test        run the tests
  cluster     run the tests of clusters, with 200 runs in each (needs root)
  mpis        run the MPI tests on one installed build, under Debian's and conda-forge's MPIs
  pythons     run the tests of Python and of phases with conda-forge's Pythons and NVTX
  newest      compile the source with conda-forge's newest GCC and libraries
  sanitize    run the tests under ASan and UBSan, and the threaded ones under TSan
  fuzz        run a fuzzer on each of the parsers, for a minute
  lint        run the formatters and linters
  benchmark   measure the overhead against EZTrace's
  packages    only install what the build needs"

build_packages=(
    binutils cmake g++ ninja-build pkgconf
    libcli11-dev libcpp-httplib-dev libdw-dev libfmt-dev libmuparser-dev libopenmpi-dev libotf2-trace-dev libpfm4-dev
    libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev openmpi-bin robin-map-dev
)
test_packages=(
    cpio g++-aarch64-linux-gnu qemu-system-arm
    clang gfortran libgmock-dev libgtest-dev libmpich-dev libomp-dev librapidcheck-dev mpich otf2-tools
    dpkg-dev environment-modules file g++-powerpc64le-linux-gnu git man-db qemu-user
    libpython3-dev libtrilinos-kokkos-dev
    bindfs iproute2 munge slurm-wlm
    chromium chromium-driver python3-selenium strace
    python3-hypothesis python3-mpi4py python3-numpy python3-otf2 python3-pytest python3-pytest-rerunfailures
)
lint_packages=(clang-format clang-tidy-22 flake8 mypy node-typescript shellcheck)
fuzz_packages=(clang-22 libclang-rt-22-dev)
benchmark_packages=(eztrace gromacs hpcc lammps lammps-examples)

install_missing() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "setup.sh: this is not Debian or Ubuntu; try ./setup.sh conda-demo, or see docs/building.md" >&2
        exit 1
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "setup.sh: these packages are missing, and there is no sudo: ${missing[*]}" >&2
            echo "setup.sh: to build without root, run ./setup.sh conda-demo" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

directory=build
conda=$(realpath -m "${RANKSCOPE_CONDA:-build/conda}")

configure() {
    local generator=(-G Ninja)
    [[ ! -e $directory/CMakeCache.txt ]] || generator=()
    cmake -S . -B "$directory" "${generator[@]}" "$@"
}

build() {
    configure "$@"
    cmake --build "$directory" --parallel "$(nproc)"
}

# test_sanitized SANITIZERS PYTEST_ARGUMENTS...
test_sanitized() {
    local directory=build/sanitize-${1%,*}
    build -DRANKSCOPE_TESTS=ON -DRANKSCOPE_SANITIZE="$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DCMAKE_C_FLAGS=-O2
    ctest --test-dir "$directory" --output-on-failure -R journal
    RANKSCOPE_BUILD=$directory /usr/bin/python3 -m pytest -q "${@:2}"
}

# demo MPIRUN
demo() {
    # Threads that share cores would hide the example's fault.
    local threads=$(($(nproc) >= 4 ? 2 : 1))
    # Open MPI refuses root, and more ranks than cores, unless it is told otherwise.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=$threads OMP_WAIT_POLICY=passive \
        "$directory/bin/rankscope" run -o "$directory/demo" -- "$1" --oversubscribe --bind-to none -n 2 "$directory/examples/heat"
}

case ${1:-} in
demo)
    install_missing "${build_packages[@]}"
    build
    demo mpirun.openmpi
    ;;
conda-demo)
    packaging/conda_install.sh "$conda/libraries" --file packaging/conda-packages.txt
    # For its headers, so that the build serves all three ABIs.
    packaging/conda_install.sh "$conda/mpich" mpich
    export PATH=$conda/libraries/bin:$PATH CC=gcc CXX=g++
    packaging/build_otf2.sh "$conda/otf2"
    directory=build/with-conda
    # CMake adds no library directory to the run path by itself if that lies within the checkout.
    build -DCMAKE_PREFIX_PATH="$conda/libraries;$conda/otf2" -DCMAKE_INSTALL_RPATH="$conda/libraries/lib;$conda/otf2/lib" \
        -DRANKSCOPE_MPICC="$conda/libraries/bin/mpicc;$conda/mpich/bin/mpicc;$conda/mpich/bin/mpicc_abi"
    demo mpirun
    ;;
test)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    build -DRANKSCOPE_TESTS=ON "${@:2}"
    ctest --test-dir build --output-on-failure
    /usr/bin/python3 -m pytest -q
    ;;
cluster)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    build -DRANKSCOPE_TESTS=ON
    RANKSCOPE_RUNS=${RANKSCOPE_RUNS:-200} /usr/bin/python3 -m pytest -v tests/cluster
    ;;
mpis)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    for package in openmpi mpich mvapich impi_rt gfortran; do
        packaging/conda_install.sh "$conda/$package" "$package"
    done
    directory=build-mpis
    build -DRANKSCOPE_MPICC="mpicc.openmpi;mpicc.mpich" \
        -DRANKSCOPE_MPI="$conda/mpich/include/mpi.h,$conda/mpich/lib/libmpi_abi.so"
    cmake --install "$directory" --prefix "$directory/installed" >/dev/null
    RANKSCOPE_BUILD=$directory/installed RANKSCOPE_MPIS=$conda /usr/bin/python3 -m pytest -q tests/mpi "${@:2}"
    ;;
pythons)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    for version in 3.9 3.10 3.12 3.13 3.14; do
        packaging/conda_install.sh "$conda/python-$version" "python=$version" numpy mpi4py mpich
    done
    packaging/conda_install.sh "$conda/python-3.15" python=3.15  # it has no mpi4py yet
    packaging/conda_install.sh "$conda/free-threading" python=3.14 python-freethreading
    packaging/conda_install.sh "$conda/nvtx" python=3.11 nvtx cuda-nvtx-dev
    build -DRANKSCOPE_TESTS=ON
    RANKSCOPE_PYTHONS=$conda /usr/bin/python3 -m pytest -q tests/python tests/phases "${@:2}"
    ;;
newest)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    configure
    RANKSCOPE_CONDA=$conda /usr/bin/python3 -m pytest -q tests/shipping/test_newest_libraries.py
    ;;
sanitize)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    # Those two spend their time in an emulator and a browser.
    test_sanitized address,undefined tests/{code,counters,files,mpi,openmp,phases,python,report,runtime} \
        --ignore=tests/counters/test_guest.py --ignore=tests/report/test_page.py
    test_sanitized thread tests/openmp tests/runtime/test_endings.py \
        tests/mpi/test_requests.py::test_one_thread_posts_and_another_waits
    ;;
fuzz)
    install_missing "${build_packages[@]}" "${fuzz_packages[@]}"
    build
    directory=build/fuzz
    configure -DRANKSCOPE_SANITIZE=fuzzer-no-link,address,undefined -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=-O1
    cmake --build "$directory" --parallel "$(nproc)" --target fuzzers
    /usr/bin/python3 tests/fuzz/fuzz.py build "$directory" "${@:2}"
    ;;
lint)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
    build -DRANKSCOPE_TESTS=ON
    tests/lint.sh build
    ;;
benchmark)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${benchmark_packages[@]}"
    build -DRANKSCOPE_TESTS=ON
    /usr/bin/python3 tests/benchmark/benchmark.py build "${@:2}"
    ;;
packages)
    install_missing "${build_packages[@]}" "${@:2}"
    ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac

#!/usr/bin/env bash
set -euo pipefail
way=$1 source=$2 build=$3 compiler=$4 kokkos=$5

work=$(mktemp -d "${TMPDIR:-/tmp}/spikelet.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

build_and_run() {
  cp -r "$source/unit_tests/consumer/project" project
  cmake -S project -B out -DCMAKE_CXX_COMPILER="$compiler" -DKokkos_DIR="$kokkos" "$@"
  cmake --build out
  out/consumer
}

configure() {
  cmake -S "$source" -B out -DCMAKE_CXX_COMPILER="$compiler" -DKokkos_DIR="$kokkos" "$@"
}

configure_fails_with() {
  local message=$1
  shift
  if cmake -S "$source" -B out "$@" >log 2>&1; then exit 1; fi
  tr -s ' \n' ' ' <log | grep "$message.*Kokkos_ROOT"
}

install_and_move() {
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv first "$1"
}

# without_cpp LANGUAGE EXAMPLE COMPILER PACKAGE: with CMake, and then with pkg-config.
without_cpp() {
  install_and_move moved
  cmake -S "$source/unit_tests/consumer/other_languages" -B out -DLANGUAGE="$1" \
    -DPROGRAM="$source/examples/$2" -DCMAKE_PREFIX_PATH="$work/moved"
  cmake --build out
  out/consumer
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name "$4.pc")") \
    pkg-config --cflags --libs "$4")
  "$3" "$source/examples/$2" "${flags[@]}" -lm -o by_hand
  ./by_hand
}

case $way in
  c_alone) without_cpp C c/heat_rods.c "$compiler" spikelet ;;
  fortran_alone) without_cpp Fortran fortran/ring_bands.f90 "$compiler" spikelet-fortran ;;
  headers)
    cp -r "$source/include" include
    build_and_run -DHEADERS="$work/include"
    ;;
  moved_prefix)
    install_and_move "moved prefix"
    build_and_run -DCMAKE_PREFIX_PATH="$work/moved prefix;$SUNDIALS_PREFIX" \
      -DWITH_SUNDIALS="$SUNDIALS_PREFIX"
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B "$work/package"
    mkdir prefix
    tar -xf package/Spikelet-*.tar.gz -C prefix --strip-components=1
    rm -r package
    build_and_run -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  subdirectory)
    if [[ ! -e $source/.git ]]; then
      echo "skipped: $source is not a git checkout"
      exit 77
    fi
    git clone --quiet "file://$source" clone
    build_and_run -DCLONE="$work/clone"
    ctest --test-dir out -N | grep 'Total Tests: 0'
    [[ ! -e out/spikelet/src/drivers ]]
    [[ ! -e out/spikelet/unit_tests && ! -e out/spikelet/perf_tests && ! -e out/spikelet/examples ]]
    cmake -S project -B beside -DCMAKE_CXX_COMPILER="$compiler" -DCLONE="$work/clone" \
      -DOWN_KOKKOS=ON -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON | grep "the parent project's Kokkos"
    ;;
  no_testing)
    configure -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON
    [[ ! -e out/unit_tests ]]
    ;;
  static_orderings)
    archive=$("$compiler" -print-file-name=libamd.a)
    if [[ ! -e $archive ]]; then
      echo "skipped: there is no static libamd"
      exit 77
    fi
    mkdir lib
    cp "$archive" "${archive%/*}/libsuitesparseconfig.a" lib
    cmake -S "$source/unit_tests/consumer/orderings" -B out -DCMAKE_CXX_COMPILER="$compiler" \
      -DCMAKE_MODULE_PATH="$source/cmake" -DCMAKE_LIBRARY_PATH="$work/lib"
    cmake --build out
    out/orderings
    ;;
  no_metis)
    configure -DSPIKELET_USE_METIS=OFF -DSPIKELET_BUILD_TESTS=OFF
    grep 'AMD::AMD' out/SpikeletConfig.cmake
    if grep 'METIS::METIS' out/SpikeletConfig.cmake; then exit 1; fi
    ;;
  no_kokkos)
    configure_fails_with 'found no Kokkos' -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON
    ;;
  old_kokkos)
    mkdir old
    echo 'set(PACKAGE_VERSION 3.4.1)' >old/KokkosConfigVersion.cmake
    touch old/KokkosConfig.cmake
    configure_fails_with 'Kokkos 3.4.1 .* is too old' -DKokkos_DIR="$work/old"
    ;;
esac

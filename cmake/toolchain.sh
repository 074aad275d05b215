# shellcheck shell=bash
# Private Debian sid roots that hold Kokkos and the tools. Sourced by ./dev.

toolchain_cache=${SPIKELET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spikelet}

say() { printf 'dev: %s\n' "$*" >&2; }

# Debian's two Kokkos builds own the same files, so each has a root of its own.
toolchain_packages() {
  local common=(g++ gfortran pkgconf cmake ninja-build make git libcatch2-dev libsuitesparse-dev
    libmetis-dev liblapacke-dev libopenblas-openmp-dev libcli11-dev nlohmann-json3-dev python3)
  case $1 in
    openmp) echo "${common[@]}" libkokkos-dev libmpich-dev mpich ;;
    kernels) echo "${common[@]}" libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev \
      trilinos-dev libopenmpi-dev clang-format clang-tidy-22 ruff mypy shellcheck ;;
  esac
}

install_host_tools() {
  local missing=() as_root=()
  command -v mmdebstrap >/dev/null || missing+=(mmdebstrap)
  command -v bwrap >/dev/null || missing+=(bubblewrap)
  ((EUID == 0)) || command -v newuidmap >/dev/null || missing+=(uidmap)
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    say "found no Kokkos 4.5 or newer, and no apt-get to make a toolchain with."
    say "Install Kokkos and set Kokkos_ROOT: see docs/building.md."
    exit 2
  fi
  say "installing ${missing[*]} with apt-get; nothing else on this machine changes"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}" >&2
}

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands these fields
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$1 ~ /\/debian\/?$/ && $2 !~ /security/ && !found { print $1; found = 1 }'
}

# Debian's Kokkos 5.2 lists two archives in its CMake package that it does not ship. The parts that
# they stand for are all headers, so empty archives do.
add_missing_kokkos_archives() {
  local config part archive
  for config in "$1"/usr/lib/*/cmake/Kokkos; do
    for part in algorithms simd; do
      archive=$config/../../libkokkos$part.a
      [[ ! -d $config || -e $archive ]] || printf '!<arch>\n' >"$archive"
    done
  done
}

# The root takes its final name only when whole, so an interrupted run is just repeated.
make_root() {
  local root=$1 packages=$2 mirror proxy=''
  install_host_tools
  mirror=${SPIKELET_MIRROR:-$(debian_mirror)}
  if [[ -z $mirror ]]; then
    say "apt names no Debian mirror here; set SPIKELET_MIRROR to one"
    exit 2
  fi
  local options=(--variant=apt --format=tar --skip=output/dev --skip=check/signed-by --verbose
    --include="$packages" --aptopt='Acquire::Check-Valid-Until "false"'
    --aptopt='Acquire::Retries "3"' --dpkgopt=force-unsafe-io
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*')
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  [[ -z $proxy ]] || options+=(--aptopt="Acquire::http::Proxy \"$proxy\"")

  say "making a toolchain in $root (once; about two minutes)"
  rm -rf "$root.partial"
  mkdir -p "$root.partial"
  # Through tar, so that the files belong to the user and rm -r removes them.
  mmdebstrap "${options[@]}" sid - "$mirror" | tar -x --no-same-owner -C "$root.partial"
  add_missing_kokkos_archives "$root.partial"
  mv "$root.partial" "$root"
}

# Prints the root's path. Its name follows its package list, so a new list makes a new root.
ensure_root() {
  local packages root
  packages=$(toolchain_packages "$1")
  root=$toolchain_cache/$1-$(cksum <<<"$packages" | cut -d' ' -f1)
  if [[ ! -d $root ]]; then
    mkdir -p "$toolchain_cache"
    (
      flock 9
      [[ -d $root ]] || make_root "$root" "$packages" 9>&-
    ) 9>"$toolchain_cache/$1.lock" >&2
  fi
  echo "$root"
}

# Prints the prefix of conda-forge's SUNDIALS, or nothing. Debian's would bring PETSc along; this one
# needs only KLU and LAPACK, which the roots have.
ensure_sundials() {
  local prefix=$toolchain_cache/sundials-7
  if ! command -v micromamba >/dev/null; then
    say "found no micromamba to install SUNDIALS with, so its solver is not tested"
    return
  fi
  mkdir -p "$toolchain_cache"
  (
    flock 9
    if [[ ! -e $prefix.whole ]]; then
      rm -rf "$prefix"
      micromamba create --yes --quiet --no-deps --override-channels --channel conda-forge \
        --prefix "$prefix" 'sundials=7' 9>&-
      touch "$prefix.whole"
    fi
  ) 9>"$prefix.lock" >&2
  echo "$prefix"
}

# Only the system folders come from the root: every other path means what it means outside.
run_in_root() {
  local root=$1 entry mounts=()
  shift
  for entry in /*; do
    case $entry in
      /usr | /etc | /bin | /sbin | /lib | /lib32 | /lib64 | /libx32) ;;
      *) mounts+=(--dev-bind-try "$entry" "$entry") ;;
    esac
  done
  for entry in usr etc bin sbin lib lib64; do
    mounts+=(--ro-bind-try "$root/$entry" "/$entry")
  done
  for entry in /etc/passwd /etc/group /usr/src /usr/local/src; do
    mounts+=(--bind-try "$entry" "$entry")
  done
  case $PWD in /usr/*) mounts+=(--bind "$PWD" "$PWD") ;; esac
  bwrap "${mounts[@]}" --die-with-parent --chdir "$PWD" --setenv PATH /usr/bin:/usr/sbin \
    --setenv LC_ALL C.UTF-8 --unsetenv CC --unsetenv CXX --unsetenv LD_LIBRARY_PATH \
    --unsetenv PYTHONPATH --unsetenv CMAKE_PREFIX_PATH -- "$@"
}

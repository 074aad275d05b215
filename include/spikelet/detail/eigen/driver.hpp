// Checks a call's extents, owns the workspace, and launches the kernel of the batch's size class.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/eigen/back_transform.hpp>
#include <spikelet/detail/eigen/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::detail::eigen {

template <class Integer>
struct WidenSizes {
  Strided<const Integer, 1> sizes;
  std::int64_t* wide;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    wide[i] = static_cast<std::int64_t>(sizes(i));
  }
};

/// Fences.
template <class Exec, class Integer>
std::vector<std::int64_t> download_sizes(const Exec& exec, Strided<const Integer, 1> sizes) {
  const auto wide = allocate<std::int64_t>(exec, "spikelet::eigen::given_sizes", sizes.extent[0]);
  launch_range("spikelet::eigen::copy_sizes", exec, sizes.extent[0],
               WidenSizes<Integer>{sizes, wide.data()});
  return download(exec, wide.data(), sizes.extent[0]);
}

template <class T, class Exec, class Classes = Tuning<Exec, T>>
class Engine {
  using Real = RealOf<T>;

 public:
  Engine(const char* call, const Exec& exec, std::int64_t count, std::int64_t n) : call_(call) {
    set_extents(count, n);
    sizes_.largest = sizes_.extent;
    reserve(exec);
  }

  Engine(const char* call, const Exec& exec, const std::vector<std::int64_t>& sizes, std::int64_t n)
      : call_(call) {
    set_extents(static_cast<std::int64_t>(sizes.size()), n);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] < 0 || sizes[i] > n) {
        require_range(call, "sizes[" + std::to_string(i) + "]", sizes[i], 0, n);
      }
      sizes_.largest = std::max(sizes_.largest, static_cast<int>(sizes[i]));
    }
    each_size_ =
        upload(exec, "spikelet::eigen::sizes", std::vector<int>(sizes.begin(), sizes.end()));
    sizes_.each = each_size_.data();
    reserve(exec);
  }

  std::size_t workspace_bytes() const { return workspace_.size() * sizeof(T); }

  /// `vectors` may be null.
  void solve(const Exec& exec, Strided<const T, 3> matrices, bool upper, Strided<Real, 2> values,
             const Strided<T, 3>* vectors, Strided<Status, 1> status) const {
    Batch<T> batch = from_matrices(Task::solve, matrices, upper);
    add_spectrum(batch, values, vectors);
    launch("spikelet::eigen::solve", exec, batch, status);
  }

  void tred1(const Exec& exec, Strided<const T, 3> matrices, bool upper, Strided<Real, 2> diagonal,
             Strided<Real, 2> off_diagonal, Strided<T, 3> reflectors,
             Strided<Status, 1> status) const {
    Batch<T> batch = from_matrices(Task::tred1, matrices, upper);
    batch.values_out = checked("diagonal", diagonal, sizes_.extent);
    batch.off_diagonal_out = checked("off_diagonal", off_diagonal, std::max(sizes_.extent - 1, 0));
    batch.matrices_out = checked("reflectors", reflectors, sizes_.extent);
    launch("spikelet::eigen::tred1", exec, batch, status);
  }

  void tridiagonal_ql(const Exec& exec, Strided<const Real, 2> diagonal,
                      Strided<const Real, 2> off_diagonal, Strided<Real, 2> values,
                      const Strided<T, 3>* vectors, Strided<Status, 1> status) const {
    Batch<T> batch{.task = Task::tridiagonal_ql};
    batch.diagonal = checked("diagonal", diagonal, sizes_.extent);
    batch.off_diagonal = checked("off_diagonal", off_diagonal, std::max(sizes_.extent - 1, 0));
    add_spectrum(batch, values, vectors);
    launch("spikelet::eigen::tridiagonal_ql", exec, batch, status);
  }

  void back_transform(const Exec& exec, Strided<const T, 3> reflectors,
                      Strided<T, 3> vectors) const {
    launch_range("spikelet::eigen::back_transform", exec, sizes_.count * vectors.extent[2],
                 BackTransform<T>{sizes_, checked("reflectors", reflectors, sizes_.extent),
                                  checked("vectors", vectors, vectors.extent[2])});
  }

 private:
  void set_extents(std::int64_t count, std::int64_t n) {
    require_range(call_, "the batch count", count, 0, std::numeric_limits<std::int64_t>::max());
    require_range(call_, "the matrix size", n, 0, max_size);
    sizes_.count = count;
    sizes_.extent = static_cast<int>(n);
  }

  void reserve(const Exec& exec) {
    plan_ = Classes::template plan<T>(sizes_, exec.concurrency());
    const std::int64_t size = plan_.workspace_size();
    if (size > 0) workspace_ = allocate<T>(exec, "spikelet::eigen::workspace", size);
  }

  template <class Item, int Rank>
  Strided<Item, Rank> checked(const char* argument, Strided<Item, Rank> view,
                              std::int64_t last_extent) const {
    require_extent(call_, argument, "batch members", view.extent[0], sizes_.count);
    if constexpr (Rank == 3) require_extent(call_, argument, "rows", view.extent[1], sizes_.extent);
    require_extent(call_, argument, Rank == 3 ? "columns" : "entries for each matrix",
                   view.extent[Rank - 1], last_extent);
    return view;
  }

  /// Loads run down the columns, so a row-major matrix is read as its transpose.
  Batch<T> from_matrices(Task task, Strided<const T, 3> matrices, bool upper) const {
    Batch<T> batch{.task = task};
    batch.matrices = checked("matrices", matrices, sizes_.extent);
    batch.conjugated = matrices.stride[2] < matrices.stride[1];
    if (batch.conjugated) std::swap(batch.matrices.stride[1], batch.matrices.stride[2]);
    batch.upper = upper != batch.conjugated;
    return batch;
  }

  void add_spectrum(Batch<T>& batch, Strided<Real, 2> values, const Strided<T, 3>* vectors) const {
    batch.values_out = checked("eigenvalues", values, sizes_.extent);
    batch.vectors = vectors != nullptr;
    if (batch.vectors) batch.matrices_out = checked("eigenvectors", *vectors, sizes_.extent);
  }

  void launch(const char* label, const Exec& exec, Batch<T>& batch,
              Strided<Status, 1> status) const {
    require_extent(call_, "status", "entries", status.extent[0], sizes_.count);
    batch.sizes = sizes_;
    batch.status = status;
    batch.sweep_limit = sweeps_per_eigenvalue * sizes_.largest;
    Classes::launch(label, exec, plan_, batch, workspace_.data());
  }

  const char* call_;
  Sizes sizes_;
  LaunchPlan plan_;
  Buffer<int, Exec> each_size_;
  Buffer<T, Exec> workspace_;
};

template <class T, class Exec>
void solve_once(const char* call, const Exec& exec, Strided<const T, 3> matrices, bool upper,
                Strided<RealOf<T>, 2> values, const Strided<T, 3>* vectors,
                Strided<Status, 1> status) {
  const Engine<T, Exec> engine(call, exec, matrices.extent[0], matrices.extent[1]);
  engine.solve(exec, matrices, upper, values, vectors, status);
  if (engine.workspace_bytes() > 0) exec.fence("spikelet::eigen::free_workspace");
}

}  // namespace spikelet::detail::eigen

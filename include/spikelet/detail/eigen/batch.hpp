// One call's arguments, in the form that every kernel takes. Each step of the solver is a run-time
// choice, so that the public calls share their kernels.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/eigen/plan.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// `recombine` overwrites vectors V, which come with values F and statuses, with V F V^H.
enum class Task : std::uint8_t { solve, tred1, tridiagonal_ql, factor, recombine };

/// Where the B of A x = l B x comes from.
enum class Metric : std::uint8_t { none, given, kept };

/// One triangle of each matrix.
template <class T>
struct Triangles {
  Strided<const T, 3> entries{};
  bool upper = false;
  bool conjugated = false;  ///< `entries` holds the conjugates
};

template <class T>
struct Batch {
  using Real = RealOf<T>;

  Task task = Task::solve;
  Metric metric = Metric::none;
  Sizes sizes{};
  bool vectors = false;
  int sweep_limit = 0;
  PairRange pairs{};

  Triangles<T> matrices{};
  Triangles<T> metrics{};
  Strided<const Real, 2> diagonal{};
  Strided<const Real, 2> off_diagonal{};
  Strided<T, 2> factors{};  ///< a `PackedFactor` for each matrix; null where none is kept

  Strided<Real, 2> values_out{};  ///< eigenvalues, or tred1's diagonal
  Strided<Real, 2> off_diagonal_out{};
  Strided<T, 3> matrices_out{};  ///< eigenvectors, or tred1's reflectors
  Strided<Status, 1> status{};
};

}  // namespace spikelet::detail::eigen

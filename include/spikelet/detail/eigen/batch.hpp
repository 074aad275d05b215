// One call's arguments, in the form that every kernel takes. Each step of the solver is a run-time
// choice, so that the public calls share their kernels.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/eigen/plan.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

enum class Task : std::uint8_t { solve, tred1, tridiagonal_ql };

template <class T>
struct Batch {
  using Real = RealOf<T>;

  Task task = Task::solve;
  Sizes sizes{};
  bool upper = false;
  bool conjugated = false;  ///< `matrices` holds the conjugates
  bool vectors = false;
  int sweep_limit = 0;

  Strided<const T, 3> matrices{};
  Strided<const Real, 2> diagonal{};
  Strided<const Real, 2> off_diagonal{};

  Strided<Real, 2> values_out{};  ///< eigenvalues, or tred1's diagonal
  Strided<Real, 2> off_diagonal_out{};
  Strided<T, 3> matrices_out{};  ///< eigenvectors, or tred1's reflectors
  Strided<Status, 1> status{};
};

}  // namespace spikelet::detail::eigen

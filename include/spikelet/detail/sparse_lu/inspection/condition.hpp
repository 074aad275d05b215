// Hager and Higham's estimate of the 1-norm of the inverse, as LAPACK makes it, but with a fixed
// number of solves. One kernel runs before, between and after them.
#pragma once

#include <spikelet/detail/sparse_lu/inspection/inspect.hpp>

namespace spikelet::detail::lu {

inline constexpr int condition_solves = 6;

/// Solves 1 and 3 find the column of the inverse that the next one measures.
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_gradient(int solve) {
  return solve == 1 || solve == 3;
}

/// A lane group takes each system.
template <class T>
struct ConditionStep {
  using Real = RealOf<T>;

  int solves_done;
  const std::int64_t* first_rows;  ///< by pattern, and the end
  bool stacked;
  T* probes;
  Real* estimates;
  Results<Real> solved;
  Strided<Real, 1> conditions;  ///< hold the matrices' norms until the last step

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    if (!task.active) return;
    const std::int64_t system = task.index;
    const std::int64_t pattern = stacked ? system : 0;
    const auto rows = static_cast<int>(first_rows[pattern + 1] - first_rows[pattern]);
    T* const probe = probes + (stacked ? first_rows[system] : system * rows);
    const auto sizes = lanes.map([&](int lane) {
      Sizes own{};
      for (int i = lane; solves_done > 0 && i < rows; i += Group::width) {
        const Real size = modulus(probe[i]);
        own = size > own.largest ? Sizes{own.sum + size, size, i}
                                 : Sizes{own.sum + size, own.largest, own.place};
      }
      return own;
    });
    const Real norm = lanes.sum(lanes.map([&](int lane) { return sizes[lane].sum; }));
    const int holder = lanes.arg_max(lanes.map([&](int lane) { return sizes[lane].largest; }));
    const int peak = lanes.broadcast(sizes, holder).place;
    lanes.single([&] { record(system, norm, rows); });
    lanes.each([&](int lane) {
      for (int i = lane; i < rows; i += Group::width) probe[i] = next(probe[i], i, rows, peak);
    });
  }

 private:
  struct Sizes {
    Real sum;
    Real largest;
    int place;
  };

  KOKKOS_FUNCTION T next(const T& last, int i, int rows, int peak) const {
    if (solves_done == 0) return T(Real(1) / rows);
    if (is_gradient(solves_done)) return modulus(last) > 0 ? last / modulus(last) : T(1);
    if (is_gradient(solves_done - 1)) return T(i == peak ? 1 : 0);
    // Alternating and growing entries catch what the gradient misses. Their 1-norm is under 1.
    return T((i % 2 == 0 ? 2 : -2) * (1 + (Real(i) / rows)) / (Real(3) * rows));
  }

  KOKKOS_FUNCTION void record(std::int64_t system, Real norm, int rows) const {
    Real& estimate = estimates[system];
    if (solves_done == 0) {
      estimate = 0;
      return;
    }
    // Where refinement cannot undo replaced pivots, the factors say nothing of the matrix.
    const Status status = solved.statuses[system];
    const bool failed = status >= Status::singular || !is_finite(norm) ||
                        (status != Status::ok && solved.replaced_pivots[system] > 0);
    if (failed) estimate = make_infinity<Real>();
    if (is_finite(estimate) && !is_gradient(solves_done - 1)) estimate = larger(estimate, norm);
    Real& condition = conditions(system);
    if (solves_done < condition_solves || is_nan(condition)) return;
    condition = rows == 0 ? 1 : is_finite(estimate) ? 1 / (estimate * condition) : 0;
  }
};

}  // namespace spikelet::detail::lu

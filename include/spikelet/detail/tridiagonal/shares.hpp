// The top of the tree for a system whose rows are shared out as open slabs, such as over ranks.
#pragma once

#include <spikelet/detail/tridiagonal/single_row.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Merges runs of one row or more. One row's second equation is first = last, scaled so that it
/// wins its pivot and the substitution is exact.
template <class T>
KOKKOS_INLINE_FUNCTION Reduced<T> merge_shares(Reduced<T> left, std::int64_t left_rows,
                                               Reduced<T> right, std::int64_t right_rows,
                                               MergeFactors<T>& factors, PivotFlags<T>& flags) {
  using Real = RealOf<T>;
  Real largest = 0;
  for (int i = 0; i < 2; ++i) {
    for (int end = 0; end < 4; ++end) {
      largest = larger(largest, larger(magnitude(left.interface.rows[i].a[end]),
                                       magnitude(right.interface.rows[i].a[end])));
    }
  }
  constexpr Real above_growth = 8;
  const T scale(above_growth * power_of_two<Real>(scale_exponent(largest)));
  const Equation<T, 4, 1> tie{{T(0), scale, -scale, T(0)}, {T(0)}};
  if (left_rows == 1) left.interface.rows[1] = tie;
  if (right_rows == 1) right.interface.rows[1] = tie;
  return merge(left, right, factors, flags);
}

/// Finds the interface values of share `own`, and the profile of the whole system, in one thread.
/// Share i has the rows `offsets[i]` to `offsets[i + 1] - 1`, which may be none, and the interface
/// and profile at `i * stride`; those are overwritten, and the whole's profile is left in
/// `profiles[0]`. Unless the system is periodic, its two corners must have been zero. Every share
/// gets the same status, and the same bits for the unknowns that it has in common with another.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_shares(InterfaceRows<T>* interfaces,
                                           Profile<RealOf<T>>* profiles, std::int64_t stride,
                                           const std::int64_t* offsets, int shares, int own,
                                           InterfaceValues<T>& values) {
  const auto run = [&](std::int64_t share) {
    return Reduced<T>{interfaces[share * stride], profiles[share * stride]};
  };
  constexpr int most_levels = 31;
  MergeFactors<T> path[most_levels];
  bool is_right[most_levels];
  int height = 0;
  PivotFlags<T> flags;
  for (std::int64_t span = 1; span < shares; span *= 2) {
    for (std::int64_t left = 0; left + span < shares; left += 2 * span) {
      const std::int64_t right = left + span;
      const std::int64_t end = right + span < shares ? right + span : shares;
      const std::int64_t left_rows = offsets[right] - offsets[left];
      const std::int64_t right_rows = offsets[end] - offsets[right];
      if (right_rows == 0) continue;
      MergeFactors<T> factors{};
      const Reduced<T> whole = left_rows == 0 ? run(right)
                                              : merge_shares(run(left), left_rows, run(right),
                                                             right_rows, factors, flags);
      interfaces[left * stride] = whole.interface;
      profiles[left * stride] = whole.profile;
      if (left_rows == 0 || own < left || own >= end) continue;
      path[height] = factors;
      is_right[height++] = own >= right;
    }
  }

  const std::int64_t rows = offsets[shares] - offsets[0];
  values = {};
  if (rows > 0) values = rows == 1 ? close_single_row(run(0), flags) : close(run(0), flags);
  const bool finite = is_finite(values.x[0][first]) && is_finite(values.x[0][last]);
  while (height-- > 0) {
    InterfaceValues<T> left;
    InterfaceValues<T> right;
    split(path[height], values, left, right);
    values = is_right[height] ? right : left;
  }
  return finite ? flags.status() : Status::not_finite;
}

/// Each holder of a share solves the top of every system's tree for itself.
template <class T>
struct SharesKernel {
  InterfaceRows<T>* interfaces;  ///< by share, then system
  Profile<RealOf<T>>* profiles;  ///< likewise
  std::int64_t systems;
  const std::int64_t* row_offsets;
  int shares;
  int own;
  InterfaceValues<T>* values;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    statuses[system] = solve_shares(interfaces + system, profiles + system, systems, row_offsets,
                                    shares, own, values[system]);
  }
};

struct WorsenKernel {
  Status* statuses;
  const Status* others;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    statuses[system] = worse(statuses[system], others[system]);
  }
};

}  // namespace spikelet::detail::tridiagonal

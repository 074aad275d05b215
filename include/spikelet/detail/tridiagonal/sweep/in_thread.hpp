// One system swept by one thread of a caller's kernel. On the way down it saves only the carried
// row of each partition, and on the way back it eliminates the partition again in registers. That
// moves as many bytes as the Thomas algorithm does. A CPU's real systems go to both_ends.hpp.
#pragma once

#include <spikelet/detail/tridiagonal/sweep/both_ends.hpp>
#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Without `exchanges` it gives up, before it writes `x`, unless every pivot is stable. It keeps
/// the formulas of the last `kept` partitions on the stack.
template <bool exchanges, int kept, class T>
KOKKOS_FORCEINLINE_FUNCTION bool sweep_in_thread(const Problem<T>& problem, T* work,
                                                 Status& status) {
  using Formula = typename SweepLine<T>::Formula;
  const PackPositions<1> positions{};
  const auto cells = static_cast<int>(count_partitions(problem.rows()));
  const auto eliminate = [&](SweepLine<T>& line, int cell, Formula* formulas) {
    Rows<T, 1> rows;
    read_rows(problem, positions, rows_of_partition<true>(problem.rows(), cell), rows);
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      formulas[k] = line.template enter<exchanges>(rows.lower[k], rows.diag[k], rows.upper[k],
                                                   rows.rhs[0][k]);
    }
  };
  Uninitialised<Formula[kept][partition_rows]> stack;
  const auto formulas_of = [&](int cell) { return stack.items[kept > 1 ? cell % kept : 0]; };

  SweepLine<T> line;
  for (int cell = 0; cell < cells; ++cell) {
    if (cell + kept < cells) {
      work[3 * cell] = line.carried.a[0];
      work[(3 * cell) + 1] = line.carried.a[1];
      work[(3 * cell) + 2] = line.carried.rhs[0];
    }
    eliminate(line, cell, formulas_of(cell));
  }
  line.turn_back();
  if (!exchanges && (line.has_grown || line.flags.any())) return false;
  for (int cell = cells - 1; cell >= 0; --cell) {
    if (cell + kept < cells) {
      SweepLine<T> again;
      again.carried = Formula{{work[3 * cell], work[(3 * cell) + 1]}, {work[(3 * cell) + 2]}};
      eliminate(again, cell, formulas_of(cell));
    }
    Unknowns<T, 1> unknowns;
    SPIKELET_UNROLL_ALWAYS
    for (int k = partition_rows - 1; k >= 0; --k)
      unknowns.x[0][k] = line.leave(formulas_of(cell)[k]);
    write_unknowns(problem, positions, rows_of_partition<true>(problem.rows(), cell), unknowns);
  }
  status = line.status(0, line.shows_singular(problem, positions));
  return true;
}

/// Returns false, with `x` as it was, where the partitions must take the system.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool try_sweep(const Problem<T>& problem,
                                           const TridiagonalOptions& options, T* work,
                                           Status& status) {
  if (options.periodic || options.check_residual || problem.rows() == 0) return false;
  const bool exchanges = options.pivoting == Pivoting::partial;
  using V = PackOf<Kokkos::DefaultHostExecutionSpace, T, 16>;
  if constexpr (pack_size<V> > 1) {
    if (problem.rows() == 1) return false;
    return exchanges ? SweepFromBothEnds<V, true>(problem).solve(work, status)
                     : SweepFromBothEnds<V, false>(problem).solve(work, status);
  } else {
    constexpr int kept = compiles_for_device ? 1 : 64;
    return exchanges ? sweep_in_thread<true, kept>(problem, work, status)
                     : sweep_in_thread<false, kept>(problem, work, status);
  }
}

}  // namespace spikelet::detail::tridiagonal

// Systems and slabs of one row, whose first unknown is also their last.
#pragma once

#include <spikelet/tridiagonal/kernel.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T>
KOKKOS_INLINE_FUNCTION Rows<T, 1> read_single_row(const Problem<T>& problem, const Spot& spot) {
  Rows<T, 1> rows;
  read_rows(problem, Spots<1>{{spot}}, RowRange{0, 1}, rows);
  return rows;
}

/// The row in `rows[0]` of a pair. The second equation, first = last, is left to `merge_shares`.
template <class T>
KOKKOS_INLINE_FUNCTION Pair<T> reduce_single_row(const Rows<T, 1>& rows, Pivoting pivoting,
                                                 Trouble<T>& trouble) {
  // The other eliminations give pairs with a unit diagonal, and pivoting needs like scales.
  const T scale = pivoting == Pivoting::partial ? T(1) : invert(rows.diag[0], trouble);
  return {{{{rows.lower[0] * scale, rows.diag[0] * scale, T(0), rows.upper[0] * scale},
            {rows.rhs[0][0] * scale}},
           {}}};
}

template <class T>
KOKKOS_INLINE_FUNCTION Ends<T> close_single_row(const Pair<T>& pair, Trouble<T>& trouble) {
  const auto& row = pair.rows[0];
  const T x = row.rhs[0] * invert(row.a[before] + row.a[first] + row.a[after], trouble);
  return {{{x, x, x, x}}};
}

/// Does for one row what a level of tiles does for more.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_single_row(const Problem<T>& problem, const Spot& spot,
                                               const Ends<T>* given) {
  const Rows<T, 1> rows = read_single_row(problem, spot);
  Trouble<T> trouble;
  const Pair<T> pair = reduce_single_row(rows, problem.pivoting, trouble);
  const Ends<T> ends = given != nullptr ? *given : close_single_row(pair, trouble);
  const T x = ends.x[0][first];
  problem.x(0, spot.inner, spot.outer) = x;
  if (!is_finite(x)) return Status::not_finite;
  if (trouble.any() || !problem.checked) return trouble.status();
  return measure(rows, 1, ends, Unknowns<T, 1>{{{x}}}).status();
}

template <class T>
struct SingleRowKernel {
  Problem<T> problem;
  Above<T> above;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const Spot spot{index % problem.batch.inner, index / problem.batch.inner};
    const std::int64_t system = problem.batch.number(spot.inner, spot.outer);
    if (above.takes_pairs()) {
      Trouble<T> reported_on_finishing;
      const Pair<T> pair = reduce_single_row(read_single_row(problem, spot), problem.pivoting,
                                             reported_on_finishing);
      each_word(pair, 0, [&](int word, const T& entry) { above.pairs(system, word) = entry; });
      return;
    }
    Ends<T> ends{};
    for (int end = 0; end < ends_words && above.gives_ends(); ++end)
      ends.x[0][end] = above.ends(system, end);
    statuses[system] = solve_single_row(problem, spot, above.gives_ends() ? &ends : nullptr);
  }
};

}  // namespace spikelet::detail::tridiagonal

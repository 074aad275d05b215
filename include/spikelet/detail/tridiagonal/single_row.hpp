// Systems and slabs of one row, whose first unknown is also their last.
#pragma once

#include <spikelet/detail/tridiagonal/spike/kernel.hpp>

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
KOKKOS_INLINE_FUNCTION Reduced<T> reduce_single_row(const Rows<T, 1>& rows, Pivoting pivoting,
                                                    Trouble<T>& trouble) {
  // The other eliminations give pairs with a unit diagonal, and pivoting needs like scales.
  const T scale = pivoting == Pivoting::partial ? T(1) : invert(rows.diag[0], trouble);
  Reduced<T> run{};
  run.pair.rows[0] = {{rows.lower[0] * scale, rows.diag[0] * scale, T(0), rows.upper[0] * scale},
                      {rows.rhs[0][0] * scale}};
  take_profile(rows, 1, run.profile);
  return run;
}

template <class T>
KOKKOS_INLINE_FUNCTION Ends<T> close_single_row(const Reduced<T>& run, Trouble<T>& trouble) {
  trouble.overflow = trouble.overflow || run.profile.has_bad_matrix();
  const auto& row = run.pair.rows[0];
  const T x = row.rhs[0] * invert(row.a[before] + row.a[first] + row.a[after], trouble);
  return {{{x, x, x, x}}};
}

/// Does for one row what a level of tiles does for more. A slab is given its ends from `above`.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_single_row(const Problem<T>& problem, const Spot& spot,
                                               const Above<T>& above = {}) {
  const Rows<T, 1> rows = read_single_row(problem, spot);
  Trouble<T> trouble;
  Reduced<T> whole = reduce_single_row(rows, problem.pivoting, trouble);
  Ends<T> ends;
  if (above.gives_ends()) {
    const std::int64_t system = problem.batch.number(spot.inner, spot.outer);
    for (int end = 0; end < ends_words; ++end) ends.x[0][end] = above.ends(system, end);
    whole.profile = above.profiles[system];
  } else {
    ends = close_single_row(whole, trouble);
  }
  const T* known = ends.x[0];
  problem.x(0, spot.inner, spot.outer) = known[first];
  if (!is_finite(known[first])) return Status::not_finite;
  const ConditionTest<T> test(whole.profile, 0, problem.whole_rows);
  trouble.singular =
      trouble.singular || (problem.checks_condition && test.suspects(magnitude(known[first])) &&
                           shows_singular(test, problem, spot, RowRange{0, 1}));
  if (trouble.any() || !problem.checked) return trouble.status();
  return measure(rows, 1, ends, Unknowns<T, 1>{{{known[first]}}}).status();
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
      const Reduced<T> run = reduce_single_row(read_single_row(problem, spot), problem.pivoting,
                                               reported_on_finishing);
      above.profiles[system] = run.profile;
      each_word(run.pair, 0, [&](int word, const T& entry) { above.pairs(system, word) = entry; });
      return;
    }
    statuses[system] = solve_single_row(problem, spot, above);
  }
};

}  // namespace spikelet::detail::tridiagonal

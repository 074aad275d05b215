// Systems and slabs of one row, whose first unknown is also their last.
#pragma once

#include <spikelet/detail/tridiagonal/spike/tile_kernel.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T>
KOKKOS_INLINE_FUNCTION Rows<T, 1> read_single_row(const Problem<T>& problem,
                                                  const PackPosition& position) {
  Rows<T, 1> rows;
  read_edited_rows(problem, PackPositions<1>{{position}}, RowRange{0, 1}, rows);
  return rows;
}

/// The row in `rows[0]` of an interface. The second equation, first = last, is left to
/// `merge_shares`.
template <class T>
KOKKOS_INLINE_FUNCTION Reduced<T> reduce_single_row(const Rows<T, 1>& rows, Pivoting pivoting,
                                                    PivotFlags<T>& flags) {
  // The other eliminations give interfaces with a unit diagonal, and pivoting needs like scales.
  const T scale = pivoting == Pivoting::partial ? T(1) : invert(rows.diag[0], flags);
  Reduced<T> run{};
  run.interface.rows[0] = {
      {rows.lower[0] * scale, rows.diag[0] * scale, T(0), rows.upper[0] * scale},
      {rows.rhs[0][0] * scale}};
  take_profile(rows, 1, run.profile);
  return run;
}

template <class T>
KOKKOS_INLINE_FUNCTION InterfaceValues<T> close_single_row(const Reduced<T>& run,
                                                           PivotFlags<T>& flags) {
  flags.overflow = flags.overflow || run.profile.has_bad_matrix();
  const auto& row = run.interface.rows[0];
  const T x = row.rhs[0] * invert(row.a[before] + row.a[first] + row.a[after], flags);
  return {{{x, x, x, x}}};
}

/// Does for one row what a level of tiles does for more. A slab is given its values from `above`.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_single_row(const Problem<T>& problem,
                                               const PackPosition& position,
                                               const Above<T>& above = {}) {
  const Rows<T, 1> rows = read_single_row(problem, position);
  PivotFlags<T> flags;
  Reduced<T> whole = reduce_single_row(rows, problem.pivoting, flags);
  InterfaceValues<T> values;
  if (above.gives_values()) {
    const std::int64_t system = problem.batch.number(position.inner, position.outer);
    for (int end = 0; end < value_words; ++end) values.x[0][end] = above.values(system, end);
    whole.profile = above.profiles[system];
  } else {
    values = close_single_row(whole, flags);
  }
  const T* known = values.x[0];
  const Unknowns<T, 1> unknowns{{{known[first]}}};
  write_edited_unknowns(problem, PackPositions<1>{{position}}, RowRange{0, 1}, unknowns);
  if (!is_finite(known[first])) return Status::not_finite;
  const ConditionTest<T> test(whole.profile, 0, problem.whole_rows);
  flags.singular =
      flags.singular || (problem.checks_condition && test.suspects(magnitude(known[first])) &&
                         shows_singular(test, problem, position, RowRange{0, 1}));
  if (flags.any() || !problem.checked) return flags.status();
  return measure(rows, 1, values, unknowns).status();
}

template <class T>
struct SingleRowKernel {
  Problem<T> problem;
  Above<T> above;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const PackPosition position{index % problem.batch.inner, index / problem.batch.inner};
    const std::int64_t system = problem.batch.number(position.inner, position.outer);
    if (above.takes_interfaces()) {
      PivotFlags<T> reported_on_finishing;
      const Reduced<T> run = reduce_single_row(read_single_row(problem, position), problem.pivoting,
                                               reported_on_finishing);
      above.profiles[system] = run.profile;
      each_word(run.interface, 0,
                [&](int word, const T& entry) { above.interfaces(system, word) = entry; });
      return;
    }
    statuses[system] = solve_single_row(problem, position, above);
  }
};

}  // namespace spikelet::detail::tridiagonal

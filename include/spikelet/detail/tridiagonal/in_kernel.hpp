// One system solved inside a caller's kernel: the same partitions and tree, with the nodes in the
// caller's memory.
#pragma once

#include <spikelet/detail/tridiagonal/single_row.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// A node's size in scalars, which is most for the smallest of them.
inline constexpr int node_words = sizeof(Node<float>) / sizeof(float);

/// The nodes, and one word for a team's status.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t work_words(std::int64_t rows) {
  return (count_partitions(rows) * node_words) + 1;
}

/// Nothing can be thrown from a kernel, so wrong sizes abort.
template <class Lower, class Diag, class Upper, class B, class X, class Work>
KOKKOS_INLINE_FUNCTION auto problem_in_kernel(const Lower& lower, const Diag& diag,
                                              const Upper& upper, const B& b, const X& x,
                                              const Work& work, const TridiagonalOptions& options,
                                              Op op) {
  const auto rows = x.extent(0);
  if (lower.extent(0) != rows || diag.extent(0) != rows || upper.extent(0) != rows ||
      b.extent(0) != rows) {
    Kokkos::abort("spikelet::solve_tridiagonal: lower, diag, upper and b need as many rows as x");
  }
  if (static_cast<std::int64_t>(work.extent(0)) < work_words(static_cast<std::int64_t>(rows)) ||
      (work.extent(0) > 1 && work.stride(0) != 1)) {
    Kokkos::abort(
        "spikelet::solve_tridiagonal: work needs tridiagonal_work_size(rows) contiguous entries");
  }
  if (static_cast<std::int64_t>(rows) > std::int64_t{1} << 32) {
    Kokkos::abort("spikelet::solve_tridiagonal: a system in a kernel has at most 2^32 rows");
  }
  Problem<typename X::value_type> problem{as_input<3>(lower), as_input<3>(diag), as_input<3>(upper),
                                          as_input<3>(b), as_output<3>(x)};
  problem.choose(options, op);
  return problem;
}

/// Calls `report(status)` in the thread that finds each.
template <class T, class Crew, class Report>
KOKKOS_INLINE_FUNCTION void solve_with_crew(const Crew& crew, const Problem<T>& problem,
                                            const Report& report) {
  if (problem.rows() == 0) return;
  if (problem.rows() == 1) {
    crew.each(1, [&](int, int) { report(solve_single_row<T>(problem, Spot{})); });
    return;
  }
  const RowLeaf<T, 1, true> leaf{problem};
  const Spots<1> spots{};
  int height = 0;
  // A thread may have many partitions, so it eliminates each twice and keeps nothing. One loop
  // serves both passes, so that they round alike.
  SPIKELET_NO_UNROLL
  for (int pass = 0; pass < 2; ++pass) {
    crew.each(crew.cells, [&](int line, int cell) {
      Node<T>& node = crew.node(line, cell);
      Interior<T, 1> interior{};
      Trouble<T> trouble;
      Rows<T, 1> rows;
      leaf.read(spots, cell, rows);
      const Reduced<T> run = leaf.reduce(rows, cell, interior, trouble);
      if (pass == 0) {
        node.run = run;
        return;
      }
      const Ends<T> ends = node.down.ends;
      const auto whole = crew.node(line, 0).down.whole;
      Findings<T, 1> findings{};
      leaf.finish(spots, cell, interior, ends, whole, findings);
      node.down.residual = findings.residual;
      report(worse(findings.status(), trouble.status()));
    });
    if (pass == 1) break;
    height = merge_up<T, 1>(crew, [&](int, const Trouble<T>& found) { report(found.status()); });
    crew.each(1, [&](int line, int root) { report(close_root(crew.node(line, root)).status()); });
    split_down<T, 1>(crew, height);
  }
  if (!problem.checked) return;
  gather_residuals<T, 1>(crew, height);
  crew.each(1, [&](int line, int root) {
    const auto residual = crew.node(line, root).down.residual;
    report(residual.status());
  });
}

template <class T>
KOKKOS_INLINE_FUNCTION Status solve_in_thread(const Problem<T>& problem, T* work) {
  Status status = Status::ok;
  const auto cells = static_cast<int>(count_partitions(problem.rows()));
  solve_with_crew(LineCrew<T, SerialWorkers>{{}, reinterpret_cast<Node<T>*>(work), cells}, problem,
                  [&](Status found) { status = worse(status, found); });
  return status;
}

template <class T, class Member>
KOKKOS_INLINE_FUNCTION Status solve_in_team(const Member& member, const Problem<T>& problem,
                                            T* work) {
  const auto cells = static_cast<int>(count_partitions(problem.rows()));
  auto* nodes = reinterpret_cast<Node<T>*>(work);
  const LineCrew<T, KokkosTeamWorkers<Member>> crew{{member}, nodes, cells};
  Status& shared = *reinterpret_cast<Status*>(nodes + cells);
  member.team_barrier();
  crew.each(1, [&](int, int) { shared = Status::ok; });
  solve_with_crew(crew, problem, [&](Status found) {
    if (found != Status::ok) worsen_atomically(shared, found);
  });
  const Status status = shared;
  member.team_barrier();
  return status;
}

}  // namespace spikelet::detail::tridiagonal

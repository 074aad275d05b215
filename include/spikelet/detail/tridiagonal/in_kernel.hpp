// One system solved inside a caller's kernel. One thread sweeps it where the options allow.
// Otherwise it takes the same partitions and tree as a batch, with the nodes in the caller's
// memory.
#pragma once

#include <spikelet/detail/tridiagonal/single_row.hpp>
#include <spikelet/detail/tridiagonal/sweep/in_thread.hpp>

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
  if (options.pinned_row >= 0) {
    Kokkos::abort("spikelet::solve_tridiagonal: a solve in a kernel takes no pinned_row");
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
template <class T, class Nodes, class Report>
KOKKOS_INLINE_FUNCTION void solve_in_nodes(const Nodes& nodes, const Problem<T>& problem,
                                           const Report& report) {
  if (problem.rows() == 0) return;
  if (problem.rows() == 1) {
    nodes.for_each(1, [&](int, int) { report(solve_single_row<T>(problem, PackPosition{})); });
    nodes.barrier();
    return;
  }
  const RowLeaf<T, 1, true> leaf{problem};
  const PackPositions<1> positions{};
  int height = 0;
  // A thread may have many partitions, so it eliminates each twice and keeps nothing. One loop
  // serves both passes, so that they round alike.
  SPIKELET_NO_UNROLL
  for (int pass = 0; pass < 2; ++pass) {
    nodes.for_each(nodes.cells, [&](int line, int cell) {
      Node<T>& node = nodes.node(line, cell);
      Interior<T, 1> interior{};
      PivotFlags<T> flags;
      Rows<T, 1> rows;
      leaf.read(positions, cell, rows);
      const Reduced<T> run = leaf.reduce(rows, cell, interior, flags);
      if (pass == 0) {
        node.run = run;
        return;
      }
      const InterfaceValues<T> values = node.down.values;
      const auto whole = nodes.node(line, 0).down.whole;
      Findings<T, 1> findings{};
      leaf.finish(positions, cell, interior, values, whole, findings);
      node.down.residual = findings.residual;
      report(worse(findings.status(), flags.status()));
    });
    nodes.barrier();
    if (pass == 1) break;
    height =
        merge_up<T, 1>(nodes, [&](int, const PivotFlags<T>& found) { report(found.status()); });
    nodes.for_each(
        1, [&](int line, int root) { report(close_root(nodes.node(line, root)).status()); });
    nodes.barrier();
    split_down<T, 1>(nodes, height);
  }
  if (!problem.checked) return;
  gather_residuals<T, 1>(nodes, height);
  nodes.for_each(1, [&](int line, int root) {
    const auto residual = nodes.node(line, root).down.residual;
    report(residual.status());
  });
  nodes.barrier();
}

template <class T>
KOKKOS_INLINE_FUNCTION Status solve_in_thread(const Problem<T>& problem,
                                              const TridiagonalOptions& options, T* work) {
  Status status = Status::ok;
  if (try_sweep(problem, options, work, status)) return status;
  const auto cells = static_cast<int>(count_partitions(problem.rows()));
  solve_in_nodes(LineNodes<T, SerialWorkers>{{}, reinterpret_cast<Node<T>*>(work), cells}, problem,
                 [&](Status found) { status = worse(status, found); });
  return status;
}

template <class T, class TeamHandle>
KOKKOS_INLINE_FUNCTION Status solve_in_team(const TeamHandle& team, const Problem<T>& problem,
                                            T* work) {
  const auto cells = static_cast<int>(count_partitions(problem.rows()));
  const LineNodes<T, KokkosTeamWorkers<TeamHandle>> nodes{
      {team}, reinterpret_cast<Node<T>*>(work), cells};
  Status& shared = *reinterpret_cast<Status*>(nodes.storage + cells);
  nodes.barrier();
  nodes.for_each(1, [&](int, int) { shared = Status::ok; });
  nodes.barrier();
  solve_in_nodes(nodes, problem, [&](Status found) {
    if (found != Status::ok) worsen_atomically(shared, found);
  });
  const Status status = shared;
  nodes.barrier();
  return status;
}

}  // namespace spikelet::detail::tridiagonal

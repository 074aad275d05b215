// A system shared out over several teams of one launch. Each reduces a segment, waits for the
// others' interfaces, solves the top of the tree for itself, and finishes from its registers.
#pragma once

#include <spikelet/detail/tridiagonal/single_launch/rendezvous.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T, class Step>
struct SingleLaunchKernel {
  using Leaf = RowLeaf<T, 1>;
  static_assert(Step::most_segments <= Rendezvous::most_teams);
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<Node<T>>(padded_node(Step::threads)) +
      Scratch::bytes<Node<T>>(padded_node(Step::most_segments)) + Scratch::bytes<Ticket>() +
      Scratch::bytes<Arrival>(Step::most_segments);

  Leaf leaf;
  int segments;
  int patience;
  Reduced<T>* runs;      ///< by system, then segment
  std::uint64_t* words;  ///< those of each system's rendezvous
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    using Nodes = LineNodes<T, TeamWorkers<TeamType>, true>;
    Scratch scratch = team.scratch();
    Nodes own{{team}, scratch.take<Node<T>>(padded_node(Step::threads)), 0};
    const Nodes top{{team}, scratch.take<Node<T>>(padded_node(Step::most_segments)), segments};
    Ticket& ticket = *scratch.take<Ticket>();
    auto* arrivals = scratch.take<Arrival>(Step::most_segments);
    // So short a kernel waits for its own instructions, so one copy of each loop serves both trees.
    const auto tree = [&](bool is_top) {
      return Nodes{{team}, is_top ? top.storage : own.storage, is_top ? top.cells : own.cells};
    };

    const Batch& batch = leaf.problem.batch;
    const int index = static_cast<int>(team.index());
    const int system = index < segments ? 0 : index / segments;
    const int outer = system < batch.inner ? 0 : system / static_cast<int>(batch.inner);
    const PackPositions<1> positions{{{system - (outer * batch.inner), outer}}};
    Status& status = statuses[batch.number(positions.of[0].inner, outer)];

    // The status is set before the rendezvous, so what goes wrong is reported only after it.
    Status found = Status::ok;
    const auto note = [&](int /*line*/, const PivotFlags<T>& flags) {
      found = worse(found, flags.status());
    };
    int segment = index - (system * segments);
    int top_height = -1;
    bool takes_over = false;
    // Only the last team to arrive goes round again: once for each team that has left.
    SPIKELET_NO_UNROLL
    for (int unchecked = 0;; segment = unchecked++) {
      const int first_cell = segment * Step::threads;
      own.cells =
          segment + 1 < segments ? Step::threads : static_cast<int>(leaf.cells()) - first_cell;
      PerGroup<TeamType, PerLane<typename TeamType::Group, Interior<T, 1>>> interiors;
      for_each_cell(team, own.cells, interiors, [&](int cell, Interior<T, 1>& interior) {
        Rows<T, 1> rows;
        leaf.read(positions, first_cell + cell, rows);
        PivotFlags<T> flags;
        own.node(0, cell).run = leaf.reduce(rows, first_cell + cell, interior, flags);
        note(0, flags);
      });
      team.barrier();

      int height = 0;
      SPIKELET_NO_UNROLL
      for (bool is_top = false;; is_top = true) {
        const int levels = merge_up<T, 1>(tree(is_top), note);
        height = is_top ? height : levels;
        top_height = is_top ? levels : top_height;
        if (top_height >= 0) break;
        own.for_each(1, [&](int line, int root) {
          runs[index] = own.node(line, root).run;
          if (segment == 0) status = Status::ok;
          ticket = rendezvous(system).arrive(segment, patience);
        });
        own.barrier();
        if (ticket.arrival == Arrival::left) return;
        takes_over = collect(top, system, ticket, arrivals);
      }

      for_each_cell(team, own.cells, interiors, [&](int cell, const Interior<T, 1>& interior) {
        const Reduced<T> whole = top.node(0, 0).run;
        PivotFlags<T> flags;
        InterfaceValues<T> values = close(whole, flags);
        SPIKELET_NO_UNROLL
        for (int step = 0; step < 2; ++step) {
          const bool is_top = step == 0;
          values = descend(tree(is_top), is_top ? top_height : height, {0, is_top ? segment : cell},
                           values);
        }
        Findings<T, 1> findings{};
        leaf.finish(positions, first_cell + cell, interior, values, whole.profile, findings);
        found = worse(found, worse(findings.status(), flags.status()));
      });
      if (found != Status::ok) worsen_atomically(status, found);

      if (!takes_over) return;
      while (unchecked < segments && arrivals[unchecked] != Arrival::left) ++unchecked;
      if (unchecked == segments) return;
      team.barrier();
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Rendezvous rendezvous(int system) const {
    return {words + (system * Rendezvous::words(segments)), segments};
  }

  /// Loads all the interfaces of a system. Returns whether this team has the work of any that left.
  template <class Nodes>
  KOKKOS_FORCEINLINE_FUNCTION bool collect(const Nodes& top, int system, Ticket ticket,
                                           Arrival* arrivals) const {
    bool any_left = false;
    top.workers.for_each(segments, [&](int segment) {
      const Reduced<T> run = runs[(system * segments) + segment];
      const bool left =
          ticket.arrival == Arrival::last && rendezvous(system).release(segment, ticket);
      top.node(0, segment).run = run;
      arrivals[segment] = left ? Arrival::left : Arrival::stayed;
      any_left = any_left || left;
    });
    return top.workers.team.barrier_any(any_left);
  }

  template <class TeamType, class States, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_cell(const TeamType& team, int cells,
                                                        States& states, const Body& body) {
    in_first_threads(team, cells, [&](const typename TeamType::Group& lanes, int lane, int cell) {
      body(cell, states[lanes][lane]);
    });
  }
};

}  // namespace spikelet::detail::tridiagonal

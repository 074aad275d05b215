// A system shared out over several teams of one launch. Each reduces a segment, waits for the
// others' pairs, solves the top of the tree for itself, and finishes from its registers.
#pragma once

#include <spikelet/detail/tridiagonal/single_launch/rendezvous.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T, class Step>
struct OneLaunchKernel {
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
    using Crew = LineCrew<T, TeamWorkers<TeamType>, true>;
    Scratch scratch = team.scratch();
    Crew own{{team}, scratch.take<Node<T>>(padded_node(Step::threads)), 0};
    const Crew top{{team}, scratch.take<Node<T>>(padded_node(Step::most_segments)), segments};
    Ticket& ticket = *scratch.take<Ticket>();
    auto* arrivals = scratch.take<Arrival>(Step::most_segments);
    // So short a kernel waits for its own instructions, so one copy of each loop serves both trees.
    const auto tree = [&](bool is_top) {
      return Crew{{team}, is_top ? top.nodes : own.nodes, is_top ? top.cells : own.cells};
    };

    const Batch& batch = leaf.problem.batch;
    const int index = static_cast<int>(team.index());
    const int system = index < segments ? 0 : index / segments;
    const int outer = system < batch.inner ? 0 : system / static_cast<int>(batch.inner);
    const Spots<1> spots{{{system - (outer * batch.inner), outer}}};
    Status& status = statuses[batch.number(spots.of[0].inner, outer)];

    // The status is set before the rendezvous, so what goes wrong is reported only after it.
    Status found = Status::ok;
    const auto note = [&](int /*line*/, const Trouble<T>& trouble) {
      found = worse(found, trouble.status());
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
      each_cell(team, own.cells, interiors, [&](int cell, Interior<T, 1>& interior) {
        Rows<T, 1> rows;
        leaf.read(spots, first_cell + cell, rows);
        Trouble<T> trouble;
        own.node(0, cell).run = leaf.reduce(rows, first_cell + cell, interior, trouble);
        note(0, trouble);
      });
      team.barrier();

      int height = 0;
      SPIKELET_NO_UNROLL
      for (bool is_top = false;; is_top = true) {
        const int levels = merge_up<T, 1>(tree(is_top), note);
        height = is_top ? height : levels;
        top_height = is_top ? levels : top_height;
        if (top_height >= 0) break;
        own.each(1, [&](int line, int root) {
          runs[index] = own.node(line, root).run;
          if (segment == 0) status = Status::ok;
          ticket = rendezvous(system).arrive(segment, patience);
        });
        if (ticket.arrival == Arrival::left) return;
        takes_over = collect(top, system, ticket, arrivals);
      }

      each_cell(team, own.cells, interiors, [&](int cell, const Interior<T, 1>& interior) {
        const Reduced<T> whole = top.node(0, 0).run;
        Trouble<T> trouble;
        Ends<T> ends = close(whole, trouble);
        SPIKELET_NO_UNROLL
        for (int step = 0; step < 2; ++step) {
          const bool is_top = step == 0;
          ends = descend(tree(is_top), is_top ? top_height : height, is_top ? segment : cell, ends);
        }
        Findings<T, 1> findings{};
        leaf.finish(spots, first_cell + cell, interior, ends, whole.profile, findings);
        found = worse(found, worse(findings.status(), trouble.status()));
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

  /// Loads all the pairs of a system. Returns whether this team has the work of any that left.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION bool collect(const Crew& top, int system, Ticket ticket,
                                           Arrival* arrivals) const {
    bool any_left = false;
    top.threads.for_each(segments, [&](int segment) {
      const Reduced<T> run = runs[(system * segments) + segment];
      const bool left =
          ticket.arrival == Arrival::last && rendezvous(system).release(segment, ticket);
      top.node(0, segment).run = run;
      arrivals[segment] = left ? Arrival::left : Arrival::stayed;
      any_left = any_left || left;
    });
    return top.threads.team.barrier_any(any_left);
  }

  template <class TeamType, class States, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_cell(const TeamType& team, int cells, States& states,
                                                    const Body& body) {
    team.each_group([&](const typename TeamType::Group& lanes) {
      lanes.each([&](int lane) {
        const int cell = (lanes.rank() * TeamType::Group::width) + lane;
        if (cell < cells) body(cell, states[lanes][lane]);
      });
    });
  }
};

}  // namespace spikelet::detail::tridiagonal

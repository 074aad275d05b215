// A system shared out over several teams of one launch. Each reduces a segment, waits for the
// others' pairs, solves the top of the tree for itself, and finishes from its registers.
#pragma once

#include <spikelet/tridiagonal/leaves.hpp>
#include <spikelet/tridiagonal/rendezvous.hpp>
#include <spikelet/tridiagonal/tree.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T, class Step>
struct OneLaunchKernel {
  using Leaf = RowLeaf<T, 1>;
  static_assert(Step::most_segments <= Rendezvous::most_teams);
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<Node<T>>(padded_node(Step::threads)) +
      Scratch::bytes<Node<T>>(padded_node(Step::most_segments)) +
      Scratch::bytes<Arrival>(1 + Step::most_segments);

  Leaf leaf;
  int segments;
  int patience;
  Reduced<T>* runs;      ///< by system, then segment
  std::uint64_t* words;  ///< those of each system's rendezvous
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    using Crew = LineCrew<T, WholeTeam<TeamType>, true>;
    Scratch scratch = team.scratch();
    Crew own{{team}, scratch.take<Node<T>>(padded_node(Step::threads)), 0};
    const Crew top{{team}, scratch.take<Node<T>>(padded_node(Step::most_segments)), segments};
    auto* arrivals = scratch.take<Arrival>(1 + Step::most_segments);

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
      const int height = merge_up<T, 1>(own, note);

      if (top_height < 0) {
        own.each(1, [&](int line, int root) {
          runs[index] = own.node(line, root).run;
          if (segment == 0) status = Status::ok;
          arrivals[0] = rendezvous(system).arrive(segment, patience);
        });
        if (arrivals[0] == Arrival::left) return;
        takes_over = collect(top, system, arrivals[0] == Arrival::last, arrivals + 1);
        top_height = merge_up<T, 1>(top, note);
      }

      each_cell(team, own.cells, interiors, [&](int cell, const Interior<T, 1>& interior) {
        const Reduced<T> whole = top.node(0, 0).run;
        Trouble<T> trouble;
        const Ends<T> ends = descend(top, top_height, segment, close(whole, trouble));
        Findings<T, 1> findings{};
        leaf.finish(spots, first_cell + cell, interior, descend(own, height, cell, ends),
                    whole.profile, findings);
        found = worse(found, worse(findings.status(), trouble.status()));
      });
      if (found != Status::ok) worsen_atomically(status, found);

      if (!takes_over) return;
      while (unchecked < segments && arrivals[1 + unchecked] != Arrival::left) ++unchecked;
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
  KOKKOS_FORCEINLINE_FUNCTION bool collect(const Crew& top, int system, bool is_last,
                                           Arrival* arrivals) const {
    bool any_left = false;
    top.threads.spread(segments, [&](int segment) {
      const Reduced<T> run = runs[(system * segments) + segment];
      const bool left = is_last && rendezvous(system).release(segment);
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

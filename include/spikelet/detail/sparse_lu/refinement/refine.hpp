// The solve with its vectors in memory: one team substitutes and refines until its systems are
// done, so the host never has to ask whether another step is needed.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/load.hpp>
#include <spikelet/detail/sparse_lu/refinement/progress.hpp>

namespace spikelet::detail::lu {

/// The scratch memory of a refinement.
template <class T, class Systems>
struct Tallies {
  using Sizes = RealOf<typename Systems::Pack>;

  Errors<Sizes>* errors;
  Largest<Sizes>* unknowns;
  Progress<T>* progress;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int posts(int groups) {
    return groups * (Systems::capacity / Systems::slots);
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t bytes(int groups) {
    return Scratch::bytes<Errors<Sizes>>(posts(groups)) +
           Scratch::bytes<Largest<Sizes>>(posts(groups)) +
           Scratch::bytes<Progress<T>>(Systems::capacity);
  }
  KOKKOS_FORCEINLINE_FUNCTION Tallies(Scratch scratch, int groups)
      : errors(scratch.take<Errors<Sizes>>(posts(groups))),
        unknowns(scratch.take<Largest<Sizes>>(posts(groups))),
        progress(scratch.take<Progress<T>>(Systems::capacity)) {}
};

template <class T, class TeamType, class Systems>
class Refinement {
  using V = typename Systems::Pack;
  using Sizes = RealOf<V>;
  using Group = typename TeamType::Group;

 public:
  KOKKOS_FORCEINLINE_FUNCTION Refinement(const TeamType& team, const MatrixIndex& index,
                                         const Systems& systems, const Problem<T>& problem,
                                         Scratch scratch)
      : team_(team),
        index_(index),
        systems_(systems),
        problem_(problem),
        tallies_(scratch, team.groups()) {}

  /// `substitute(is_first)` overwrites the work vector with the factors' solution, and ends on a
  /// barrier. The first for a right-hand side may overwrite the solution vector too.
  template <class Substitute>
  KOKKOS_FORCEINLINE_FUNCTION void run(SolveSettings settings, const Results<RealOf<T>>& results,
                                       const Substitute& substitute) const {
    each_system<Systems>(team_, [&](int pack, int slot) { progress(pack, slot) = {}; });
    for (std::int64_t column = 0; column < problem_.columns; ++column) {
      // The counts arrive while b does.
      const int counts = small_pivot_counts();
      read_right_hand_side(column);
      refine_column(*this, column, settings, team_.barrier_any(counts != 0), substitute);
    }
    each_system<Systems>(team_, [&](int pack, int slot) {
      const Progress<T>& own = progress(pack, slot);
      systems_.publish(results, pack, slot, own.outcome(systems_.state(pack, slot)),
                       own.worst_error);
    });
  }

  // The steps of `refine_column`.

  // Leaves the caller's x where a substitution would. The last correction may have cancelled it.
  KOKKOS_FORCEINLINE_FUNCTION void recall_solution(std::int64_t column) const {
    team_.for_each(0, index_.rows, [&](int pack, int row) {
      V value = as_solved(systems_.rows(problem_.x, pack, column)[row]);
      if (transposed()) value *= fast_reciprocal(row_scale(pack, row));
      systems_.vector(Vector::work, pack)[unknown_positions()[row]] = value;
    });
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void correct_solution(bool is_first) const {
    const int* const positions = unknown_positions();
    team_.each_group([&](const Group& lanes) {
      auto largest = lanes.map([&](int lane) {
        const int pack = TeamType::pack(lane);
        const auto x = systems_.vector(Vector::solution, pack);
        Largest<Sizes> own{};
        team_.pipelined_for(
            TeamType::worker(lanes, lane), index_.rows,
            [&](int row) {
              V value = systems_.vector(Vector::work, pack)[positions[row]];
              if (transposed()) value *= row_scale(pack, row);
              return is_first ? value : value + x[row];
            },
            [&](int row, const V& value) {
              x[row] = value;
              own.merge({magnitude(value)});
            });
        return own;
      });
      team_.post(lanes, largest, tallies_.unknowns);
    });
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void accept_unchecked(std::int64_t column) const {
    team_.each_group([&](const Group& lanes) {
      auto errors = lanes.map([&](int lane) {
        const auto x = systems_.vector(Vector::solution, TeamType::pack(lane));
        Errors<Sizes> own{};
        for (int row = TeamType::worker(lanes, lane); row < index_.rows; row += team_.workers()) {
          own.normwise = select(is_finite(x[row]), own.normwise, Sizes(1));
        }
        return own;
      });
      team_.post(lanes, errors, tallies_.errors);
    });
    team_.barrier();
    advance([&](Progress<T>& own, int pack, int slot) {
      own.accept_unchecked(systems_.state(pack, slot),
                           element(team_.collect(tallies_.errors, pack).normwise, slot) == 0);
    });
    write_improved(column);
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION bool judge_residual(RefinementStep step, bool wants_doubt) const {
    find_residual(step, wants_doubt);
    return advance([&](Progress<T>& own, int pack, int slot) {
      const Errors<Sizes> all = team_.collect(tallies_.errors, pack);
      const Errors<RealOf<T>> now{element(all.componentwise, slot), element(all.normwise, slot),
                                  element(all.supplied, slot), element(all.demanded, slot),
                                  element(all.doubt, slot)};
      own.judge(now, step);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION bool close_column(bool check_condition) const {
    return advance([&](Progress<T>& own, int pack, int slot) {
      own.close_column(systems_.state(pack, slot), index_.source, check_condition);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_improved(std::int64_t column) const {
    team_.each_worker([&](int pack, int worker) {
      const auto x = systems_.rows(problem_.x, pack, column);
      const auto solution = systems_.vector(Vector::solution, pack);
      unsigned improved = 0;
      for (int slot = 0; slot < Systems::slots; ++slot) {
        if (progress(pack, slot).improved) improved |= 1U << slot;
      }
      if (improved == 0) return;
      if constexpr (pack_size<V> > 1) x.write_squares(index_.rows, solution.data, improved);
      team_.pipelined_for(
          worker + x.in_squares(index_.rows), index_.rows,
          [&](int row) { return as_solved(solution[row]); },
          [&](int row, const V& value) {
            x.look_ahead(row, index_.rows);
            for (int slot = 0; slot < Systems::slots; ++slot) {
              if (((improved >> slot) & 1U) != 0) x.at(slot, row) = element(value, slot);
            }
          });
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool transposed() const { return problem_.op != Op::plain; }

  KOKKOS_FORCEINLINE_FUNCTION Progress<T>& progress(int pack, int slot) const {
    return tallies_.progress[(pack * Systems::slots) + slot];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_solved(int pack, int slot) const {
    return systems_.is_live(pack, slot) &&
           systems_.state(pack, slot).status != Status::not_factored;
  }

  KOKKOS_FORCEINLINE_FUNCTION V as_solved(const V& value) const {
    return is_complex<T> ? lu::as_solved(problem_.op, value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sizes row_scale(int pack, int row) const {
    return real_part(systems_.row_scales(pack)[row]);
  }

  /// How one row of a right-hand side enters the work vector.
  struct Inlet {
    V* place;
    Sizes scale;

    KOKKOS_FORCEINLINE_FUNCTION void put(const V& value) const { *place = value * scale; }
  };

  KOKKOS_FORCEINLINE_FUNCTION Inlet inlet(int pack, int row) const {
    const int position = (transposed() ? index_.column_positions : index_.row_positions)[row];
    return {&systems_.vector(Vector::work, pack)[position],
            transposed() ? Sizes(1) : row_scale(pack, row)};
  }

  // The bitwise or, over this thread's systems.
  KOKKOS_FORCEINLINE_FUNCTION int small_pivot_counts() const {
    int counts = 0;
    team_.each_worker([&](int pack, int) {
      for (int slot = 0; slot < Systems::slots; ++slot) {
        counts |= systems_.state(pack, slot).small_pivots;
      }
    });
    return counts;
  }

  // b is copied, because x may overwrite it. A barrier must follow.
  KOKKOS_FORCEINLINE_FUNCTION void read_right_hand_side(std::int64_t column) const {
    team_.each_worker([&](int pack, int worker) {
      const auto b = systems_.rows(problem_.b, pack, column);
      const auto take = [&](int row, const Fetched<V, Inlet>& item) {
        systems_.vector(Vector::right_hand_side, pack)[row] = item.first;
        item.second.put(item.first);
      };
      if constexpr (pack_size<V> > 1) {
        b.read_squares(index_.rows,
                       [&](int row, const V& value) { take(row, {value, inlet(pack, row)}); });
      }
      team_.pipelined_for(
          worker + b.in_squares(index_.rows), index_.rows,
          [&](int row) { return pair_of(as_solved(b[row]), inlet(pack, row)); }, take);
    });
    team_.for_each(index_.rows, index_.padded_rows,
                   [&](int pack, int row) { systems_.vector(Vector::work, pack)[row] = V{}; });
  }

  KOKKOS_FORCEINLINE_FUNCTION const int* unknown_positions() const {
    return transposed() ? index_.row_positions : index_.column_positions;
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_residual(RefinementStep step, bool wants_doubt) const {
    const RowLists lists = row_lists(index_, transposed());
    team_.each_group([&](const Group& lanes) {
      const auto largest = lanes.map(
          [&](int lane) { return team_.collect(tallies_.unknowns, TeamType::pack(lane)).size; });
      auto errors = lanes.map([](int) { return Errors<Sizes>{}; });
      team_.each_row(
          lanes, index_.rows,
          [&](int pack, int row) {
            return pair_of(systems_.vector(Vector::right_hand_side, pack)[row], inlet(pack, row));
          },
          [&](int pack, int row, int part) {
            return sum_row<TeamType::depth, TeamType::row_lanes, V>(
                lists, row, part, systems_.entries(problem_.values, pack),
                systems_.vector(Vector::solution, pack));
          },
          [&](int lane, int row, int part, const RowSums<V>& sums, const Fetched<V, Inlet>& given) {
            if (part != 0) return;
            const int pack = TeamType::pack(lane);
            V next = given.first - sums.product;
            if (step.probing) {
              systems_.vector(Vector::right_hand_side, pack)[row] = next =
                  probe_row(step.number, row, systems_.vector(Vector::solution, pack)[row],
                            sums.bound, largest[lane]);
            }
            given.second.put(next);
            errors[lane].merge(row_errors(given.first, sums, largest[lane], wants_doubt));
          });
      team_.post(lanes, errors, tallies_.errors);
    });
    team_.barrier();
  }

  // Runs `body(progress, pack, slot)` for each system, and says whether any goes on.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION bool advance(const Body& body) const {
    bool going = false;
    each_system<Systems>(team_, [&](int pack, int slot) {
      if (!is_solved(pack, slot)) return;
      body(progress(pack, slot), pack, slot);
      going = going || progress(pack, slot).going;
    });
    return team_.barrier_any(going);
  }

  const TeamType& team_;
  const MatrixIndex& index_;
  const Systems& systems_;
  const Problem<T>& problem_;
  Tallies<T, Systems> tallies_;
};

}  // namespace spikelet::detail::lu

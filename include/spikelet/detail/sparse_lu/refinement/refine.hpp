// The solve of both engines: one team substitutes and refines until its systems are done, so the
// host never has to ask whether another step is needed.
#pragma once

#include <spikelet/detail/sparse_lu/load.hpp>
#include <spikelet/detail/sparse_lu/refinement/progress.hpp>

namespace spikelet::detail::lu {

template <class Sizes>
struct Largest {
  Sizes size;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Largest& other) { size = larger(size, other.size); }
};

/// The scratch memory of a refinement.
template <class T, class BundleType>
struct Tallies {
  using Sizes = RealOf<typename BundleType::Pack>;

  Errors<Sizes>* errors;
  Largest<Sizes>* unknowns;
  Progress<T>* progress;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int posts(int groups) {
    return groups * (BundleType::capacity / BundleType::slots);
  }
  static std::size_t bytes(int groups) {
    return Scratch::bytes<Errors<Sizes>>(posts(groups)) +
           Scratch::bytes<Largest<Sizes>>(posts(groups)) +
           Scratch::bytes<Progress<T>>(BundleType::capacity);
  }
  KOKKOS_FORCEINLINE_FUNCTION Tallies(Scratch scratch, int groups)
      : errors(scratch.take<Errors<Sizes>>(posts(groups))),
        unknowns(scratch.take<Largest<Sizes>>(posts(groups))),
        progress(scratch.take<Progress<T>>(BundleType::capacity)) {}
};

/// A^H x = b is solved as A^T conj(x) = conj(b).
template <class T, class CrewType, class Array, class BundleType>
class Refinement {
  using V = typename BundleType::Pack;
  using Sizes = RealOf<V>;
  using Group = typename CrewType::Group;

 public:
  KOKKOS_FORCEINLINE_FUNCTION Refinement(const CrewType& crew, const MatrixIndex<Array>& index,
                                         const BundleType& bundle, const Problem<T>& problem)
      : crew_(crew),
        index_(index),
        bundle_(bundle),
        problem_(problem),
        tallies_(crew.scratch(), crew.groups()) {}

  /// `substitute(is_first)` overwrites the work vector with the factors' solution, and ends on a
  /// barrier. The first for a right-hand side may overwrite the solution vector too.
  template <class Substitute>
  KOKKOS_FORCEINLINE_FUNCTION void run(SolveSettings settings, const Results<RealOf<T>>& results,
                                       const Substitute& substitute) const {
    each_system<BundleType>(crew_, [&](int member, int slot) { progress(member, slot) = {}; });
    for (std::int64_t column = 0; column < problem_.columns; ++column) {
      // The counts arrive while b does.
      const int counts = small_pivot_counts();
      read_right_hand_side(column);
      const bool small_pivots = crew_.barrier_any(counts != 0);
      // Probes run in the same loop, so that the kernel holds one copy of the substitution.
      Step step{0, false};
      for (bool going = true; going;) {
        if (step.probing && step.number == 0) {
          recall_solution(column);
        } else {
          substitute(step.starts_afresh());
        }
        correct_solution(step.starts_afresh());
        find_residual(step, small_pivots || step.probing);
        going = judge(step);
        if (!step.probing) {
          write_improved(column);
          if (!going || step.number == settings.max_steps) {
            going = close_column(settings.check_condition);
            step = Step{-1, true};
          }
        }
        ++step.number;
      }
    }
    each_system<BundleType>(crew_, [&](int member, int slot) {
      const Status factored = bundle_.state(member, slot).status;
      const Progress<T>& own = progress(member, slot);
      bundle_.publish(results, (member * BundleType::slots) + slot,
                      factored == Status::ok ? own.status : factored, own.worst_error);
    });
  }

 private:
  /// While probing, a step solves for the probe before its number, and sets up the next.
  struct Step {
    int number;
    bool probing;

    KOKKOS_FORCEINLINE_FUNCTION bool starts_afresh() const { return probing || number == 0; }
  };

  KOKKOS_FORCEINLINE_FUNCTION bool transposed() const { return problem_.op != Op::plain; }

  KOKKOS_FORCEINLINE_FUNCTION Progress<T>& progress(int member, int slot) const {
    return tallies_.progress[(member * BundleType::slots) + slot];
  }

  KOKKOS_FORCEINLINE_FUNCTION V as_solved(const V& value) const {
    return is_complex<T> && problem_.op == Op::conjugate_transposed ? conjugate(value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sizes row_scale(int member, int row) const {
    return real_part(bundle_.vector(Vector::row_scales, member)[row]);
  }

  /// How one row of a right-hand side enters the work vector.
  struct Inlet {
    V* place;
    Sizes scale;

    KOKKOS_FORCEINLINE_FUNCTION void put(const V& value) const { *place = value * scale; }
  };

  KOKKOS_FORCEINLINE_FUNCTION Inlet inlet(int member, int row) const {
    const int position = (transposed() ? index_.column_positions : index_.row_positions)[row];
    return {&bundle_.vector(Vector::work, member)[position],
            transposed() ? Sizes(1) : row_scale(member, row)};
  }

  // The bitwise or, over this thread's systems.
  KOKKOS_FORCEINLINE_FUNCTION int small_pivot_counts() const {
    int counts = 0;
    crew_.each_worker([&](int member, int) {
      for (int slot = 0; slot < BundleType::slots; ++slot) {
        counts |= bundle_.state(member, slot).small_pivots;
      }
    });
    return counts;
  }

  // b is copied, because x may overwrite it. A barrier must follow.
  KOKKOS_FORCEINLINE_FUNCTION void read_right_hand_side(std::int64_t column) const {
    crew_.each_worker([&](int member, int worker) {
      const auto b = bundle_.rows(problem_.b, member, column);
      crew_.walk_share(
          worker, index_.rows,
          [&](int row) { return pair_of(as_solved(b[row]), inlet(member, row)); },
          [&](int row, const auto& item) {
            bundle_.vector(Vector::right_hand_side, member)[row] = item.first;
            item.second.put(item.first);
          });
    });
    crew_.for_each(index_.rows, index_.padded_rows,
                   [&](int member, int row) { bundle_.vector(Vector::work, member)[row] = V{}; });
  }

  KOKKOS_FORCEINLINE_FUNCTION Array unknown_positions() const {
    return transposed() ? index_.row_positions : index_.column_positions;
  }

  // Leaves the caller's x where a substitution would. The last correction may have cancelled it.
  KOKKOS_FORCEINLINE_FUNCTION void recall_solution(std::int64_t column) const {
    crew_.for_each(0, index_.rows, [&](int member, int row) {
      V value = as_solved(bundle_.rows(problem_.x, member, column)[row]);
      if (transposed()) value *= fast_reciprocal(row_scale(member, row));
      bundle_.vector(Vector::work, member)[unknown_positions()[row]] = value;
    });
    crew_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void correct_solution(bool is_first) const {
    const Array positions = unknown_positions();
    crew_.each_group([&](const Group& lanes) {
      auto largest = lanes.map([&](int lane) {
        const int member = CrewType::member(lane);
        const auto x = bundle_.vector(Vector::solution, member);
        Largest<Sizes> own{};
        crew_.walk_share(
            CrewType::worker(lanes, lane), index_.rows,
            [&](int row) {
              V value = bundle_.vector(Vector::work, member)[positions[row]];
              if (transposed()) value *= row_scale(member, row);
              return is_first ? value : value + x[row];
            },
            [&](int row, const V& value) {
              x[row] = value;
              own.merge({magnitude(value)});
            });
        return own;
      });
      CrewType::post(lanes, largest, tallies_.unknowns);
    });
    crew_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_residual(Step step, bool wants_doubt) const {
    using Rows = RowLists<Array>;
    const Rows lists = transposed() ? Rows{index_.column_offsets, index_.column_rows,
                                           index_.column_entries, index_}
                                    : Rows{index_.row_offsets, index_.columns, Array{}, index_};
    crew_.each_group([&](const Group& lanes) {
      const auto largest = lanes.map(
          [&](int lane) { return crew_.collect(tallies_.unknowns, CrewType::member(lane)).size; });
      auto errors = lanes.map([](int) { return Errors<Sizes>{}; });
      crew_.each_row(
          lanes, index_.rows,
          [&](int member, int row) {
            return pair_of(bundle_.vector(Vector::right_hand_side, member)[row],
                           inlet(member, row));
          },
          [&](int member, int row, int part) {
            return sum_row<CrewType::depth, CrewType::row_lanes, V>(
                lists, row, part, bundle_.entries(problem_.values, member),
                bundle_.vector(Vector::solution, member));
          },
          [&](int lane, int row, int part, const RowSums<V>& sums, const Fetched<V, Inlet>& given) {
            if (part != 0) return;
            const int member = CrewType::member(lane);
            V next = given.first - sums.product;
            if (step.probing) {
              bundle_.vector(Vector::right_hand_side, member)[row] = next =
                  probe_row(step.number, row, bundle_.vector(Vector::solution, member)[row],
                            sums.bound, largest[lane]);
            }
            given.second.put(next);
            errors[lane].merge(row_errors(given.first, sums, largest[lane], wants_doubt));
          });
      CrewType::post(lanes, errors, tallies_.errors);
    });
    crew_.barrier();
  }

  // Runs `body(progress, member, slot)` for each system, and says whether any goes on.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION bool advance(const Body& body) const {
    bool going = false;
    each_system<BundleType>(crew_, [&](int member, int slot) {
      body(progress(member, slot), member, slot);
      going = going || progress(member, slot).going;
    });
    return crew_.barrier_any(going);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool judge(Step step) const {
    return advance([&](Progress<T>& own, int member, int slot) {
      const Errors<Sizes> all = crew_.collect(tallies_.errors, member);
      const Errors<RealOf<T>> now{element(all.componentwise, slot), element(all.normwise, slot),
                                  element(all.supplied, slot), element(all.demanded, slot),
                                  element(all.doubt, slot)};
      if (!step.probing) {
        own.judge(now, step.number == 0);
      } else if (step.number > 0) {
        own.judge_probe(now, step.number - 1);
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION bool close_column(bool check_condition) const {
    return advance([&](Progress<T>& own, int member, int slot) {
      own.close_column(bundle_.state(member, slot), index_.source, check_condition);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_improved(std::int64_t column) const {
    crew_.each_worker([&](int member, int worker) {
      const auto x = bundle_.rows(problem_.x, member, column);
      const auto solution = bundle_.vector(Vector::solution, member);
      unsigned improved = 0;
      for (int slot = 0; slot < BundleType::slots; ++slot) {
        const bool is_own = (member * BundleType::slots) + slot < bundle_.count;
        if (is_own && progress(member, slot).improved) improved |= 1U << slot;
      }
      if (improved == 0) return;
      crew_.walk_share(
          worker, index_.rows, [&](int row) { return as_solved(solution[row]); },
          [&](int row, const V& value) {
            x.look_ahead(row, index_.rows);
            for (int slot = 0; slot < BundleType::slots; ++slot) {
              if (((improved >> slot) & 1U) != 0) x.at(slot, row) = element(value, slot);
            }
          });
    });
  }

  const CrewType& crew_;
  const MatrixIndex<Array>& index_;
  const BundleType& bundle_;
  const Problem<T>& problem_;
  Tallies<T, BundleType> tallies_;
};

}  // namespace spikelet::detail::lu

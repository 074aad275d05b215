// Small systems as dense matrices in scratch memory. A team is one warp; a worker holds every
// `workers`-th row of its system, one in each tier, and gets the pivots' rows by shuffle.
#pragma once

#include <spikelet/detail/sparse_lu/on_chip/index.hpp>

namespace spikelet::detail::lu {

template <class T, class ShapeType, class Team>
class OnChipMatrix {
 public:
  using Scalar = T;
  using Shape = ShapeType;
  using TeamType = Team;
  using Group = typename TeamType::Group;
  using Value = PerLane<Group, T>;
  using Seats = PerLane<Group, Seat>;
  static constexpr int packs = Shape::packs;
  static constexpr int workers = Shape::workers_per_group;
  static constexpr int tiers = Shape::tiers;
  static constexpr int panel = Shape::panel;
  static_assert(Shape::groups == 1 && workers % panel == 0 && panel % column_run == 0);

  /// In both arrays the warp's systems are interleaved.
  KOKKOS_FORCEINLINE_FUNCTION OnChipMatrix(const TeamType& team, const Group& lanes,
                                           const DenseIndex& index, T* items, T* spare)
      : team_(team),
        lanes_(lanes),
        index_(index),
        items_(items),
        spare_(spare),
        step_(index.height * packs) {}

  KOKKOS_FORCEINLINE_FUNCTION const TeamType& team() const { return team_; }
  KOKKOS_FORCEINLINE_FUNCTION const Group& lanes() const { return lanes_; }
  KOKKOS_FORCEINLINE_FUNCTION const DenseIndex& index() const { return index_; }
  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return index_.matrix.rows; }
  KOKKOS_FORCEINLINE_FUNCTION int padded_rows() const { return index_.matrix.padded_rows; }

  KOKKOS_FORCEINLINE_FUNCTION static int worker(int lane) { return lane / packs; }
  KOKKOS_FORCEINLINE_FUNCTION static int row(int lane, int tier) {
    return (tier * workers) + worker(lane);
  }
  /// The item of `order` for a worker's row. Workers past the last row repeat it.
  KOKKOS_FORCEINLINE_FUNCTION int given(const int* order, int lane, int tier) const {
    return detail::load<Reuse::read_only>(order + Kokkos::min(row(lane, tier), rows() - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION T& item(int lane, int i) const {
    return items_[(i * packs) + TeamType::pack(lane)];
  }
  KOKKOS_FORCEINLINE_FUNCTION T& row_scale(int lane, int given_row) const {
    return item(lane, given_row + index_.matrix_items());
  }
  KOKKOS_FORCEINLINE_FUNCTION Interleaved<T, packs> spare(int lane) const {
    return {spare_ + TeamType::pack(lane)};
  }

  /// A worker's rows of the matrix or of its transpose.
  struct Lines {
    // In bytes, so that an address takes one instruction.
    PerLane<Group, const char*> starts[tiers];
    int step;

    KOKKOS_FORCEINLINE_FUNCTION T operator()(int lane, int tier, int column) const {
      return *reinterpret_cast<const T*>(starts[tier][lane] + (column * step));
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Lines lines(bool transposed) const {
    Lines found;
    found.step = (transposed ? packs : step_) * static_cast<int>(sizeof(T));
    each_row([&](int lane, int tier) {
      const int i = Kokkos::min(row(lane, tier), padded_rows() - 1);
      found.starts[tier][lane] =
          reinterpret_cast<const char*>(&item(lane, 0) + (i * (transposed ? step_ : packs)));
    });
    return found;
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) const {
    SPIKELET_UNROLL
    for (int tier = 0; tier < tiers; ++tier) lanes_.each([&](int lane) { body(lane, tier); });
  }

  /// Gives each lane the merge of its system's values.
  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Values& values) const {
    TeamType::template merge_lanes<Shape::width>(lanes_, values);
  }

  /// Puts the values in their places, among zeros.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Operand<const T>& values, const Seats& seats) const {
    clear();
    lanes_.each([&](int lane) {
      const auto entries = seats[lane].entries(values);
      pipelined_for<(tiers > 1 ? 16 : 4)>(
          worker(lane), index_.matrix.entries, workers,
          [&](int i) {
            return pair_of(detail::load<Reuse::read_only>(index_.matrix.destinations + i),
                           entries[i]);
          },
          [&](const Fetched<int, T>& next) { item(lane, next.first) = next.second; });
    });
    lanes_.barrier();
  }

  /// The same in scratch memory, with all values on their way at once. A device answers loads in
  /// order, so all `places` are read before the first value.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Operand<const T>& values, const Seats& seats,
                                        const Places* places) const {
    constexpr int batch = 8 * workers;
    constexpr int most_batches = Shape::most_rows * Shape::most_rows / batch;
    const int batches = index_.matrix.entries / batch;
    PerLane<Group, Places> own[most_batches];
    SPIKELET_UNROLL
    for (int i = 0; i < most_batches; ++i) {
      if (i >= batches) continue;  // Clang does not unroll a loop that breaks here.
      own[i] = lanes_.map([&](int lane) {
        return detail::load<Reuse::read_only>(places + worker(lane) + (i * workers));
      });
    }
    clear();
    lanes_.each([&](int lane) {
      const auto entries = seats[lane].entries(values);
      T* const start = &item(lane, 0);
      pipelined_for<8>((batches * batch) + worker(lane), index_.matrix.entries, workers,
                       [&](int i) {
                         return pair_of(
                             detail::load<Reuse::read_only>(index_.matrix.destinations + i), i);
                       },
                       [&](const Fetched<int, int>& next) {
                         start_copy(start + (next.first * packs), &entries.at(0, next.second));
                       });
      const T* source = entries.starts[0] + (worker(lane) * values.stride);
      SPIKELET_UNROLL
      for (int i = 0; i < most_batches; ++i) {
        if (i == batches) break;
        SPIKELET_UNROLL
        for (int k = 0; k < 8; ++k) {
          const unsigned place = (own[i][lane].items[k / 2] >> (16 * (k % 2))) & 0xffffU;
          start_copy(start + (place * packs), source);
          source = opaque(source + (workers * values.stride));
        }
      }
    });
    finish_copies();
    lanes_.barrier();
  }

  /// Overwrites the unscaled matrix with the factors of the scaled one, panel by panel.
  KOKKOS_FORCEINLINE_FUNCTION PerLane<Group, FactorState> factor() const {
    auto states = lanes_.map([](int) { return FactorState{Status::ok, 0, 0}; });
    PerLane<Group, Row> own[tiers];
    survey(own);
    for (int first = 0; first < rows(); first += panel) {
      Value part[panel][tiers];
      const auto exists = [&](int j) { return j < column_run || first + j < padded_rows(); };
      each_of_panel([&](int lane, int j, int tier) {
        part[j][tier][lane] = at(lane, tier, exists(j) ? first + j : first) * own[tier][lane].scale;
      });
      SPIKELET_UNROLL
      for (int tier = 0; tier < tiers; ++tier) {
        const int done = first - (tier * workers);
        update(part, tier, Kokkos::min(done, +workers));
        if (done >= 0 && done < workers) eliminate(part, tier, done, rows() - first, own[tier]);
      }
      lanes_.barrier();
      each_of_panel([&](int lane, int j, int tier) {
        if (exists(j) && row(lane, tier) < rows()) at(lane, tier, first + j) = part[j][tier][lane];
      });
      lanes_.barrier();
    }
    each_row([&](int lane, int tier) {
      if (row(lane, tier) < rows()) states[lane].merge(own[tier][lane].state());
    });
    if (lanes_.any(lanes_.map([&](int lane) {
          return states[lane].status != Status::ok || states[lane].small_pivots > 0;
        }))) {
      merge(states);
    }
    return states;
  }

  /// Overwrites a vector, which is zero past the last row, with the factors' solution.
  KOKKOS_FORCEINLINE_FUNCTION void substitute(Value (&x)[tiers], bool transposed) const {
    const Lines factors = lines(transposed);
    sweep<true>(x, factors, transposed);
    sweep<false>(x, factors, !transposed);
  }

 private:
  using Row = PivotRow<RealOf<T>>;

  KOKKOS_FORCEINLINE_FUNCTION void clear() const {
    constexpr int chunk = Shape::in_scratch ? 16 / sizeof(T) : 1;
    lanes_.each([&](int lane) {
      SPIKELET_UNROLL_BY_FOUR
      for (int i = lane * chunk; i < index_.matrix_items() * packs; i += Shape::width * chunk)
        store_chunk(items_ + i, Chunk<T, chunk>{});
    });
    lanes_.barrier();
  }

  // Workers past the padding read other items, which go nowhere.
  KOKKOS_FORCEINLINE_FUNCTION T& at(int lane, int tier, int column) const {
    return (items_ + lane + (column * step_))[tier * Shape::width];
  }

  KOKKOS_FORCEINLINE_FUNCTION Value from_worker(const Value& value, int source) const {
    return lanes_.gather(value, [&](int lane) { return (source * packs) + TeamType::pack(lane); });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_of_panel(const Body& body) const {
    SPIKELET_UNROLL
    for (int j = 0; j < panel; ++j) each_row([&](int lane, int tier) { body(lane, j, tier); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void survey(PerLane<Group, Row> (&own)[tiers]) const {
    PerLane<Group, int> given_rows[tiers];
    PerLane<Group, int> deficits[tiers];
    PerLane<Group, unsigned> largest[tiers];
    each_row([&](int lane, int tier) {
      given_rows[tier][lane] = given(index_.pivot_rows, lane, tier);
      deficits[tier][lane] = index_.matrix.pivot_deficits[given_rows[tier][lane]];
      largest[tier][lane] = 0;
    });
    SPIKELET_NO_UNROLL
    for (int first = 0; first < rows(); first += column_run) {
      SPIKELET_UNROLL
      for (int j = 0; j < column_run; ++j) {
        each_row([&](int lane, int tier) {
          largest[tier][lane] =
              Kokkos::max(largest[tier][lane], size_bits(at(lane, tier, first + j)));
        });
      }
    }
    lanes_.barrier();
    each_row([&](int lane, int tier) {
      if (row(lane, tier) >= rows()) return;
      if (largest[tier][lane] == 0 && !is_empty(lane, tier)) largest[tier][lane] = 1;
      own[tier][lane] = Row(index_.matrix.source, deficits[tier][lane], largest[tier][lane],
                            magnitude(at(lane, tier, row(lane, tier))));
      row_scale(lane, given_rows[tier][lane]) = T(own[tier][lane].scale);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_empty(int lane, int tier) const {
    SPIKELET_NO_UNROLL
    for (int column = 0; column < rows(); ++column) {
      if (at(lane, tier, column) != T{}) return false;
    }
    return true;
  }

  /// Subtracts one worker's row in `tier`, from column `first` of the panel on, from those below.
  KOKKOS_FORCEINLINE_FUNCTION void subtract(Value (&part)[panel][tiers], int first, int tier,
                                            int source, const Value (&multipliers)[tiers]) const {
    SPIKELET_UNROLL
    for (int j = 0; j < panel; ++j) {
      if (j < first) continue;
      const Value upper = from_worker(part[j][tier], source);
      each_row([&](int lane, int below) {
        if (below >= tier) part[j][below][lane] -= multipliers[below][lane] * upper[lane];
      });
    }
  }

  /// Applies a tier's first `count` pivots, which earlier panels found.
  KOKKOS_FORCEINLINE_FUNCTION void update(Value (&part)[panel][tiers], int tier, int count) const {
    SPIKELET_NO_UNROLL
    for (int first = 0; first < count; first += column_run) {
      SPIKELET_UNROLL
      for (int k = 0; k < column_run; ++k) {
        const int source = first + k;
        Value multipliers[tiers];
        each_row([&](int lane, int below) {
          const bool is_below = below > tier || (below == tier && worker(lane) > source);
          multipliers[below][lane] = is_below ? at(lane, below, (tier * workers) + source) : T{};
        });
        subtract(part, 0, tier, source, multipliers);
      }
    }
  }

  /// Finds the panel's own pivots, which the workers from `first` on hold in `tier`.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(Value (&part)[panel][tiers], int tier, int first,
                                             int count, PerLane<Group, Row>& own) const {
    SPIKELET_UNROLL
    for (int j = 0; j < panel; ++j) {
      if (j > 0 && j % 2 == 0 && j >= count) break;
      const int source = first + j;
      const Value inverse = from_worker(lanes_.map([&](int lane) {
        const T pivot = part[j][tier][lane];
        own[lane].pivot_size =
            select(worker(lane) == source, magnitude(pivot), own[lane].pivot_size);
        return own[lane].invert(pivot);
      }),
                                        source);
      Value multipliers[tiers];
      each_row([&](int lane, int below) {
        if (below < tier) return;
        T& entry = part[j][below][lane];
        const bool is_below = below > tier || worker(lane) > source;
        multipliers[below][lane] = is_below ? entry * inverse[lane] : T{};
        entry = is_below                 ? multipliers[below][lane]
                : worker(lane) == source ? inverse[lane]
                                         : entry;
      });
      subtract(part, j + 1, tier, source, multipliers);
    }
  }

  /// One triangle, whose diagonal is ones unless it `divides`.
  template <bool Forward>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(Value (&x)[tiers], const Lines& factors,
                                         bool divides) const {
    SPIKELET_UNROLL
    for (int turn = 0; turn < tiers; ++turn) {
      const int tier = Forward ? turn : tiers - 1 - turn;
      const int count = Kokkos::min(+workers, padded_rows() - (tier * workers));
      const Value diagonal = lanes_.map([&](int lane) {
        return divides && row(lane, tier) < rows() ? factors(lane, tier, row(lane, tier)) : T(1);
      });
      const auto divided = [&](int lane) { return x[tier][lane] * diagonal[lane]; };
      SPIKELET_NO_UNROLL
      for (int done = 0; done < count; done += column_run) {
        const auto source = [&](int k) { return Forward ? done + k : count - 1 - done - k; };
        Value entries[column_run][tiers];
        SPIKELET_UNROLL
        for (int k = 0; k < column_run; ++k) {
          each_row([&](int lane, int other) {
            const int lead = Forward ? worker(lane) - source(0) : source(0) - worker(lane);
            const bool is_ahead = other == tier ? lead > k : Forward == (other > tier);
            entries[k][other][lane] =
                is_ahead ? factors(lane, other, (tier * workers) + source(k)) : T{};
          });
        }
        SPIKELET_UNROLL
        for (int k = 0; k < column_run; ++k) {
          const Value known = from_worker(lanes_.map(divided), source(k));
          each_row([&](int lane, int other) {
            if (Forward ? other >= tier : other <= tier)
              x[other][lane] -= entries[k][other][lane] * known[lane];
          });
        }
      }
      x[tier] = lanes_.map(divided);
    }
  }

  const TeamType& team_;
  const Group& lanes_;
  const DenseIndex& index_;
  T* items_;
  T* spare_;
  int step_;  ///< from one column to the next
};

}  // namespace spikelet::detail::lu

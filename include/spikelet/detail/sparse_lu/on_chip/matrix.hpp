// Small systems as dense matrices in scratch memory. A team is one warp; a worker holds every
// `workers`-th row of its system, one in each tier, and gets the pivots' rows by shuffle.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/load.hpp>

namespace spikelet::detail::lu {

/// Odd, so that neither a row's entries nor a column's share a bank.
KOKKOS_FORCEINLINE_FUNCTION constexpr int leading_dimension(int rows) { return rows | 1; }

/// The column-major factors, and then the row scales.
KOKKOS_FORCEINLINE_FUNCTION constexpr int on_chip_items(int rows) {
  return (leading_dimension(rows) + 1) * rows;
}

template <class T, class Shape, class TeamType>
class OnChipMatrix {
  using Group = typename TeamType::Group;
  using Real = RealOf<T>;
  using Value = PerLane<Group, T>;
  static constexpr int packs = Shape::packs;
  static constexpr int workers = Shape::workers_per_group;
  static constexpr int tiers = Shape::tiers;
  static constexpr int panel = Shape::panel;
  static_assert(Shape::groups == 1 && workers % panel == 0);

 public:
  KOKKOS_FORCEINLINE_FUNCTION OnChipMatrix(const Group& lanes, T* items, int rows)
      : lanes_(lanes), items_(items), rows_(rows), step_(leading_dimension(rows) * packs) {}

  /// Overwrites the unscaled matrix with the factors of the scaled one, panel by panel.
  template <class Systems>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const MatrixIndex& index, const int* pivot_rows,
                                          const Systems& systems) const {
    PerLane<Group, Row> own[tiers];
    SPIKELET_UNROLL
    for (int tier = 0; tier < tiers; ++tier) {
      own[tier] =
          lanes_.map([&](int lane) { return survey(index, pivot_rows, systems, lane, tier); });
    }
    for (int first = 0; first < rows_; first += panel) {
      Value part[panel][tiers];
      each_of_panel([&](int lane, int j, int tier) {
        part[j][tier][lane] =
            start(lane, tier)[Kokkos::min(first + j, rows_ - 1) * step_] * own[tier][lane].scale;
      });
      SPIKELET_UNROLL
      for (int tier = 0; tier < tiers; ++tier) {
        const int done = first - (tier * workers);
        update(part, tier, Kokkos::min(done, +workers));
        if (done >= 0 && done < workers) eliminate(part, tier, done, rows_ - first, own[tier]);
      }
      lanes_.barrier();
      each_of_panel([&](int lane, int j, int tier) {
        if (first + j < rows_ && row(lane, tier) < rows_) {
          start(lane, tier)[(first + j) * step_] = part[j][tier][lane];
        }
      });
      lanes_.barrier();
    }
    each_row([&](int lane, int tier) {
      const Row& mine = own[tier][lane];
      if (row(lane, tier) < rows_ && mine.pivot_size <= mine.limits.replacement) {
        systems.count_small_pivot(TeamType::pack(lane), 0, mine.pivot_size <= mine.limits.least);
      }
    });
  }

  /// Overwrites a vector in scratch memory with the factors' solution.
  KOKKOS_FORCEINLINE_FUNCTION void substitute(T* work, bool transposed) const {
    const int row_step = transposed ? step_ : packs;
    Value x[tiers];
    Value diagonal[tiers];
    PerLane<Group, const T*> starts[tiers];
    each_row([&](int lane, int tier) {
      const int i = held_row(lane, tier);
      x[tier][lane] = work[(i * packs) + TeamType::pack(lane)];
      diagonal[tier][lane] = start(lane, tier)[i * step_];
      starts[tier][lane] = items_ + (i * row_step) + TeamType::pack(lane);
    });
    sweep<true>(x, diagonal, starts, transposed ? packs : step_, transposed);
    sweep<false>(x, diagonal, starts, transposed ? packs : step_, !transposed);
    lanes_.barrier();
    each_row([&](int lane, int tier) {
      const int i = row(lane, tier);
      if (i < rows_) work[(i * packs) + TeamType::pack(lane)] = x[tier][lane];
    });
  }

 private:
  struct Row {
    Real scale;
    PivotLimits<Real> limits;
    Real pivot_size;
  };

  KOKKOS_FORCEINLINE_FUNCTION static int worker(int lane) { return lane / packs; }
  KOKKOS_FORCEINLINE_FUNCTION static int row(int lane, int tier) {
    return (tier * workers) + worker(lane);
  }
  // Workers past the last row repeat it, and store nothing.
  KOKKOS_FORCEINLINE_FUNCTION int held_row(int lane, int tier) const {
    return Kokkos::min(row(lane, tier), rows_ - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* start(int lane, int tier) const {
    return items_ + (held_row(lane, tier) * packs) + TeamType::pack(lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION Value from_worker(const Value& value, int source) const {
    return lanes_.gather(value, [&](int lane) { return (source * packs) + TeamType::pack(lane); });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) const {
    SPIKELET_UNROLL
    for (int tier = 0; tier < tiers; ++tier) lanes_.each([&](int lane) { body(lane, tier); });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_of_panel(const Body& body) const {
    SPIKELET_UNROLL
    for (int j = 0; j < panel; ++j) each_row([&](int lane, int tier) { body(lane, j, tier); });
  }

  template <class Systems>
  KOKKOS_FORCEINLINE_FUNCTION Row survey(const MatrixIndex& index, const int* pivot_rows,
                                         const Systems& systems, int lane, int tier) const {
    const int position = held_row(lane, tier);
    const int given_row = pivot_rows[position];
    const int deficit = index.pivot_deficits[given_row];
    const T* const entries = start(lane, tier);
    const Real zero = unfoldable(Real(0));
    RowSurvey<Real> found{};
    for (int column = 0; column < rows_; ++column) {
      const Real size = magnitude(entries[column * step_]);
      found.merge({size, size * zero});
    }
    const Real scale = row_scale_for(found.largest);
    if (row(lane, tier) < rows_) {
      items_[(rows_ * step_) + (given_row * packs) + TeamType::pack(lane)] = T(scale);
      flag_bad_row(systems, TeamType::pack(lane), found);
    }
    return {scale,
            pivot_limits(index.source, deficit, magnitude(entries[position * step_]) * scale), 0};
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
    for (int first = 0; first < count; first += 2) {
      SPIKELET_UNROLL
      for (int source = first; source < first + 2; ++source) {
        Value multipliers[tiers];
        each_row([&](int lane, int below) {
          const bool is_below = below > tier || (below == tier && worker(lane) > source);
          multipliers[below][lane] =
              is_below ? start(lane, below)[((tier * workers) + source) * step_] : T{};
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
      if (j >= count) break;
      const int source = first + j;
      const Value inverse = from_worker(lanes_.map([&](int lane) {
        const T pivot = part[j][tier][lane];
        Row& mine = own[lane];
        const Real size = magnitude(pivot);
        if (worker(lane) == source) mine.pivot_size = size;
        return pivot_reciprocal(size <= mine.limits.least ? T(mine.limits.replacement) : pivot);
      }),
                                        source);
      Value multipliers[tiers];
      each_row([&](int lane, int below) {
        if (below < tier) return;
        T& item = part[j][below][lane];
        const bool is_below = below > tier || worker(lane) > source;
        multipliers[below][lane] = is_below ? item * inverse[lane] : T{};
        item = is_below ? multipliers[below][lane] : worker(lane) == source ? inverse[lane] : item;
      });
      subtract(part, j + 1, tier, source, multipliers);
    }
  }

  /// One triangle, whose diagonal is ones unless it `divides`.
  template <bool Forward>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(Value (&x)[tiers], const Value (&diagonal)[tiers],
                                         const PerLane<Group, const T*> (&starts)[tiers],
                                         int column_step, bool divides) const {
    SPIKELET_UNROLL
    for (int turn = 0; turn < tiers; ++turn) {
      const int tier = Forward ? turn : tiers - 1 - turn;
      const int count = Kokkos::min(+workers, rows_ - (tier * workers));
      const Value factor =
          lanes_.map([&](int lane) { return divides ? diagonal[tier][lane] : T(1); });
      const auto divided = [&](int lane) { return x[tier][lane] * factor[lane]; };
      for (int i = 0; i < count; ++i) {
        const int source = Forward ? i : count - 1 - i;
        const int offset = ((tier * workers) + source) * column_step;
        Value items[tiers];
        each_row([&](int lane, int other) {
          const int ahead = other == tier ? worker(lane) - source : other - tier;
          items[other][lane] =
              (Forward ? ahead > 0 : ahead < 0) ? starts[other][lane][offset] : T{};
        });
        const Value known = from_worker(lanes_.map(divided), source);
        each_row([&](int lane, int other) {
          if (Forward ? other >= tier : other <= tier) {
            x[other][lane] -= items[other][lane] * known[lane];
          }
        });
      }
      x[tier] = lanes_.map(divided);
    }
  }

  const Group& lanes_;
  T* items_;
  int rows_;
  int step_;  ///< from one column to the next
};

}  // namespace spikelet::detail::lu

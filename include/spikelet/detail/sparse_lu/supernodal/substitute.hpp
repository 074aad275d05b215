// The supernodal engine's forward and backward substitution, by one team, level by level.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>

namespace spikelet::detail::lu {

/// `V` is `T` or, for a team of one thread, a pack of right-hand sides.
template <class T, class V, class TeamType>
class SupernodalSubstitution {
  using Group = typename TeamType::Group;
  static_assert(Group::width == 1 || Group::width >= widest_supernode);

 public:
  /// The forward sweep's terms add up in `sums`. That may be `work`, but then each term is rounded
  /// to the size of the right-hand side, which suits only a correction.
  KOKKOS_FORCEINLINE_FUNCTION SupernodalSubstitution(const TeamType& team, const PlanIndex& plan,
                                                     T* factors, V* work, V* sums, bool transposed)
      : team_(team),
        plan_(plan),
        factors_(factors),
        work_(work),
        sums_(sums),
        transposed_(transposed) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    if (sums_ != work_) {
      team_.for_each(0, plan_.matrix.rows, [&](int, int row) { sums_[row] = V{}; });
      team_.barrier();
    }
    for (int level = 0; level < plan_.levels; ++level) {
      each_part(level, false, [&](const Group& lanes, int supernode, int, int) {
        divide(lanes, supernode, true);
      });
      push(level);
    }
    for (int level = plan_.levels - 1; level >= 0; --level) {
      each_part(level, true, [&](const Group& lanes, int supernode, int part, int parts) {
        pull(lanes, plan_.panel(factors_, supernode, !transposed_), part, parts);
      });
      each_part(level, false, [&](const Group& lanes, int supernode, int, int) {
        divide(lanes, supernode, false);
      });
    }
  }

 private:
  static constexpr int together = 4;  ///< the rows or columns of a panel that go at once

  // With `split`, several groups share each supernode of a narrow level.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_part(int level, bool split, const Body& body) const {
    const int first = plan_.level_offsets[level];
    const int count = plan_.level_offsets[level + 1] - first;
    const int parts = split ? Kokkos::max(1, team_.groups() / count) : 1;
    team_.each_group([&](const Group& lanes) {
      for (int i = lanes.rank(); i < count * parts; i += team_.groups()) {
        body(lanes, first + (i / parts), i % parts, parts);
      }
    });
    team_.barrier();
  }

  /// A diagonal block's triangle, seen as a lower one, and its part of the work vector.
  struct Triangle {
    MatrixRef<T, int> items;
    MatrixRef<V, int> x;
    int size;
    bool unit_diagonal;
  };

  KOKKOS_FORCEINLINE_FUNCTION void divide(const Group& lanes, int supernode, bool forward) const {
    const Panel<T> below = plan_.panel(factors_, supernode, false);
    const int size = below.columns;
    const MatrixRef<T, int> stored{&below.items(-size, 0), 1, below.items.column_stride};
    const MatrixRef<T, int> items = transposed_ ? stored.transposed() : stored;
    const int corner = forward ? 0 : size - 1;
    const int sign = forward ? 1 : -1;
    const Triangle triangle{
        {&items(corner, corner), sign * items.row_stride, sign * items.column_stride},
        {work_ + below.first_pivot + corner, sign, 0},
        size,
        forward != transposed_};
    const auto given = [&](int row) {
      const bool has_sum = forward && sums_ != work_;
      return triangle.x(row, 0) + (has_sum ? sums_[below.first_pivot + row] : V{});
    };
    if constexpr (Group::width == 1) {
      divide_in_turn(triangle, given);
    } else {
      divide_in_lanes(lanes, triangle,
                      lanes.map([&](int lane) { return lane < size ? given(lane) : T{}; }));
    }
  }

  /// Runs `body(first, count)` over the rows or columns up to `end`, with a constant `count`. A
  /// lone thread takes several at once, so that their sums hide each other's latency.
  template <int Count = together, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void in_runs(int first, int end, const Body& body) {
    for (; first + Count <= end; first += Count) body(first, std::integral_constant<int, Count>());
    if constexpr (Count > 1) in_runs<Count / 2>(first, end, body);
  }

  template <class Given>
  KOKKOS_FORCEINLINE_FUNCTION static void divide_in_turn(const Triangle& triangle,
                                                         const Given& given) {
    in_runs(0, triangle.size, [&](int first, auto run) {
      constexpr int count = decltype(run)::value;
      V x[count];
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < count; ++i) x[i] = given(first + i);
      for (int j = 0; j < first; ++j) {
        const V known = triangle.x(j, 0);
        SPIKELET_UNROLL_ALWAYS
        for (int i = 0; i < count; ++i) x[i] -= triangle.items(first + i, j) * known;
      }
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < count; ++i) {
        SPIKELET_UNROLL_ALWAYS
        for (int j = 0; j < i; ++j) x[i] -= triangle.items(first + i, first + j) * x[j];
        if (!triangle.unit_diagonal) x[i] *= triangle.items(first + i, first + i);
        triangle.x(first + i, 0) = x[i];
      }
    });
  }

  // A lane holds a row. Columns are read in runs, so that their loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION static void divide_in_lanes(const Group& lanes,
                                                          const Triangle& triangle,
                                                          PerLane<Group, T> x) {
    constexpr int run = TeamType::depth;
    for (int first = 0; first < triangle.size; first += run) {
      PerLane<Group, T> items[run];
      SPIKELET_UNROLL
      for (int j = 0; j < run; ++j) {
        items[j] = lanes.map([&](int lane) {
          return lane >= first + j && lane < triangle.size ? triangle.items(lane, first + j) : T{};
        });
      }
      SPIKELET_UNROLL
      for (int j = 0; j < run; ++j) {
        lanes.each([&](int lane) {
          if (lane == first + j && !triangle.unit_diagonal) x[lane] *= items[j][lane];
        });
        const T known = lanes.broadcast(x, first + j);
        lanes.each([&](int lane) {
          if (lane > first + j) x[lane] -= items[j][lane] * known;
        });
      }
    }
    lanes.each([&](int lane) {
      if (lane < triangle.size) triangle.x(lane, 0) = x[lane];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void push_rows(const Panel<T>& panel, int begin, int end,
                                             int step) const {
    const int* const pivots = plan_.side(transposed_).positions;
    for (int i = begin; i < end; i += step) {
      V& target = sums_[pivots[panel.first_index + i]];
      V rest = target;
      pipelined_for<TeamType::depth>(
          0, panel.columns, 1,
          [&](int j) { return panel.items(i, j) * work_[panel.first_pivot + j]; },
          [&](const V& term) { rest -= term; });
      target = rest;
    }
  }

  // Subtracts a level's panels, times their part of the work vector, from their ancestors' parts.
  KOKKOS_FORCEINLINE_FUNCTION void push(int level) const {
    if constexpr (Group::width == 1) {
      each_part(level, false, [&](const Group&, int supernode, int, int) {
        push_in_turn(plan_.panel(factors_, supernode, transposed_));
      });
    } else {
      team_.each_group([&](const Group& lanes) { push_blocks(lanes, level); });
      team_.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void push_in_turn(const Panel<T>& panel) const {
    const int* const pivots = plan_.side(transposed_).positions + panel.first_index;
    in_runs(0, panel.rows, [&](int first, auto run) {
      constexpr int count = decltype(run)::value;
      V rests[count];
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < count; ++i) rests[i] = sums_[pivots[first + i]];
      for (int j = 0; j < panel.columns; ++j) {
        const V known = work_[panel.first_pivot + j];
        SPIKELET_UNROLL_ALWAYS
        for (int i = 0; i < count; ++i) rests[i] -= panel.items(first + i, j) * known;
      }
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < count; ++i) sums_[pivots[first + i]] = rests[i];
    });
  }

  // A few lanes take all the blocks of one ancestor, in turn; the more blocks, the fewer lanes.
  KOKKOS_FORCEINLINE_FUNCTION void push_blocks(const Group& lanes, int level) const {
    const SideLists<const int*>& side = plan_.side(transposed_);
    const int first_supernode = plan_.level_offsets[level];
    const int begin = side.level_blocks[level];
    const int end = side.level_blocks[level + 1];
    int at_once = 1;
    while (at_once < Group::width / 4 && at_once * team_.groups() < end - begin) at_once *= 2;
    const int span = Group::width / at_once;
    for (int first = begin + (lanes.rank() * at_once); first < end;
         first += team_.groups() * at_once) {
      auto blocks = lanes.map([&](int lane) { return first + (lane / span); });
      auto busy =
          lanes.map([&](int lane) { return blocks[lane] < end && side.opens[blocks[lane]] != 0; });
      while (lanes.any(busy)) {
        lanes.each([&](int lane) {
          if (!busy[lane]) return;
          const int block = blocks[lane]++;
          const int top = side.begins[block];
          busy[lane] = side.opens[block + 1] == 0;
          push_rows(plan_.panel(factors_, first_supernode + side.sources[block], transposed_),
                    top + (lane & (span - 1)), top + side.lengths[block], span);
        });
        lanes.barrier();
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void pull(const Group& lanes, const Panel<T>& panel, int part,
                                        int parts) const {
    const int* const pivots = plan_.side(!transposed_).positions;
    const auto known = [&](int i) { return work_[pivots[panel.first_index + i]]; };
    if constexpr (Group::width == 1) {
      pull_in_turn(panel, known);
    } else if (panel.rows > 0) {
      pull_in_lanes(lanes, panel, part, parts, known);
    }
  }

  template <class Known>
  KOKKOS_FORCEINLINE_FUNCTION void pull_in_turn(const Panel<T>& panel, const Known& known) const {
    in_runs(0, panel.columns, [&](int first, auto run) {
      constexpr int count = decltype(run)::value;
      V sums[count] = {};
      for (int i = 0; i < panel.rows; ++i) {
        const V x = known(i);
        SPIKELET_UNROLL_ALWAYS
        for (int j = 0; j < count; ++j) sums[j] += panel.items(i, first + j) * x;
      }
      SPIKELET_UNROLL_ALWAYS
      for (int j = 0; j < count; ++j) work_[panel.first_pivot + first + j] -= sums[j];
    });
  }

  // A few columns at a time, each summed by a few lanes.
  template <class Known>
  KOKKOS_FORCEINLINE_FUNCTION void pull_in_lanes(const Group& lanes, const Panel<T>& panel,
                                                 int part, int parts, const Known& known) const {
    for (int first = part * together; first < panel.columns; first += parts * together) {
      auto sums = lanes.map([&](int lane) {
        const int j = Kokkos::min(first + (lane % together), panel.columns - 1);
        T sum{};
        pipelined_for<TeamType::depth>(
            lane / together, panel.rows, Group::width / together,
            [&](int i) { return panel.items(i, j) * known(i); },
            [&](const T& term) { sum += term; });
        return sum;
      });
      SPIKELET_UNROLL
      for (int bit = together; bit < Group::width; bit *= 2) {
        const auto others = lanes.exchange(sums, bit);
        lanes.each([&](int lane) { sums[lane] += others[lane]; });
      }
      lanes.each([&](int lane) {
        if (lane < together && first + lane < panel.columns) {
          work_[panel.first_pivot + first + lane] -= sums[lane];
        }
      });
    }
  }

  const TeamType& team_;
  const PlanIndex& plan_;
  T* factors_;
  V* work_;
  V* sums_;
  bool transposed_;
};

}  // namespace spikelet::detail::lu

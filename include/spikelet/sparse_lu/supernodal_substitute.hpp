// The supernodal engine's forward and backward substitution, by one team, level by level.
#pragma once

#include <spikelet/dense/static_lu.hpp>
#include <spikelet/sparse_lu/forest.hpp>

namespace spikelet::detail::lu {

template <class T, class CrewType>
class SupernodalSubstitution {
  using Group = typename CrewType::Group;
  static_assert(Group::width == 1 || Group::width >= widest_supernode);

 public:
  /// `sums` is where each panel leaves its product, for the rows that it reaches to collect.
  KOKKOS_FORCEINLINE_FUNCTION SupernodalSubstitution(const CrewType& crew, const PlanIndex& plan,
                                                     T* factors, T* work, T* sums, bool transposed)
      : crew_(crew),
        plan_(plan),
        factors_(factors),
        work_(work),
        sums_(sums),
        transposed_(transposed) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()() const {
    for (int level = 0; level < plan_.levels; ++level) {
      each_part(level, false, [&](const Group& lanes, const Supernode& node, int, int) {
        divide(lanes, node, true);
      });
      each_part(level, true, [&](const Group& lanes, const Supernode& node, int part, int parts) {
        push(lanes, panel(node, transposed_), part, parts);
      });
    }
    for (int level = plan_.levels - 1; level >= 0; --level) {
      each_part(level, true, [&](const Group& lanes, const Supernode& node, int part, int parts) {
        pull(lanes, panel(node, !transposed_), part, parts);
      });
      each_part(level, false, [&](const Group& lanes, const Supernode& node, int, int) {
        divide(lanes, node, false);
      });
    }
  }

 private:
  /// An L panel, or a U panel transposed: its rows are ancestors' pivots, its columns its own.
  struct Panel {
    dense::Block<T> items;
    int rows;
    int columns;
    int first_pivot;
    int first_index;
  };

  KOKKOS_FORCEINLINE_FUNCTION Panel panel(const Supernode& node, bool upper) const {
    T* const start = factors_ + node.offset;
    const int l_rows = node.size + node.lower.count;
    if (upper) {
      return {{start + (node.size * l_rows), node.height, 1},
              node.upper.count,
              node.height,
              node.first + node.size - node.height,
              node.upper.first_index};
    }
    return {{start + node.size, 1, l_rows},
            node.lower.count,
            node.size,
            node.first,
            node.lower.first_index};
  }

  // With `split`, several groups share each supernode of a narrow level.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_part(int level, bool split, const Body& body) const {
    const int first = plan_.level_offsets[level];
    const int count = plan_.level_offsets[level + 1] - first;
    const int parts = split ? Kokkos::max(1, crew_.groups() / count) : 1;
    crew_.each_group([&](const Group& lanes) {
      for (int i = lanes.rank(); i < count * parts; i += crew_.groups()) {
        const Supernode node = plan_.supernodes[first + (i / parts)];
        body(lanes, node, i % parts, parts);
      }
    });
    crew_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION T collected(int pivot) const {
    const SideLists& side = transposed_ ? plan_.upper : plan_.lower;
    T total{};
    walk<CrewType::depth>(
        side.occurrence_offsets[pivot], side.occurrence_offsets[pivot + 1], 1,
        [&](int i) { return sums_[side.occurrences[i]]; }, [&](const T& sum) { total += sum; });
    return total;
  }

  /// A diagonal block's triangle, seen as a lower one, and its part of the work vector.
  struct Triangle {
    dense::Block<T> items;
    dense::Block<T> x;
    int size;
    bool unit_diagonal;
  };

  KOKKOS_FORCEINLINE_FUNCTION void divide(const Group& lanes, const Supernode& node,
                                          bool forward) const {
    const dense::Block<T> stored{factors_ + node.offset, 1, node.size + node.lower.count};
    const dense::Block<T> items = transposed_ ? stored.transposed() : stored;
    const int corner = forward ? 0 : node.size - 1;
    const int sign = forward ? 1 : -1;
    const Triangle triangle{
        {&items(corner, corner), sign * items.row_stride, sign * items.column_stride},
        {work_ + node.first + corner, sign, 0},
        node.size,
        forward != transposed_};
    const auto given = [&](int row) {
      return forward ? triangle.x(row, 0) - collected(node.first + row) : triangle.x(row, 0);
    };
    if constexpr (Group::width == 1) {
      for (int row = 0; row < triangle.size; ++row) {
        T x = given(row);
        for (int j = 0; j < row; ++j) x -= triangle.items(row, j) * triangle.x(j, 0);
        triangle.x(row, 0) = triangle.unit_diagonal ? x : x * triangle.items(row, row);
      }
    } else {
      divide_in_lanes(lanes, triangle,
                      lanes.map([&](int lane) { return lane < node.size ? given(lane) : T{}; }));
    }
  }

  // A lane holds a row. Columns are read in runs, so that their loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION static void divide_in_lanes(const Group& lanes,
                                                          const Triangle& triangle,
                                                          PerLane<Group, T> x) {
    constexpr int run = CrewType::depth;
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

  KOKKOS_FORCEINLINE_FUNCTION void push(const Group& lanes, const Panel& panel, int part,
                                        int parts) const {
    lanes.each([&](int lane) {
      for (int i = (part * Group::width) + lane; i < panel.rows; i += parts * Group::width) {
        T sum{};
        walk<CrewType::depth>(
            0, panel.columns, 1,
            [&](int j) { return panel.items(i, j) * work_[panel.first_pivot + j]; },
            [&](const T& term) { sum += term; });
        sums_[panel.first_index + i] = sum;
      }
    });
  }

  // A few columns at a time, each summed by a few lanes.
  KOKKOS_FORCEINLINE_FUNCTION void pull(const Group& lanes, const Panel& panel, int part,
                                        int parts) const {
    constexpr int together = Group::width == 1 ? 1 : 4;
    if (panel.rows == 0) return;
    const int* pivots = (transposed_ ? plan_.lower : plan_.upper).positions + panel.first_index;
    for (int first = part * together; first < panel.columns; first += parts * together) {
      auto sums = lanes.map([&](int lane) {
        const int j = Kokkos::min(first + (lane % together), panel.columns - 1);
        T sum{};
        walk<CrewType::depth>(
            lane / together, panel.rows, Group::width / together,
            [&](int i) { return panel.items(i, j) * work_[pivots[i]]; },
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

  const CrewType& crew_;
  const PlanIndex& plan_;
  T* factors_;
  T* work_;
  T* sums_;
  bool transposed_;
};

}  // namespace spikelet::detail::lu

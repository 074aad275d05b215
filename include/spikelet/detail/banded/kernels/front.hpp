// Gaussian elimination with row pivoting on the rows that reach the current column. Rows never
// change places: a pivot row leaves its seat, and a row of the next step takes it.
#pragma once

#include <spikelet/detail/banded/kernels/findings.hpp>
#include <spikelet/detail/banded/size_class.hpp>

#include <type_traits>

namespace spikelet::detail::banded {

/// A small whole number for each system of `V`.
template <class V>
using NumberOf = std::conditional_t<pack_size<V> == 1, int, V>;

template <class Class, class V>
KOKKOS_FORCEINLINE_FUNCTION void read_row(const Staircase& stairs, const V* from, V* to) {
  if constexpr (Class::chunk == 1) {
    SPIKELET_UNROLL
    for (int j = 0; j < Class::words(stairs); ++j) to[j] = from[j];
  } else {
    SPIKELET_UNROLL
    for (int j = 0; j < Class::most_words; j += Class::chunk) {
      const auto chunk = load_chunk<Class::chunk>(from + j);
      SPIKELET_UNROLL
      for (int i = 0; i < Class::chunk; ++i) to[j + i] = chunk.items[i];
    }
  }
}

/// Writes `word(j)` to each word of a tile's row.
template <class Class, class V, class Word>
KOKKOS_FORCEINLINE_FUNCTION void write_row(const Staircase& stairs, V* to, const Word& word) {
  if constexpr (Class::chunk == 1) {
    SPIKELET_UNROLL
    for (int j = 0; j < Class::words(stairs); ++j) to[j] = word(j);
  } else {
    SPIKELET_UNROLL
    for (int j = 0; j < Class::most_words; j += Class::chunk) {
      Chunk<V, Class::chunk> chunk;
      SPIKELET_UNROLL
      for (int i = 0; i < Class::chunk; ++i) chunk.items[i] = word(j + i);
      store_chunk(to + j, chunk);
    }
  }
}

/// Seat s of lane l has the number s * width + l. A vacant seat holds zeros.
template <class Class, class Group>
class Front {
  using V = typename Class::Value;
  using Real = RealOf<V>;
  using Number = NumberOf<V>;
  static constexpr int width = Class::width;

 public:
  /// What `eliminate` shows each lane.
  struct Pivot {
    Number seat;
    V inverse;
    const V* row;          ///< from the pivot on
    const V* multipliers;  ///< of the lane's seats; 1 for the pivot's
  };

  /// The first steps carry rows that set unknowns before the first to zero. They sit so that row i
  /// of the matrix gets seat i.
  KOKKOS_FORCEINLINE_FUNCTION void start(const Group& lanes, const Staircase& stairs) {
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int s = 0; s < Class::seats(stairs); ++s) {
        const int seat = (s * width) + lane;
        const int unknown = seat < stairs.front_rows() ? seat - stairs.step : -1;
        seats_[lane].awaited[s] = Number(seat < stairs.step ? seat : -1);
        SPIKELET_UNROLL
        for (int j = 0; j < Class::words(stairs); ++j) {
          seats_[lane].rows[s][j] = V(j == unknown ? 1 : 0);
        }
      }
    });
  }

  /// Seats the rows of a step.
  KOKKOS_FORCEINLINE_FUNCTION void enter(const Group& lanes, const Staircase& stairs,
                                         const V* rows) {
    const int words = Class::words(stairs);
    lanes.each([&](int lane) {
      Seats& own = seats_[lane];
      SPIKELET_UNROLL
      for (int s = 0; s < Class::seats(stairs); ++s) {
        if constexpr (pack_size<V> == 1) {
          if (own.awaited[s] >= 0) {
            read_row<Class>(stairs, rows + (own.awaited[s] * words), own.rows[s]);
          }
        } else {
          for (int r = 0; r < stairs.step; ++r) {
            const MaskOf<V> takes = own.awaited[s] == Number(r);
            if (is_skipped(takes)) continue;
            for (int j = 0; j < words; ++j) {
              own.rows[s][j] = select(takes, rows[(r * words) + j], own.rows[s][j]);
            }
          }
        }
        own.awaited[s] = Number(-1);
      }
    });
    lanes.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void double_rows(const Group& lanes, const Staircase& stairs) {
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int s = 0; s < Class::seats(stairs); ++s) {
        SPIKELET_UNROLL
        for (int j = 0; j < Class::words(stairs); ++j) seats_[lane].rows[s][j] *= Real(2);
      }
    });
  }

  /// Eliminates the step's `r`-th column, and moves the others up by one. The lanes share the pivot
  /// row through `line`. Calls `use(lane, pivot)`.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(const Group& lanes, const Staircase& stairs, int r,
                                             [[maybe_unused]] V* line, const Use& use) {
    const Number seat = find_pivot(lanes, stairs);
    if constexpr (width > 1) {
      lanes.each([&](int lane) {
        SPIKELET_UNROLL
        for (int s = 0; s < Class::most_seats; ++s) {
          if (seat != (s * width) + lane) continue;
          write_row<Class>(stairs, line, [&](int j) { return seats_[lane].rows[s][j]; });
        }
      });
      lanes.barrier();
    }
    lanes.each([&](int lane) {
      Seats& own = seats_[lane];
      V row[Class::most_words];
      if constexpr (width > 1) {
        read_row<Class>(stairs, line, row);
      } else {
        pick_row(own, stairs, seat, row);
      }
      const V inverse = invert(row[0]);
      const int side = Class::words(stairs) - 1;
      const int columns = Class::is_fixed ? side : side - r;
      V multipliers[Class::most_seats];
      SPIKELET_UNROLL
      for (int s = 0; s < Class::seats(stairs); ++s) {
        V* entries = own.rows[s];
        const MaskOf<V> leaves = seat == Number((s * width) + lane);
        const V multiplier = multipliers[s] = select(leaves, V(1), entries[0] * inverse);
        if (is_skipped(own.awaited[s] < Number(0))) continue;
        own.awaited[s] = select(leaves, Number(r), own.awaited[s]);
        SPIKELET_UNROLL
        for (int j = 1; j < columns; ++j) entries[j - 1] = entries[j] - (multiplier * row[j]);
        entries[columns - 1] = V(0);
        entries[side] -= multiplier * row[side];
      }
      use(lane, Pivot{seat, inverse, width > 1 ? line : row, multipliers});
    });
  }

 private:
  struct Seats {
    V rows[Class::most_seats][Class::most_words];
    Number
        awaited[Class::most_seats];  ///< the row of the next step that a vacant seat takes, or -1
  };

  /// A branch pays only for long rows that are not in registers.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_skipped(MaskOf<V> wanted) {
    return !Class::is_fixed && !any_of(wanted);
  }

  KOKKOS_FORCEINLINE_FUNCTION static V invert(const V& pivot) {
    if constexpr (is_complex<V>) {
      return reciprocal(pivot);
    } else {
      return unguarded_reciprocal(pivot);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Number find_pivot(const Group& lanes, const Staircase& stairs) const {
    if constexpr (pack_size<V> == 1) {
      return seat_in_key(lanes.max(lanes.map([&](int lane) {
        unsigned key = 0;
        SPIKELET_UNROLL
        for (int s = 0; s < Class::seats(stairs); ++s) {
          key = larger(key, pivot_key(seats_[lane].rows[s][0], (s * width) + lane));
        }
        return key;
      })));
    } else {
      Real largest = magnitude(seats_[0].rows[0][0]);
      Number seat(0);
      for (int s = 1; s < Class::seats(stairs); ++s) {
        const Real size = magnitude(seats_[0].rows[s][0]);
        seat = select(largest < size, Number(s), seat);
        largest = larger(largest, size);
      }
      return seat;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void pick_row(const Seats& own, const Staircase& stairs,
                                                   const Number& seat, V* row) {
    row[0] = own.rows[0][0];
    SPIKELET_UNROLL
    for (int j = 1; j < Class::words(stairs); ++j) row[j] = own.rows[0][j];
    SPIKELET_UNROLL
    for (int s = 1; s < Class::seats(stairs); ++s) {
      const MaskOf<V> is_pivot = seat == Number(s);
      if (is_skipped(is_pivot)) continue;
      SPIKELET_UNROLL
      for (int j = 0; j < Class::words(stairs); ++j) {
        row[j] = select(is_pivot, own.rows[s][j], row[j]);
      }
    }
  }

  PerLane<Group, Seats> seats_;
};

}  // namespace spikelet::detail::banded

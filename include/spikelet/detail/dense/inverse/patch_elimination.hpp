// The unguarded Gauss-Jordan inversion of `GaussJordan`, scheduled for matrices of many rows.
//
// A lane holds a patch: every 8th row of some evenly spaced columns. So a step shuffles in only a
// few entries of the pivot's row and column, for a whole patch of multiply-adds.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/dense/inverse/gauss_jordan.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>
#include <spikelet/detail/lanes/arch/math.hpp>

namespace spikelet::detail::inverse {

/// A team's scratch memory. Its matrices pass through the tile some columns at a time.
template <class T, class Shape>
struct PatchMemory {
  struct OfGroup {
    Peak<T> matrix_peak, inverse_peak;
  };
  struct OfMatrix {
    T pivot_columns[2][Shape::parts > 1 ? Shape::size : 1];  ///< in turn: one barrier a step
    T scales[Shape::size];        ///< of each step: the reciprocal of its pivot
    int steps[Shape::size];       ///< at which each row was the pivot: its row in the inverse
    int pivot_rows[Shape::size];  ///< of each step: the column of the inverse that it made
  };

  static constexpr int column_pitch = Shape::size + 5;
  static constexpr int spare_bytes =
      static_cast<int>(device_scratch_bytes - (Shape::groups * sizeof(OfGroup)) -
                       (Shape::matrices * sizeof(OfMatrix)));
  static constexpr int most_columns =
      (spare_bytes / Shape::matrices / static_cast<int>(sizeof(T)) - 32) / column_pitch;
  static constexpr int tile_columns = divide_up(Shape::size, divide_up(Shape::size, most_columns));
  /// Threads that copy the same rows of all the matrices meet in no bank.
  static constexpr int matrix_pitch =
      (tile_columns * column_pitch) +
      (((32 / Shape::matrices) - (tile_columns * column_pitch)) & 31);

  OfGroup groups[Shape::groups];
  OfMatrix matrices[Shape::matrices];
  T tile[Shape::matrices * matrix_pitch];
};

/// All of a team's matrices have one size, over `Shape::size - 8`. As in `GaussJordan`, rows never
/// move, pivot rows are scaled at the end, and a patch's columns rotate so that the pivot column is
/// always its first.
template <class T, class Shape, class Team>
class PatchElimination {
  using Group = typename Team::Group;
  using Memory = PatchMemory<T, Shape>;
  static constexpr int rows = Shape::patch_rows;
  static constexpr int columns = Shape::patch_columns;
  static constexpr int spacing = Shape::column_spacing;
  static_assert(Group::may_branch);

 public:
  KOKKOS_FORCEINLINE_FUNCTION PatchElimination(const Team& team, Memory& memory, int size)
      : team_(team), memory_(memory), size_(size) {}

  /// `fill(column, columns)` puts those columns of the first `count` matrices in the tile.
  template <class Fill>
  KOKKOS_FORCEINLINE_FUNCTION void load(int count, const Fill& fill) {
    each_lane(
        [&](const Holder&, Own& own) { each_entry([&](int i, int j) { own.patch[i][j] = T{}; }); });
    each_pass([&](int first, int width) {
      fill(first, width);
      team_.barrier();
      each_lane([&](const Holder& holder, Own& own) {
        const T* tile = tile_of(holder) + holder.row(0) + ((holder.column(0) - first) * pitch);
        SPIKELET_UNROLL
        for (int j = 0; j < columns; ++j) {
          if (holder.matrix >= count || !is_below(holder.column(j) - first, width)) continue;
          SPIKELET_UNROLL
          for (int i = 0; i < rows; ++i) {
            if (is_row(holder, i))
              own.patch[i][j] = tile[(i * Shape::row_lanes) + (j * spacing * pitch)];
          }
        }
      });
      team_.barrier();
    });
  }

  /// Gives a bit for each matrix, set if it is a suspect, whose inverse may not be used.
  KOKKOS_FORCEINLINE_FUNCTION unsigned try_to_invert() {
    find_peaks([](auto& group) -> auto& { return group.matrix_peak; });
    each_lane([&](const Holder& holder, Own& own) {
      SPIKELET_UNROLL
      for (int i = 0; i < rows; ++i) own.open[i] = is_row(holder, i) ? ~holder.row(i) : 0U;
    });
    find_pivot(0);
    SPIKELET_NO_UNROLL
    for (int step = 0; step < size_; ++step) {
      SPIKELET_NO_UNROLL
      for (const int end = Kokkos::min(step + spacing - 1, size_); step < end; ++step) {
        eliminate<false>(step);
      }
      if (step < size_) eliminate<true>(step);
    }
    scale_rows();
    find_peaks([](auto& group) -> auto& { return group.inverse_peak; });
    team_.barrier();

    unsigned suspects = 0;
    SPIKELET_NO_UNROLL
    for (int matrix = 0; matrix < Shape::matrices; ++matrix) {
      Peak<T> given, found;
      for (int part = 0; part < Shape::parts; ++part) {
        const auto& group = memory_.groups[(matrix * Shape::parts) + part];
        given.bits = Kokkos::max(given.bits, group.matrix_peak.bits);
        found.bits = Kokkos::max(found.bits, group.inverse_peak.bits);
      }
      if (!given.finite() || may_be_noise(given, found, size_)) suspects |= 1U << matrix;
    }
    return suspects;
  }

  /// `drain(column, columns)` takes those columns of the inverses from the tile.
  template <class Drain>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Drain& drain) {
    each_pass([&](int first, int width) {
      if (first > 0) team_.barrier();
      each_lane([&](const Holder& holder, Own& own) {
        const auto& shared = memory_.matrices[holder.matrix];
        int steps[rows];
        SPIKELET_UNROLL
        for (int i = 0; i < rows; ++i)
          steps[i] = is_row(holder, i) ? shared.steps[holder.row(i)] : 0;
        SPIKELET_UNROLL
        for (int j = 0; j < columns; ++j) {
          const int step = step_of(holder, j);
          const int column = step < size_ ? shared.pivot_rows[step] - first : -1;
          if (!is_below(column, width)) continue;
          T* target = tile_of(holder) + (column * pitch);
          SPIKELET_UNROLL
          for (int i = 0; i < rows; ++i) {
            if (is_row(holder, i)) target[steps[i]] = own.patch[i][j];
          }
        }
      });
      team_.barrier();
      drain(first, width);
    });
  }

  /// The infinity norm of what a team's one matrix now holds. The tile must be idle.
  KOKKOS_FORCEINLINE_FUNCTION RealOf<T> norm() {
    static_assert(Shape::matrices == 1 && spacing <= Memory::tile_columns);
    using Real = RealOf<T>;
    each_lane([&](const Holder& holder, Own& own) {
      SPIKELET_UNROLL
      for (int i = 0; i < rows; ++i) {
        Real sum = 0;
        SPIKELET_UNROLL
        for (int j = 0; j < columns; ++j) sum += Kokkos::abs(own.patch[i][j]);
        memory_.tile[holder.row(i) + (holder.column(0) * pitch)] = sum;
      }
    });
    team_.barrier();
    Real largest = 0;
    team_.each_group([&](const Group& lanes) {
      largest = lanes.max(lanes.map([&](int lane) {
        Real most = 0;
        for (int row = lane; row < size_; row += Group::width) {
          Real sum = 0;
          for (int j = 0; j < spacing; ++j) sum += real_part(memory_.tile[row + (j * pitch)]);
          most = Kokkos::fmax(most, sum);
        }
        return most;
      }));
    });
    team_.barrier();
    return largest;
  }

 private:
  static constexpr int pitch = Memory::column_pitch;

  struct Own {
    T patch[rows][columns];
    T column[rows];  ///< its rows of the pivot column
    int pivot_row;
    unsigned open[rows];  ///< the mask of a row's pivot keys; 0 once it has been the pivot
  };

  struct Holder {
    int matrix, group, lane;

    KOKKOS_FORCEINLINE_FUNCTION int row(int i) const {
      return (lane & (Shape::row_lanes - 1)) + (i * Shape::row_lanes);
    }
    KOKKOS_FORCEINLINE_FUNCTION bool is_first() const {
      return lane == 0 && (group & (Shape::parts - 1)) == 0;
    }
    KOKKOS_FORCEINLINE_FUNCTION int column_lane() const {
      return static_cast<int>(static_cast<unsigned>(lane) / Shape::row_lanes);
    }
    KOKKOS_FORCEINLINE_FUNCTION int column(int j) const {
      return column_lane() + ((group & (Shape::parts - 1)) * Shape::column_lanes) + (j * spacing);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static Holder holder_of(const Group& lanes, int lane) {
    return {static_cast<int>(static_cast<unsigned>(lanes.rank()) / Shape::parts), lanes.rank(),
            lane};
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_below(int index, int end) {
    return static_cast<unsigned>(index) < static_cast<unsigned>(end);
  }
  /// A size class is as wide as a patch's rows are apart, so only the last can be padding.
  KOKKOS_FORCEINLINE_FUNCTION bool is_row(const Holder& holder, int i) const {
    return i + 1 < rows || holder.row(i) < size_;
  }
  KOKKOS_FORCEINLINE_FUNCTION T* tile_of(const Holder& holder) const {
    return memory_.tile + (holder.matrix * Memory::matrix_pitch);
  }

  /// The step that made a patch's column `j`, once all have run.
  KOKKOS_FORCEINLINE_FUNCTION int step_of(const Holder& holder, int j) const {
    const int place = j + (size_ / spacing);
    return holder.column(place < columns ? place : place - columns);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_lane(const Body& body) {
    team_.each_group([&](const Group& lanes) {
      lanes.each([&](int lane) { body(holder_of(lanes, lane), own_[lanes][lane]); });
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_entry(const Body& body) {
    SPIKELET_UNROLL
    for (int j = 0; j < columns; ++j) {
      SPIKELET_UNROLL
      for (int i = 0; i < rows; ++i) body(i, j);
    }
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_pass(const Body& body) const {
    SPIKELET_NO_UNROLL
    for (int first = 0; first < size_; first += Memory::tile_columns) {
      body(first, Kokkos::min(size_ - first, int{Memory::tile_columns}));
    }
  }

  /// For the lanes of one matrix.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (Shape::parts > 1) {
      team_.barrier();
    } else {
      team_.each_group([](const Group& lanes) { lanes.barrier(); });
    }
  }

  template <class Target>
  KOKKOS_FORCEINLINE_FUNCTION void find_peaks(const Target& target) {
    team_.each_group([&](const Group& lanes) {
      PerLane<Group, Peak<T>> peaks;
      lanes.each([&](int lane) {
        each_entry([&](int i, int j) { peaks[lane].include(own_[lanes][lane].patch[i][j]); });
      });
      const auto peak = Peak<T>::of_group(lanes, peaks);
      lanes.single([&] { target(memory_.groups[lanes.rank()]) = peak; });
    });
  }

  /// Calls `body(i)` with a constant, by branches: any other index would move a patch to memory.
  template <int First = 0, int End = rows, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void with_constant(int i, const Body& body) {
    if constexpr (End - First == 1) {
      body(First);
      keep_branch<First>();
    } else if (i < (First + End) / 2) {
      with_constant<First, (First + End) / 2>(i, body);
    } else {
      with_constant<(First + End) / 2, End>(i, body);
    }
  }

  /// Shares out a step's pivot column, and searches it.
  KOKKOS_FORCEINLINE_FUNCTION void find_pivot(int step) {
    const int turn = step & (spacing - 1);
    if constexpr (Shape::parts > 1) {
      each_lane([&](const Holder& holder, Own& own) {
        if (holder.column(0) != turn) return;
        T* column = memory_.matrices[holder.matrix].pivot_columns[step & 1];
        SPIKELET_UNROLL
        for (int i = 0; i < rows; ++i) column[holder.row(i)] = own.patch[i][0];
      });
      team_.barrier();
    }
    team_.each_group([&](const Group& lanes) {
      auto& own = own_[lanes];
      auto keys = lanes.map([](int) { return 0U; });
      SPIKELET_UNROLL
      for (int i = 0; i < rows; ++i) {
        PerLane<Group, T> entries;
        if constexpr (Shape::parts == 1) {
          entries = lanes.gather(lanes.map([&](int lane) { return own[lane].patch[i][0]; }),
                                 [&](int lane) { return holder_of(lanes, lane).row(turn); });
        } else {
          entries = lanes.map([&](int lane) {
            const Holder holder = holder_of(lanes, lane);
            return memory_.matrices[holder.matrix].pivot_columns[step & 1][holder.row(i)];
          });
        }
        lanes.each([&](int lane) {
          own[lane].column[i] = entries[lane];
          keys[lane] = Kokkos::max(keys[lane], pivot_key(entries[lane], 0) & own[lane].open[i]);
        });
      }
      const int pivot_row = row_of_key(lanes.max(keys));
      lanes.each([&](int lane) { own[lane].pivot_row = pivot_row; });
    });
  }

  /// A column of the inverse takes the pivot column's place. Ends with the next step's search,
  /// whose waits the multiply-adds can then fill.
  template <bool Rotates>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int step) {
    const int turn = step & (spacing - 1);
    team_.each_group([&](const Group& lanes) {
      auto& own = own_[lanes];
      lanes.each([&](int lane) {
        SPIKELET_UNROLL
        for (int i = 0; i < rows; ++i) {
          T& entry = own[lane].patch[i][0];
          entry = select(holder_of(lanes, lane).column(0) == turn, T{}, entry);
        }
      });
      PerLane<Group, T> above[columns];
      const int pivot_row = own[0].pivot_row;
      const int row_lane = pivot_row & (Shape::row_lanes - 1);
      T pivot{};
      with_constant(pivot_row / Shape::row_lanes, [&](int i) {
        pivot = lanes.broadcast(lanes.map([&](int lane) { return own[lane].column[i]; }), row_lane);
        lanes.each([&](int lane) {
          const Holder holder = holder_of(lanes, lane);
          const bool chosen = holder.row(0) == row_lane;
          T& first = own[lane].patch[i][0];
          first = select(chosen && holder.column(0) == turn, T(1), first);
          own[lane].column[i] = select(chosen, T{}, own[lane].column[i]);
          own[lane].open[i] = chosen ? 0U : own[lane].open[i];
        });
        SPIKELET_UNROLL
        for (int j = 0; j < columns; ++j) {
          above[j] = lanes.gather(lanes.map([&](int lane) { return own[lane].patch[i][j]; }),
                                  [&](int lane) { return (lane & -Shape::row_lanes) | row_lane; });
        }
      });
      const T scale = is_complex<T> ? reciprocal(pivot) : unguarded_reciprocal(pivot);
      lanes.each([&](int lane) {
        const Holder holder = holder_of(lanes, lane);
        if (holder.is_first()) {
          memory_.matrices[holder.matrix].scales[step] = scale;
          memory_.matrices[holder.matrix].pivot_rows[step] = pivot_row;
        }
        SPIKELET_UNROLL
        for (int i = 0; i < rows; ++i) {
          T* row = own[lane].patch[i];
          const T factor = own[lane].column[i] * -scale;
          const T first = add_product(row[0], factor, above[0][lane]);
          SPIKELET_UNROLL
          for (int j = 1; j < columns; ++j)
            row[Rotates ? j - 1 : j] = add_product(row[j], factor, above[j][lane]);
          row[Rotates ? columns - 1 : 0] = first;
        }
      });
    });
    find_pivot(step + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void scale_rows() {
    barrier();
    each_lane([&](const Holder& holder, Own&) {
      auto& shared = memory_.matrices[holder.matrix];
      const int first = holder.lane + ((holder.group & (Shape::parts - 1)) * Group::width);
      for (int step = first; step < size_; step += Shape::parts * Group::width) {
        shared.steps[shared.pivot_rows[step]] = step;
        // An infinite pivot has left a scale of zero, which must raise a doubt too.
        if (is_zero(shared.scales[step])) shared.scales[step] = make_nan<RealOf<T>>();
      }
    });
    barrier();
    each_lane([&](const Holder& holder, Own& own) {
      const auto& shared = memory_.matrices[holder.matrix];
      SPIKELET_UNROLL
      for (int i = 0; i < rows; ++i) {
        const T scale = is_row(holder, i) ? shared.scales[shared.steps[holder.row(i)]] : T{};
        SPIKELET_UNROLL
        for (int j = 0; j < columns; ++j) own.patch[i][j] *= scale;
      }
    });
  }

  const Team& team_;
  Memory& memory_;
  int size_;
  PerGroup<Team, PerLane<Group, Own>> own_;
};

}  // namespace spikelet::detail::inverse

// What a first try notes of real rows and their pivots, to tell whether it was good enough.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/profile.hpp>

#include <type_traits>

namespace spikelet::detail::tridiagonal {

template <class T>
struct SmallestPivot {
  using L = Log<T>;
  /// Noise in x comes from a pivot that has lost most of its digits. In double this is nearly half
  /// of them; in float, where chance would often reach that, it is a pivot of next to nothing.
  static constexpr int lost_octaves = sizeof(T) < sizeof(double) ? 30 : 24;

  typename L::Value size = L::unsigned_part;

  KOKKOS_FORCEINLINE_FUNCTION bool has_lost_digits(typename L::Value row) const {
    return L::exceeds(row - size, lost_octaves);
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T invert(const T& pivot, SmallestPivot<T>& smallest) {
  smallest.size = Log<T>::min(smallest.size, Log<T>::of(pivot));
  return unguarded_reciprocal(pivot);
}

/// One thread's notes on its cell.
template <class T, int K, bool sums_loads>
class Watch {
  using L = Log<T>;

  struct SizeAlone {
    typename L::Stored largest_row;

    KOKKOS_FORCEINLINE_FUNCTION static void include_loads(const SizeAlone& /*other*/) {}
  };

 public:
  using Summary = std::conditional_t<sums_loads, Profile<T, K>, SizeAlone>;

  SmallestPivot<T> pivots;
  bool is_dominant = true;  ///< as far as `see_dominance` has seen

  KOKKOS_FORCEINLINE_FUNCTION explicit Watch(bool needs_loads) : needs_loads_(needs_loads) {}

  KOKKOS_FORCEINLINE_FUNCTION void see(const Rows<T, K>& rows, int count) {
    const RowSizes<T> sizes(rows, count);
    see(sizes.smallest, sizes.largest);
    if (sums_loads && needs_loads_) {
      anchored_ = anchored_ || is_anchored(rows, count);
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) {
        auto load = L::of(rows.rhs[column][0]);
        SPIKELET_UNROLL
        for (int k = 1; k < partition_rows; ++k) load = L::max(load, L::of(rows.rhs[column][k]));
        see_load(column, load, load - sizes.smallest);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void see(const Profile<T, K>& run) {
    see(L::load(run.largest_row), L::load(run.largest_row));
    graded_below_ |= run.grading != 0;
    anchored_ |= run.anchored;
    see_load(0, L::load(run.load[0]), L::load(run.relative_load[0]));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool see_dominance(const Rows<T, K>& rows) {
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k)
      is_dominant &= magnitude(rows.lower[k]) + magnitude(rows.upper[k]) <= magnitude(rows.diag[k]);
    return is_dominant;
  }

  /// Takes the pivots of a merge, whose rows may have had the size 1.
  KOKKOS_FORCEINLINE_FUNCTION void see_merge(SmallestPivot<T> merged, bool has_unit_rows) {
    if (!has_unit_rows) {
      pivots.size = L::min(pivots.size, merged.size);
    } else if (merged.has_lost_digits(L::of_one)) {
      pivots.size = 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_graded() const {
    return graded_below_ || L::exceeds(largest_ - smallest_, graded_above_partition);
  }

  /// Also where a pivot could leave the normal range with no loss of digits, or a row has a NaN.
  KOKKOS_FORCEINLINE_FUNCTION bool is_doubtful() const {
    constexpr int margin = 32;
    static_assert(margin > SmallestPivot<T>::lost_octaves + 1);
    return pivots.has_lost_digits(largest_) || !L::exceeds(largest_, margin) ||
           !L::exceeds(L::of_largest - largest_, margin);
  }

  KOKKOS_FORCEINLINE_FUNCTION Summary summary() const {
    Summary result{};
    result.largest_row = L::store(largest_);
    if constexpr (sums_loads) {
      result.anchored = anchored_;
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) result.set_load(column, loads_[column]);
    }
    return result;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void see(typename L::Value smallest, typename L::Value largest) {
    smallest_ = L::min(smallest_, smallest);
    largest_ = L::max(largest_, largest);
  }

  KOKKOS_FORCEINLINE_FUNCTION void see_load(int column, typename L::Value plain,
                                            typename L::Value relative) {
    loads_[column].plain = L::max(loads_[column].plain, plain);
    loads_[column].relative = L::max(loads_[column].relative, relative);
  }

  bool needs_loads_;
  typename L::Value largest_ = 0;
  typename L::Value smallest_ = L::unsigned_part;
  bool graded_below_ = false;
  bool anchored_ = false;
  Load<T> loads_[K];
};

}  // namespace spikelet::detail::tridiagonal

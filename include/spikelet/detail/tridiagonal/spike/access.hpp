// A partition's way from the caller's arrays into registers, and its unknowns' way back.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/store_run.hpp>
#include <spikelet/detail/lanes/simd/transpose.hpp>
#include <spikelet/detail/tridiagonal/problem.hpp>
#include <spikelet/detail/tridiagonal/spike/partition.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The systems in the slots of one pack. Slots past `slots` repeat the last, and so write what it
/// writes.
struct PackPosition {
  std::int64_t inner = 0;
  std::int64_t outer = 0;
  int slots = 1;
  int row_step = 0;  ///< 0: the slots are neighbouring systems; else one system, this far apart

  KOKKOS_FORCEINLINE_FUNCTION int live(int slot) const { return slot < slots ? slot : slots - 1; }
};

/// One position for each right-hand side; the matrix is that of the first.
template <int K>
struct PackPositions {
  PackPosition of[K];
};

struct RowRange {
  std::int64_t begin;
  int count;
};

KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t count_partitions(std::int64_t rows) {
  return divide_up(rows, partition_rows);
}

/// Unless it is padded, a last partition of one row would have no interface, so it takes a row from
/// the one before it.
template <bool padded>
KOKKOS_FORCEINLINE_FUNCTION RowRange rows_of_partition(std::int64_t rows, std::int64_t partition) {
  const std::int64_t begin = partition * partition_rows;
  const std::int64_t left = rows - begin;
  if (padded) return {begin, left < partition_rows ? static_cast<int>(left) : partition_rows};
  if (left > partition_rows + 1) return {begin, partition_rows};
  if (left == 1) return {begin - 1, 2};
  return {begin, left > partition_rows ? partition_rows - 1 : static_cast<int>(left)};
}

/// One array's entries in a partition, for each slot of a pack.
template <class V, class T>
class Run {
  static constexpr int slots = pack_size<V>;
  static constexpr int chunk = chunk_rows<T>;
  static_assert(partition_rows % slots == 0);

 public:
  Run() = default;
  KOKKOS_FORCEINLINE_FUNCTION Run(const Strided<T, 3>& array, const PackPosition& position,
                                  std::int64_t row)
      : stride_(array.stride[0]) {
    T* start = array.data + ((row * stride_) + (position.inner * array.stride[1]) +
                             (position.outer * array.stride[2]));
    const std::int64_t step =
        position.row_step == 0 ? array.stride[1] : position.row_step * stride_;
    at_[0] = start;
    for (int slot = 1; slot < slots; ++slot) at_[slot] = start + (position.live(slot) * step);
    adjacent_ = slots == 1 || (step == 1 && position.slots == slots);
  }

  KOKKOS_FORCEINLINE_FUNCTION V read(std::int64_t k) const {
    if (adjacent_) return load_pack<V>(at_[0] + (k * stride_));
    return make_pack<V>([&](int slot) { return at_[slot][k * stride_]; });
  }

  /// Entries outside `from` .. `to - 1` are not read, and become `filler`. `from` is 0 or 1.
  KOKKOS_FORCEINLINE_FUNCTION void read(V* values, int from, int to, V filler = V(0)) const {
    if (from == 0 && to == partition_rows && slots > 1 && adjacent_) {
      for (int k = 0; k < partition_rows; ++k) values[k] = load_pack<V>(at_[0] + (k * stride_));
      return;
    }
    Run row = *this;
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k, row.advance()) {
      values[k] = (k > 0 || from == 0) && k < to ? row.read(0) : filler;
    }
  }

  /// Asks for every `step`-th row from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_rows(int first, int step) const {
    for (int k = first; k < partition_rows; k += step) {
      if (adjacent_) {
        prefetch_row(k);
      } else {
        for (int slot = 0; slot < slots; ++slot) prefetch(at_[slot] + (k * stride_));
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t k) const {
    prefetch(at_[0] + (k * stride_));
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_row(std::int64_t k, const V& value) const {
    if (adjacent_) {
      store_pack(at_[0] + (k * stride_), value);
    } else {
      for (int slot = 0; slot < slots; ++slot) at_[slot][k * stride_] = element(value, slot);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_row(std::int64_t k, const V& value,
                                             const MaskOf<V>& where) const {
    for (int slot = 0; slot < slots; ++slot) {
      if (element(where, slot)) at_[slot][k * stride_] = element(value, slot);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const V* values, int count) const {
    Run row = *this;
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k, row.advance()) {
      if (k < count) row.write_row(0, values[k]);
    }
  }

  /// For a whole partition of a `chunked` problem.
  KOKKOS_FORCEINLINE_FUNCTION void read_chunks(V* values) const {
    if constexpr (slots > 1) {
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < partition_rows; k += slots) {
        V square[slots];
        SPIKELET_UNROLL_ALWAYS
        for (int slot = 0; slot < slots; ++slot) square[slot] = load_pack<V>(at_[slot] + k);
        transpose(square, values + k);
      }
    } else {
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; k += chunk) {
        const auto piece = load_chunk<chunk>(at_[0] + k);
        SPIKELET_UNROLL
        for (int i = 0; i < chunk; ++i) values[k + i] = piece.items[i];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_chunks(const V* values) const {
    if constexpr (slots > 1) {
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < partition_rows; k += slots) {
        V square[slots];
        transpose(values + k, square);
        SPIKELET_UNROLL_ALWAYS
        for (int slot = 0; slot < slots; ++slot) store_pack(at_[slot] + k, square[slot]);
      }
    } else {
      Chunk<T, chunk> pieces[partition_rows / chunk];
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) pieces[k / chunk].items[k % chunk] = values[k];
      store_run(at_[0], pieces);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    for (T*& at : at_) at += stride_;
  }

  T* at_[slots];
  std::int64_t stride_;
  bool adjacent_;
};

/// Whether the range's `lower[0]` and last `upper` lie outside the arrays or the matrix.
struct Skips {
  bool lower;
  bool upper;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Skips(const Problem<T>& problem, RowRange range) {
    lower = (!problem.has_lower_corner || problem.transposed) && range.begin == 0;
    upper = (!problem.has_upper_corner || problem.transposed) &&
            range.begin + range.count == problem.rows();
  }
};

/// Follows `read_rows`, whose chunks bring the corners along. It is a step of its own because it
/// waits for the loads.
template <class V, int K, class T>
KOKKOS_FORCEINLINE_FUNCTION void clear_corners(const Problem<T>& problem, RowRange range,
                                               Rows<V, K>& rows) {
  if (problem.has_lower_corner && problem.has_upper_corner) return;
  const Skips skips(problem, range);
  if (skips.lower) rows.lower[0] = V(0);
  if (skips.upper) rows.upper[partition_rows - 1] = V(0);
}

/// A pack that holds a system's first or last row holds it in every slot. Rows past the range
/// are those of the identity.
template <class V, int K, class T>
KOKKOS_INLINE_FUNCTION void read_rows(const Problem<T>& problem, const PackPositions<K>& positions,
                                      RowRange range, Rows<V, K>& rows) {
  using Input = Run<V, const T>;
  const int shift = problem.transposed ? 1 : 0;
  const Input lower(problem.lower, positions.of[0], range.begin - shift);
  const Input diag(problem.diag, positions.of[0], range.begin);
  const Input upper(problem.upper, positions.of[0], range.begin + shift);

  if (problem.chunked && range.count == partition_rows) {
    lower.read_chunks(rows.lower);
    diag.read_chunks(rows.diag);
    upper.read_chunks(rows.upper);
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      Input(problem.b, positions.of[column], range.begin).read_chunks(rows.rhs[column]);
    }

    return;
  }

  const Skips skips(problem, range);
  lower.read(rows.lower, skips.lower ? 1 : 0, range.count);
  diag.read(rows.diag, 0, range.count, V(1));
  upper.read(rows.upper, 0, range.count - (skips.upper ? 1 : 0));
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    Input(problem.b, positions.of[column], range.begin).read(rows.rhs[column], 0, range.count);
  }
  // The corners of a transposed matrix lie at the far end of their arrays.
  if (problem.has_lower_corner && skips.lower) rows.lower[0] = lower.read(problem.rows());
  if (problem.has_upper_corner && skips.upper) {
    const V corner = upper.read(-1 - range.begin);
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      rows.upper[k] = select(k + 1 == range.count, corner, V(rows.upper[k]));
    }
  }
  if constexpr (is_complex<T>) {
    if (!problem.conjugated) return;
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      rows.lower[k] = conjugate(rows.lower[k]);
      rows.diag[k] = conjugate(rows.diag[k]);
      rows.upper[k] = conjugate(rows.upper[k]);
    }
  }
}

template <class V, int K, class T>
KOKKOS_FORCEINLINE_FUNCTION void write_unknowns(const Problem<T>& problem,
                                                const PackPositions<K>& positions, RowRange range,
                                                const Unknowns<V, K>& unknowns) {
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    const Run<V, T> x(problem.x, positions.of[column], range.begin);
    if (problem.chunked && range.count == partition_rows) {
      x.write_chunks(unknowns.x[column]);
    } else {
      x.write(unknowns.x[column], range.count);
    }
  }
}

}  // namespace spikelet::detail::tridiagonal

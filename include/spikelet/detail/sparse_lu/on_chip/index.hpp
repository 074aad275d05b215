// Where a small system lies as a dense matrix.
#pragma once

#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/kernels/load.hpp>
#include <spikelet/detail/sparse_lu/refinement/residual.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

#include <algorithm>

namespace spikelet::detail::lu {

/// Whether a small system is better off as a dense matrix than in microblocks.
inline bool is_dense(const Analysis& analysis) {
  const int rows = analysis.pattern->size();
  if (rows > most_warp_rows) return analysis.multiplications() >= least_tile_multiplications;
  return rows > 0 && (rows <= always_dense_rows ||
                      analysis.factor_entries() >= least_dense_fraction * rows * rows);
}

/// Loops take this many columns between two tests, so zeros pad a matrix to a multiple of it.
inline constexpr int column_run = 4;

constexpr int padded_size(int rows) { return divide_up(rows, +column_run) * column_run; }

/// What follows each system's `items`: x and, unless the rows are held, the residual's sums.
/// Lanes past the last row read as far as their number past the last column.
template <class T, class Shape>
constexpr int spare_items(int rows) {
  const int vectors = 1 + (Shape::holds_rows ? 0 : sizeof(RowSums<T>) / sizeof(T));
  return std::max(vectors * padded_size(rows), Shape::tiers * Shape::workers_per_group);
}

/// The destinations of eight of a worker's entries, in 16 bits each.
using Places = Chunk<unsigned, 4>;

/// Worker w of `workers` has every `workers`-th entry from w on, and every `workers`-th `Places`.
/// Leaves out the last entries, which do not give each worker eight.
inline std::vector<Places> deal_places(const Placement& placement, int workers) {
  std::vector<Places> places(placement.destinations.size() / 8 / workers * workers);
  for (int entry = 0; entry < 8 * std::ssize(places); ++entry) {
    const int turn = entry / workers;
    places[(turn / 8 * workers) + (entry % workers)].items[turn % 8 / 2] |=
        static_cast<unsigned>(placement.destinations[entry]) << (16 * (turn % 2));
  }
  return places;
}

struct DenseIndex {
  MatrixIndex matrix;
  const int* pivot_rows;
  const int* pivot_columns;
  int height;  ///< from one column to the next

  /// In scratch memory the height is odd, so that neither a row's entries nor a column's share a
  /// bank. Elsewhere the columns start at whole sectors.
  static constexpr int height_for(int rows, bool in_scratch) {
    return padded_size(rows) + (in_scratch ? 1 : 0);
  }

  /// The arena's `commit` must follow while the analysis and the placement live.
  template <class Exec>
  void copy_from(const Analysis& analysis, const Placement& placement, Arena<Exec>& arena) {
    const int rows = analysis.pattern->size();
    height = placement.factor_entries / rows;
    index_matrix(arena, analysis, placement, padded_size(rows), matrix);
    arena.copy_twins(analysis.pivot_rows, pivot_rows, analysis.pivot_columns, pivot_columns);
  }

  KOKKOS_FORCEINLINE_FUNCTION int matrix_items() const { return height * matrix.padded_rows; }
  /// The column-major factors, and then the row scales.
  KOKKOS_FORCEINLINE_FUNCTION int items() const { return matrix_items() + matrix.padded_rows; }

  /// The unknown of op(A) at each position. The other op's are its equations.
  KOKKOS_FORCEINLINE_FUNCTION const int* unknowns(bool transposed) const {
    return transposed ? pivot_rows : pivot_columns;
  }
};

/// Each system's `items` lie together, so a subset reads no others'.
template <class T>
struct DenseBatch {
  DenseIndex index;
  T* items;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION T* items_of(std::int64_t system) const {
    return items + (system * index.items());
  }

  KOKKOS_FUNCTION StoredFactors<T> stored(int system) const {
    const T* const own = items_of(system);
    return {index.matrix, {system, 0, 0}, own, own + index.matrix_items(), 1, states[system]};
  }

  template <class Body>
  KOKKOS_FUNCTION void each_entry(int /*system*/, int worker, int workers, const Body& body) const {
    for (int i = worker; i < index.matrix.factor_entries; i += workers) {
      body(i % index.height, i / index.height, i, false);
    }
  }
};

/// They rise with the size of an entry, and are enough for its row's scale.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION unsigned size_bits(const T& entry) {
  return leading_bits(is_complex<T> ? magnitude(entry) : real_part(entry));
}

/// What the factorization keeps of a row. One of the padding gets a pivot of 1.
template <class Real>
struct PivotRow {
  PivotLimits<Real> limits{1, 1};
  Real scale = 1;
  Real pivot_size = 0;
  Status status = Status::ok;

  PivotRow() = default;

  /// `largest` is the most `size_bits` in the row, and is zero only if all its entries are.
  KOKKOS_FORCEINLINE_FUNCTION PivotRow(PivotSource source, int deficit, unsigned largest,
                                       Real diagonal_size) {
    const auto size = Kokkos::bit_cast<Real>(BitsOf<Real>{largest} << ((8 * sizeof(Real)) - 32));
    scale = row_scale_for(size);
    limits = pivot_limits(source, deficit, diagonal_size * scale);
    status = !is_finite(size) ? Status::not_finite : largest == 0 ? Status::singular : Status::ok;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T invert(const T& pivot) const {
    const T replacement(limits.replacement);
    return pivot_reciprocal(select(magnitude(pivot) <= limits.least, replacement, pivot));
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorState state() const {
    const bool is_small = pivot_size <= limits.replacement;
    return {status, is_small ? 1 : 0, is_small && pivot_size <= limits.least ? 1 : 0};
  }
};

/// Whom a lane works for. One that is not live repeats another's work, and writes only scratch.
struct Seat {
  int system = 0;
  int side = 0;
  bool live = true;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<T, const T> entries(const Operand<const T>& values) const {
    return {{values.data + (system * values.system_stride)}, values.stride, false};
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* vector(const Operand<T>& vectors, std::int64_t column) const {
    return vectors.data + (system * vectors.system_stride) +
           ((side + column) * vectors.column_stride);
  }
};

}  // namespace spikelet::detail::lu

// Views of a matrix in compressed sparse rows, which share the arrays that they are made from.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/common/arguments/csr_arrays.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace spikelet {

/// Row i holds the entries `row_offsets[i]` to `row_offsets[i + 1] - 1`, in any order.
/// Keeps its Views alive, as a copy of them would. Unmanaged memory must outlive it.
template <IndexType Index, IndexType Offset, class MemorySpace>
struct CsrPattern {
  using index_type = Index;          ///< of a column index
  using offset_type = Offset;        ///< of a row offset
  using memory_space = MemorySpace;  ///< where the arrays are

  std::int64_t rows = 0;                  ///< one less than there are offsets
  std::int64_t columns = 0;               ///< as given
  std::int64_t entries = 0;               ///< the stored ones
  const Offset* row_offsets = nullptr;    ///< may be null where there are no rows
  const Index* column_indices = nullptr;  ///< one for each entry, from 0

  /// No rows and no columns.
  CsrPattern() = default;

  /// Reads no array: `validate` does. Throws `std::invalid_argument` for a view with gaps.
  template <detail::IndexView Offsets, detail::IndexView Indices>
  CsrPattern(std::int64_t column_count, const Offsets& offsets, const Indices& indices)
      : rows(offsets.extent(0) == 0 ? 0 : static_cast<std::int64_t>(offsets.extent(0)) - 1),
        columns(column_count),
        entries(static_cast<std::int64_t>(indices.extent(0))),
        row_offsets(detail::csr_array<MemorySpace>("row_offsets", offsets)),
        column_indices(detail::csr_array<MemorySpace>("column_indices", indices)),
        offsets_owner_(detail::owner_of(offsets)),
        indices_owner_(detail::owner_of(indices)) {
    if (columns < 0)
      detail::throw_invalid("CsrView", "the column count is " + std::to_string(columns));
  }

 private:
  detail::SharedOwner offsets_owner_;
  detail::SharedOwner indices_owner_;
};

template <class Offsets, class Indices>
CsrPattern(std::int64_t, Offsets, Indices)
    -> CsrPattern<ValueOf<Indices>, ValueOf<Offsets>, typename Indices::memory_space>;

/// The shape of a `KokkosSparse::CrsMatrix`.
template <class Matrix>
concept CrsMatrixLike = requires(const Matrix& matrix) {
  matrix.numCols();
  matrix.graph.row_map.data();
  matrix.graph.entries.data();
  requires detail::FlatView<decltype(matrix.values)>;
  requires !requires { matrix.blockDim(); };
};

/// A `CsrPattern` with a value for each entry.
template <class Value, IndexType Index, IndexType Offset, class MemorySpace>
struct CsrView : CsrPattern<Index, Offset, MemorySpace> {
  using value_type = Value;                                     ///< of an entry
  using pattern_type = CsrPattern<Index, Offset, MemorySpace>;  ///< what `pattern()` gives

  const Value* values = nullptr;  ///< one for each entry

  /// No rows and no columns.
  CsrView() = default;

  /// Reads no array: `validate` does. Throws `std::invalid_argument` for a view with gaps, or
  /// unless there are as many values as indices.
  template <detail::IndexView Offsets, detail::IndexView Indices, detail::FlatView Values>
  CsrView(std::int64_t column_count, const Offsets& offsets, const Indices& indices,
          const Values& entry_values)
      : pattern_type(column_count, offsets, indices),
        values(detail::csr_array<MemorySpace>("values", entry_values)),
        values_owner_(detail::owner_of(entry_values)) {
    detail::require_extent("CsrView", "values", "entries", entry_values.extent(0), this->entries);
  }

  /// Shares the arrays of a `KokkosSparse::CrsMatrix`.
  template <CrsMatrixLike Matrix>
  CsrView(const Matrix& matrix)
      : CsrView(matrix.numCols(), matrix.graph.row_map, matrix.graph.entries, matrix.values) {}

  /// The matrix without its values.
  const pattern_type& pattern() const { return *this; }

 private:
  detail::SharedOwner values_owner_;
};

template <class Offsets, class Indices, class Values>
CsrView(std::int64_t, Offsets, Indices, Values)
    -> CsrView<ValueOf<Values>, ValueOf<Indices>, ValueOf<Offsets>, typename Values::memory_space>;

template <CrsMatrixLike Matrix>
CsrView(const Matrix& matrix)
    -> CsrView<ValueOf<decltype(matrix.values)>, ValueOf<decltype(matrix.graph.entries)>,
               ValueOf<decltype(matrix.graph.row_map)>,
               typename decltype(matrix.values)::memory_space>;

/// The `CsrView` type of a `CsrView` or a `CrsMatrix`.
template <class Matrix>
using CsrOf = decltype(CsrView(std::declval<const Matrix&>()));

/// A `CsrView` or a `KokkosSparse::CrsMatrix` whose memory `Exec` can reach.
template <class Matrix, class Exec>
concept CsrMatrixIn =
    requires { typename CsrOf<Matrix>; } &&
    static_cast<bool>(
        Kokkos::SpaceAccessibility<Exec, typename CsrOf<Matrix>::memory_space>::accessible);

}  // namespace spikelet

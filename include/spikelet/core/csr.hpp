// Views of a matrix in compressed sparse rows, which share the arrays that they are made from.
#pragma once

#include <spikelet/core/checks.hpp>
#include <spikelet/core/concepts.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace spikelet {
namespace detail {

template <class View>
concept FlatView = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1);

template <class View>
concept IndexView = FlatView<View> && IndexType<ValueOf<View>>;

template <class Space, class View>
const ValueOf<View>* csr_array(const char* argument, const View& view) {
  static_assert(Kokkos::SpaceAccessibility<typename Space::execution_space,
                                           typename View::memory_space>::accessible,
                "the arrays of a CSR matrix must be in the same memory");
  if (view.extent(0) > 1 && view.stride(0) != 1) {
    refuse("CsrView", std::string(argument) + " has stride " + std::to_string(view.stride(0)) +
                          ", but must be contiguous");
  }
  return view.data();
}

/// A share in a View's allocation, whatever the View's type. Kokkos has no public name for it.
using SharedOwner = Kokkos::Impl::SharedAllocationTracker;

template <class View>
SharedOwner owner_of([[maybe_unused]] const View& view) {
  if constexpr (View::memory_traits::is_unmanaged) {
    return {};
  } else {
    return view.impl_track();
  }
}

}  // namespace detail

/// Row i holds the entries `row_offsets[i]` to `row_offsets[i + 1] - 1`, in any order.
/// Keeps its Views alive, as a copy of them would. Unmanaged memory must outlive it.
template <IndexType Index, IndexType Offset, class MemorySpace>
struct CsrPattern {
  using index_type = Index;
  using offset_type = Offset;
  using memory_space = MemorySpace;

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  const Offset* row_offsets = nullptr;  ///< may be null where there are no rows
  const Index* column_indices = nullptr;

  CsrPattern() = default;

  template <detail::IndexView Offsets, detail::IndexView Indices>
  CsrPattern(std::int64_t column_count, const Offsets& offsets, const Indices& indices)
      : rows(offsets.extent(0) == 0 ? 0 : static_cast<std::int64_t>(offsets.extent(0)) - 1),
        columns(column_count),
        entries(static_cast<std::int64_t>(indices.extent(0))),
        row_offsets(detail::csr_array<MemorySpace>("row_offsets", offsets)),
        column_indices(detail::csr_array<MemorySpace>("column_indices", indices)),
        offsets_owner_(detail::owner_of(offsets)),
        indices_owner_(detail::owner_of(indices)) {
    if (columns < 0) detail::refuse("CsrView", "the column count is " + std::to_string(columns));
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
  using value_type = Value;
  using pattern_type = CsrPattern<Index, Offset, MemorySpace>;

  const Value* values = nullptr;

  CsrView() = default;

  template <detail::IndexView Offsets, detail::IndexView Indices, detail::FlatView Values>
  CsrView(std::int64_t column_count, const Offsets& offsets, const Indices& indices,
          const Values& entry_values)
      : pattern_type(column_count, offsets, indices),
        values(detail::csr_array<MemorySpace>("values", entry_values)),
        values_owner_(detail::owner_of(entry_values)) {
    detail::require_extent("CsrView", "values", "entries", entry_values.extent(0), this->entries);
  }

  template <CrsMatrixLike Matrix>
  CsrView(const Matrix& matrix)
      : CsrView(matrix.numCols(), matrix.graph.row_map, matrix.graph.entries, matrix.values) {}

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

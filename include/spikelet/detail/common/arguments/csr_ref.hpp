// A CSR matrix as an argument: the check of its type, and the form that drivers take.
#pragma once

#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/arguments/scalar_data.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <cstdint>

namespace spikelet::detail {

/// A `CsrPattern` with no share in its arrays and no memory space, as drivers take it.
template <class Index, class Offset>
struct PatternRef {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  const Offset* row_offsets = nullptr;
  const Index* column_indices = nullptr;
};

template <class Value, class Index, class Offset>
struct CsrRef : PatternRef<Index, Offset> {
  const Value* values = nullptr;
};

template <class Index, class Offset, class Space>
PatternRef<Index, Offset> ref_of(const CsrPattern<Index, Offset, Space>& pattern) {
  return {pattern.rows, pattern.columns, pattern.entries, pattern.row_offsets,
          pattern.column_indices};
}

template <class Value, class Index, class Offset, class Space>
CsrRef<Value, Index, Offset> ref_of(const CsrView<Value, Index, Offset, Space>& matrix) {
  return {ref_of(matrix.pattern()), matrix.values};
}

template <class Value, class Index, class Offset>
CsrRef<AsScalar<Value>, Index, Offset> in_scalars(const CsrRef<Value, Index, Offset>& matrix) {
  return {matrix, data_as<const AsScalar<Value>>(matrix.values)};
}

template <class Name, class Given>
struct NotACsrViewOrCrsMatrix;

template <class Name, class Matrix, class T, class Exec>
struct CheckCsrMatrix {
  using type = NotACsrViewOrCrsMatrix<Name, Matrix>;
};
template <class Name, class Matrix, class T, class Exec>
  requires requires { typename CsrOf<Matrix>; }
struct CheckCsrMatrix<Name, Matrix, T, Exec> {
  using type = FirstCauseOrNone<CheckValue<Name, typename CsrOf<Matrix>::value_type, T>,
                                CheckMemory<Name, typename CsrOf<Matrix>::memory_space, Exec>>;
};

/// Why `Matrix` is not a `CsrMatrixIn<Exec>` of `T`.
template <class Name, class Matrix, class T, class Exec>
using CheckCsr = typename CheckCsrMatrix<Name, Matrix, T, Exec>::type;

}  // namespace spikelet::detail

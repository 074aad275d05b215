// The check of a CSR matrix's row offsets and column indices.
#pragma once

#include <spikelet/core/bsr.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/arguments/pattern_check.hpp>

namespace spikelet {

/// Throws `std::invalid_argument`, naming the first bad row offset or column index. Fences.
template <ExecutionSpace Exec, class Index, class Offset, class Space>
  requires(static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Space>::accessible))
void validate(const Exec& exec, const CsrPattern<Index, Offset, Space>& matrix) {
  detail::check_pattern(exec, detail::ref_of(matrix));
}

/// The same for a `KokkosSparse::CrsMatrix`.
template <ExecutionSpace Exec, CrsMatrixLike Matrix>
void validate(const Exec& exec, const Matrix& matrix) {
  validate(exec, CsrView(matrix));
}

/// The same for the blocks of a `BsrView` or a `BsrMatrix`. The message counts in blocks.
template <ExecutionSpace Exec, BsrMatrixIn<Exec> Matrix>
void validate(const Exec& exec, const Matrix& matrix) {
  validate(exec, BsrView(matrix).blocks);
}

}  // namespace spikelet

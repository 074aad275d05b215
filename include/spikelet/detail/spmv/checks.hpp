// What a product asks of its arguments' extents and memory.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>
#include <spikelet/detail/spmv/rows/selection.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

namespace spikelet::detail::spmv_kernels {

/// What the checks need of either kind of matrix.
template <class Value, class Index, class Offset>
BsrRef<Value, Index, Offset> as_blocks(const CsrRef<Value, Index, Offset>& matrix) {
  return {matrix, 1, matrix.values};
}
template <class Value, class Index, class Offset>
BsrRef<Value, Index, Offset> as_blocks(const BsrRef<Value, Index, Offset>& matrix) {
  return matrix;
}

template <class Matrix>
void check_plan(std::string_view /*call*/, NoPlan /*plan*/, const Matrix& /*matrix*/, Op /*op*/) {}

template <class Exec, class Index, class Offset, class Tuning, class Matrix>
void check_plan(std::string_view call, const PatternPlan<Exec, Index, Offset, Tuning>& plan,
                const Matrix& matrix, Op op) {
  const auto whole = as_blocks(matrix);
  const std::string_view name = whole.block_size > 1 ? "the pattern of the blocks" : "the matrix";
  require_extent(call, name, "rows", whole.blocks.rows, plan.rows);
  require_extent(call, name, "columns", whole.blocks.columns, plan.columns);
  require_extent(call, name, "entries", whole.blocks.entries, plan.entries);
  if (op != Op::plain && plan.transpose.offsets.size() == 0) {
    throw_invalid(call, "a transposed product needs a plan made with {.transpose = true}");
  }
}

template <class Matrix, class X, class Output>
void check_extents(std::string_view call, const Matrix& matrix, const Strided<const X, 2>& x,
                   std::string_view output_name, const Strided<Output, 2>& output, Op op) {
  const bool plain = op == Op::plain;
  const std::int64_t rows = as_blocks(matrix).rows();
  const std::int64_t columns = as_blocks(matrix).columns();
  require_extent(call, "x", "rows", x.extent[0], plain ? columns : rows);
  require_extent(call, output_name, "rows", output.extent[0], plain ? rows : columns);
  require_extent(call, output_name, "vectors", output.extent[1], x.extent[1]);
  require_range(call, "the distance in bytes between the rows of x",
                x.extent[0] > 1 ? x.stride[0] * std::int64_t{sizeof(X)} : 0, 0,
                std::numeric_limits<std::uint32_t>::max());
}

template <class Matrix, class X>
void check_apart(std::string_view call, const Footprint& output, const Matrix& matrix,
                 const Strided<const X, 2>& x) {
  const auto whole = as_blocks(matrix);
  const auto& pattern = whole.blocks;
  require_apart(call, output, {"x", x});
  require_apart(call, output,
                {"the matrix's values", whole.values, whole.values ? whole.value_count() : 0});
  require_apart(call, output,
                {"the matrix's column indices", pattern.column_indices, pattern.entries});
  require_apart(
      call, output,
      {"the matrix's row offsets", pattern.row_offsets, pattern.rows > 0 ? pattern.rows + 1 : 0});
}

template <class Z>
void check_mask(std::string_view /*call*/, Unmasked /*mask*/, const Strided<Z, 2>& /*z*/) {}

template <class Flag, class Z>
void check_mask(std::string_view call, const FlaggedRows<Flag>& mask, const Strided<Z, 2>& z) {
  require_extent(call, "the mask", "rows", mask.flags.extent[0], z.extent[0]);
  require_same_or_apart(call, {"z", z}, {"the mask", mask.flags});
}

template <class Matrix, class Form>
void check_generalized(std::string_view call, const Matrix& matrix, const Form& form, Op op) {
  check_extents(call, matrix, form.x, "z", form.z, op);
  require_extent(call, "y", "rows", form.y.extent[0], form.z.extent[0]);
  require_extent(call, "y", "vectors", form.y.extent[1], form.z.extent[1]);
  const Footprint z("z", form.z);
  check_apart(call, z, matrix, form.x);
  require_same_or_apart(call, z, {"y", form.y});
}

}  // namespace spikelet::detail::spmv_kernels

// What a product asks of its arguments' extents and memory.
#pragma once

#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

namespace spikelet::detail::spmv_kernels {

template <class Index, class Offset>
void check_plan(std::string_view /*call*/, NoPlan /*plan*/,
                const PatternRef<Index, Offset>& /*matrix*/, Op /*op*/) {}

template <class Exec, class Index, class Offset, class Tuning>
void check_plan(std::string_view call, const PatternPlan<Exec, Index, Offset, Tuning>& plan,
                const PatternRef<Index, Offset>& matrix, Op op) {
  require_extent(call, "the matrix", "rows", matrix.rows, plan.rows);
  require_extent(call, "the matrix", "columns", matrix.columns, plan.columns);
  require_extent(call, "the matrix", "entries", matrix.entries, plan.entries);
  if (op != Op::plain && plan.transpose.offsets.size() == 0) {
    throw_invalid(call, "a transposed product needs a plan made with {.transpose = true}");
  }
}

template <class Index, class Offset, class X, class Output>
void check_extents(std::string_view call, const PatternRef<Index, Offset>& matrix,
                   const Strided<const X, 2>& x, std::string_view output_name,
                   const Strided<Output, 2>& output, Op op) {
  const bool plain = op == Op::plain;
  require_extent(call, "x", "rows", x.extent[0], plain ? matrix.columns : matrix.rows);
  require_extent(call, output_name, "rows", output.extent[0], plain ? matrix.rows : matrix.columns);
  require_extent(call, output_name, "vectors", output.extent[1], x.extent[1]);
  require_range(call, "the distance in bytes between the rows of x",
                x.extent[0] > 1 ? x.stride[0] * std::int64_t{sizeof(X)} : 0, 0,
                std::numeric_limits<std::uint32_t>::max());
}

template <class Value, class Index, class Offset, class X>
void check_apart(std::string_view call, const Footprint& output,
                 const CsrRef<Value, Index, Offset>& matrix, const Strided<const X, 2>& x) {
  require_apart(call, output, {"x", x});
  require_apart(call, output, {"the matrix's values", matrix.values, matrix.entries});
  require_apart(call, output,
                {"the matrix's column indices", matrix.column_indices, matrix.entries});
  require_apart(
      call, output,
      {"the matrix's row offsets", matrix.row_offsets, matrix.rows > 0 ? matrix.rows + 1 : 0});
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

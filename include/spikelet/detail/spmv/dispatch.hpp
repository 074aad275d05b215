// Picks the kernel of a product.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>
#include <spikelet/detail/spmv/scatter.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/even_rows.hpp>
#include <spikelet/detail/spmv/tiles/tiles.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

inline constexpr int vectors_in_block = 4;

/// `Op::plain` as a type: a call that names no `Op` compiles no transposed kernel.
using Plain = std::integral_constant<Op, Op::plain>;

/// Each launch takes its teams and its memory from one function of sizing.hpp.
template <class Tuning, bool MayHoldMany, class Exec, class Plan, class Value, class Index,
          class Offset, class Form, class OpOrPlain>
void dispatch(const Exec& exec, [[maybe_unused]] const Plan& plan,
              const CsrRef<Value, Index, Offset>& matrix, const Form& form,
              [[maybe_unused]] OpOrPlain op) {
  const std::int64_t vectors = form.x.extent[1];
  const auto in_tiles = [&exec, &form, vectors](const Tiling<Offset>& tiling, const auto& source) {
    if (tiling.path.rows == 0 || vectors == 0) return;
    if (vectors == 1) {
      // A tile of larger terms would not fit in scratch memory.
      constexpr bool staged = Tuning::stages_terms && sizeof(typename Form::Sum) <= 16;
      launch_tiles<Tuning, staged, 1>(exec, tiling, source, form);
    } else if constexpr (MayHoldMany) {
      launch_tiles<Tuning, false, vectors_in_block>(exec, tiling, source, form);
    }
  };

  if constexpr (!std::is_same_v<OpOrPlain, Plain>) {
    if (op != Op::plain) {
      const bool conjugated = op == Op::conjugate_transposed;
      if constexpr (is_plan<Plan>) {
        in_tiles(plan.transposed_tiles.tiling(exec, plan.transpose.path()),
                 TransposedEntries<Value, Index, Offset>{plan.transpose.columns.data(),
                                                         plan.transpose.origins.data(),
                                                         matrix.values, conjugated});
      } else {
        scatter<Tuning>(exec, matrix, form, conjugated);
      }
      return;
    }
  }

  const auto path = merge_path(matrix);
  const PlainEntries<Value, Index> entries{matrix.column_indices, matrix.values};
  if constexpr (is_plan<Plan>) {
    const bool suits_even_rows = plan.even.rows > 0 && vectors == 1;
    if (suits_even_rows &&
        launch_even_rows<Tuning>(exec, path, plan.even, entries, plan.narrow, form))
      return;
    in_tiles(plan.tiles.tiling(exec, path), entries);
  } else {
    in_tiles(Tiling<Offset>{path}, entries);
  }
}

}  // namespace spikelet::detail::spmv_kernels

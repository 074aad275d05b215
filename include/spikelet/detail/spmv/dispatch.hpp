// Picks the kernel of a product.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>
#include <spikelet/detail/spmv/rows/block_rows.hpp>
#include <spikelet/detail/spmv/rows/row_by_row.hpp>
#include <spikelet/detail/spmv/rows/selection.hpp>
#include <spikelet/detail/spmv/scatter.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/even_rows.hpp>
#include <spikelet/detail/spmv/tiles/tiles.hpp>
#include <spikelet/detail/spmv/vectors/long_rows.hpp>
#include <spikelet/detail/spmv/vectors/short_rows.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// `Op::plain` as a type: a call that names no `Op` compiles no transposed kernel.
using Plain = std::integral_constant<Op, Op::plain>;

template <class Value, class Index, class Offset>
PlainEntries<Value, Index> entries_of(const CsrRef<Value, Index, Offset>& matrix) {
  return {matrix.column_indices, matrix.values};
}

/// The most bytes in an item of which a tile fits in scratch memory.
inline constexpr std::size_t largest_staged = 16;

/// Multiplies all vectors at once, or returns false where one at a time is better.
template <class Tuning, class Exec, class Offset, class Entries, class Form>
bool multiply_together(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                       const Form& form) {
  constexpr auto item_bytes = std::max(sizeof(typename Form::Sum), sizeof(typename Form::Factor));
  if constexpr (std::max(item_bytes, sizeof(EntryOf<Entries>)) > largest_staged) {
    return false;
  } else {
    // Scattered reads are the whole cost, and a cache holds one vector better than several.
    if (tiling.scattered && !is_interleaved(form)) return false;
    constexpr int wide = std::min<int>(Tuning::block_vectors, Tuning::block_bytes / item_bytes);
    constexpr int narrow = std::min(Tuning::few_vectors, wide);
    using Narrow = std::conditional_t<narrow * item_bytes <= 8, typename Tuning::VectorsSmall,
                                      typename Tuning::Vectors>;
    const std::int64_t vectors = form.x.extent[1];
    if (is_interleaved(form) && vectors >= Tuning::many_vectors) {
      launch_short_rows<Tuning, typename Tuning::ManyVectors, wide>(exec, tiling, entries, form);
    } else if (is_interleaved(form) || vectors <= wide) {
      launch_short_rows<Tuning, Narrow, narrow>(exec, tiling, entries, form);
    } else {
      launch_short_rows<Tuning, typename Tuning::Vectors, wide>(exec, tiling, entries, form);
    }
    if (std::min(tiling.longest_row, tiling.path.entries) > Tuning::tile_entries) {
      launch_long_rows<Tuning, narrow>(exec, tiling, entries, form);
    }
    return true;
  }
}

/// `try_even_rows(form)` multiplies, or returns false.
template <class Tuning, bool MayHoldMany, class Exec, class Offset, class Entries, class Form,
          class Selection, class TryEvenRows>
void choose_kernel(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                   const Form& form, [[maybe_unused]] const Selection& selection,
                   [[maybe_unused]] const TryEvenRows& try_even_rows) {
  if (tiling.path.rows == 0) return;
  if constexpr (!std::is_same_v<Selection, Unmasked> ||
                Form::template takes_position<EntryOf<Entries>>) {
    launch_row_by_row<Tuning, false>(exec, tiling.path, entries, form, selection);
  } else {
    if constexpr (MayHoldMany) {
      if (form.x.extent[1] > 1 && multiply_together<Tuning>(exec, tiling, entries, form)) return;
    }
    constexpr bool staged = Tuning::stages_terms && sizeof(typename Form::Sum) <= largest_staged;
    if (!try_even_rows(form))
      launch_tiles<Tuning, staged, MayHoldMany>(exec, tiling, entries, form);
  }
}

/// Each launch takes its teams and its memory from one function of sizing.hpp.
template <class Tuning, bool MayHoldMany, class Exec, class Plan, class Value, class Index,
          class Offset, class Form, class OpOrPlain, class Selection>
void dispatch(const Exec& exec, [[maybe_unused]] const Plan& plan,
              const CsrRef<Value, Index, Offset>& matrix, const Form& form,
              [[maybe_unused]] OpOrPlain op, const Selection& selection) {
  const auto not_even = [](const Form&) { return false; };
  if constexpr (!std::is_same_v<OpOrPlain, Plain>) {
    if (op != Op::plain) {
      const bool conjugated = op == Op::conjugate_transposed;
      if constexpr (is_plan<Plan>) {
        const auto tiling = plan.transposed_tiles.tiling(exec, plan.transpose.path());
        auto entries = plan.transpose.entries(matrix.values, conjugated);
        entries.scattered = tiling.scattered;
        choose_kernel<Tuning, MayHoldMany>(exec, tiling, entries, form, selection, not_even);
      } else {
        scatter<Tuning>(exec, matrix, form, conjugated);
      }
      return;
    }
  }

  const auto path = merge_path(matrix);
  const auto entries = entries_of(matrix);
  if constexpr (is_plan<Plan>) {
    const auto try_even_rows = [&](const auto& same_form) {
      return plan.even.rows > 0 &&
             launch_even_rows<Tuning>(exec, path, plan.even, entries, plan.narrow, same_form);
    };
    choose_kernel<Tuning, MayHoldMany>(exec, plan.tiles.tiling(exec, path), entries, form,
                                       selection, try_even_rows);
  } else {
    choose_kernel<Tuning, MayHoldMany>(exec, Tiling<Offset>{path}, entries, form, selection,
                                       not_even);
  }
}

template <class Tuning, bool MayHoldMany, class Exec, class Plan, class Value, class Index,
          class Offset, class Form, class OpOrPlain>
void dispatch(const Exec& exec, [[maybe_unused]] const Plan& plan,
              const BsrRef<Value, Index, Offset>& matrix, const Form& form,
              [[maybe_unused]] OpOrPlain op, Unmasked /*selection*/) {
  if constexpr (!std::is_same_v<OpOrPlain, Plain>) {
    if (op != Op::plain) {
      const bool conjugated = op == Op::conjugate_transposed;
      if constexpr (is_plan<Plan>) {
        launch_block_rows<Tuning>(exec, plan.transpose.path(), matrix.block_size,
                                  plan.transpose.entries(matrix.values, conjugated), form);
      } else {
        scatter(exec, matrix, form, conjugated);
      }
      return;
    }
  }
  launch_block_rows<Tuning>(exec, merge_path(matrix.blocks), matrix.block_size,
                            PlainEntries<Value, Index>{matrix.blocks.column_indices, matrix.values},
                            form);
}

}  // namespace spikelet::detail::spmv_kernels

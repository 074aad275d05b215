// The transposed product without a plan: scale y, then add each term to it atomically.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/forms.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Form>
struct ScaleRow {
  Form form;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (std::int64_t vector = 0; vector < form.y.extent[1]; ++vector) {
      form.finish_empty(row, vector);
    }
  }
};

/// y = beta y
template <class Exec, class Form>
void scale(const Exec& exec, const Form& form) {
  launch_range("spikelet::spmv::scale", exec, form.y.extent[0], ScaleRow<Form>{form});
}

template <class T, class Sum>
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(T& target, const Sum& sum) {
  const T term(sum);
  if constexpr (is_complex<T>) {
    Kokkos::atomic_add(&target.real(), term.real());
    Kokkos::atomic_add(&target.imag(), term.imag());
  } else {
    Kokkos::atomic_add(&target, term);
  }
}

/// Each thread walks `Step` positions of the merge path.
template <int Step, class Offset, class Value, class Index, class Form>
struct ScatterTerms {
  MergePath<Offset> path;
  PlainEntries<Value, Index> entries;
  Form form;
  bool conjugated;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    std::int64_t position = piece * Step;
    const std::int64_t end = Kokkos::min(position + Step, path.length());
    std::int64_t row = path.row_at(position);
    for (; position < end; ++position) {
      const std::int64_t entry = position - row;
      if (entry == path.offset(row + 1)) {
        ++row;
        continue;
      }
      const auto stored = entries.template value<Reuse::ordinary>(entry);
      const auto value = conjugated ? conjugate(stored) : stored;
      const Index column = entries.columns[entry];
      for (std::int64_t vector = 0; vector < form.y.extent[1]; ++vector) {
        add_atomically(form.y(column, vector), form.alpha * form.term(value, form.x(row, vector)));
      }
    }
  }
};

template <class Tuning, class Exec, class Value, class Index, class Offset, class Form>
void scatter(const Exec& exec, const CsrRef<Value, Index, Offset>& matrix, const Form& form,
             bool conjugated) {
  constexpr int step = Tuning::scatter_step;
  using Kernel = ScatterTerms<step, Offset, Value, Index, Form>;
  const auto path = merge_path(matrix);
  scale(exec, form);
  launch_range("spikelet::spmv::scatter", exec, divide_up(path.length(), step),
               Kernel{path, {matrix.column_indices, matrix.values}, form, conjugated});
}

/// Each thread takes one column of the blocks in one block row.
template <class Matrix, class Form>
struct ScatterBlocks {
  Matrix matrix;
  Form form;
  bool conjugated;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const int size = matrix.block_size;
    const std::int64_t row = item / size;
    const auto end = static_cast<std::int64_t>(matrix.blocks.row_offsets[row + 1]);
    for (auto block = static_cast<std::int64_t>(matrix.blocks.row_offsets[row]); block < end;
         ++block) {
      const auto* values = matrix.values + (block * size * size) + (item % size);
      const auto first = static_cast<std::int64_t>(matrix.blocks.column_indices[block]) * size;
      for (std::int64_t vector = 0; vector < form.y.extent[1]; ++vector) {
        typename Form::Sum sum(0);
        for (int i = 0; i < size; ++i) {
          const auto stored = values[i * size];
          sum +=
              form.term(conjugated ? conjugate(stored) : stored, form.x((row * size) + i, vector));
        }
        add_atomically(form.y(first + (item % size), vector), form.alpha * sum);
      }
    }
  }
};

template <class Exec, class Value, class Index, class Offset, class Form>
void scatter(const Exec& exec, const BsrRef<Value, Index, Offset>& matrix, const Form& form,
             bool conjugated) {
  scale(exec, form);
  launch_range("spikelet::spmv::scatter_blocks", exec, matrix.rows(),
               ScatterBlocks<BsrRef<Value, Index, Offset>, Form>{matrix, form, conjugated});
}

}  // namespace spikelet::detail::spmv_kernels

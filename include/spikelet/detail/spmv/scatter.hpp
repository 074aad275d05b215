// The transposed product without a plan: scale y, then add each term to it atomically.
#pragma once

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

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(T& target, const T& term) {
  if constexpr (is_complex<T>) {
    Kokkos::atomic_add(&target.real(), term.real());
    Kokkos::atomic_add(&target.imag(), term.imag());
  } else {
    Kokkos::atomic_add(&target, term);
  }
}

/// Each thread walks `Step` positions of the merge path.
template <int Step, class Offset, class Value, class Index, class X, class Y>
struct ScatterTerms {
  MergePath<Offset> path;
  PlainEntries<Value, Index> entries;
  ScaledForm<Value, X, Y> form;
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
      const Value stored = entries.values[entry];
      const Value value = conjugated ? conjugate(stored) : stored;
      const Index column = entries.columns[entry];
      for (std::int64_t vector = 0; vector < form.y.extent[1]; ++vector) {
        add_atomically(form.y(column, vector),
                       Y(form.alpha * form.term(value, form.x(row, vector))));
      }
    }
  }
};

template <class Tuning, class Exec, class Value, class Index, class Offset, class X, class Y>
void scatter(const Exec& exec, const CsrRef<Value, Index, Offset>& matrix,
             const ScaledForm<Value, X, Y>& form, bool conjugated) {
  constexpr int step = Tuning::scatter_step;
  using Kernel = ScatterTerms<step, Offset, Value, Index, X, Y>;
  const auto path = merge_path(matrix);
  scale(exec, form);
  launch_range("spikelet::spmv::scatter", exec, divide_up(path.length(), step),
               Kernel{path, {matrix.column_indices, matrix.values}, form, conjugated});
}

}  // namespace spikelet::detail::spmv_kernels

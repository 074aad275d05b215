// CUSP's own form: one lane a row, folding from y in stored order.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Matrix, class Form>
struct FoldRowInOrder {
  Matrix matrix;
  Form form;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const auto begin = matrix.row_offsets[row];
    const auto end = matrix.row_offsets[row + 1];
    for (std::int64_t vector = 0; vector < form.z.extent[1]; ++vector) {
      auto sum = static_cast<typename Form::Sum>(form.y(row, vector));
      for (auto entry = begin; entry < end; ++entry) {
        const auto column = matrix.column_indices[entry];
        sum = form.join(sum, form.term(matrix.values[entry], form.x(column, vector)));
      }
      form.z(row, vector) = sum;
    }
  }
};

template <class Exec, class Matrix, class Form>
void fold_in_order(const Exec& exec, const Matrix& matrix, const Form& form) {
  launch_range("spikelet::spmv::ordered", exec, matrix.rows,
               FoldRowInOrder<Matrix, Form>{matrix, form});
}

}  // namespace spikelet::detail::spmv_kernels

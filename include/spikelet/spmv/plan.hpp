// What a plan keeps, and how it multiplies.
#pragma once

#include <spikelet/core/validate.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/spmv/product.hpp>
#include <spikelet/detail/spmv/schedule.hpp>
#include <spikelet/detail/spmv/tiles/even_rows.hpp>
#include <spikelet/detail/spmv/tiles/narrow.hpp>
#include <spikelet/detail/spmv/transpose.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace spikelet {

struct SpmvOptions {
  /// Keep the index of the transpose, which a plan's transposed products need.
  bool transpose = false;
  /// On a GPU, keep 16-bit column indices where short, even rows touch few parts of x.
  bool narrow_indices = false;
};

namespace detail::spmv_kernels {

/// `Op::plain` as a type: a call that names no `Op` compiles no transposed kernel.
using Plain = std::integral_constant<Op, Op::plain>;

template <class Tuning, class Exec, class Index, class Offset>
class Plan {
 public:
  template <class Pattern>
  Plan(const Exec& exec, const Pattern& matrix, const SpmvOptions& options)
      : rows_(matrix.rows), columns_(matrix.columns), entries_(matrix.entries) {
    validate(exec, matrix);
    const auto path = merge_path(matrix);
    schedule_ = {exec, path};
    even_ = choose_even_tiles<Tuning>(path, schedule_.longest_row());
    if (Tuning::narrows && options.narrow_indices && even_.rows > 0) {
      narrow_ = {exec, path, even_.rows, matrix.column_indices};
    }
    if (options.transpose) {
      transpose_ = {exec, matrix};
      transposed_schedule_ = {exec, transpose_.path()};
    }
    exec.fence("spikelet::spmv::plan");
  }

  template <class Pattern>
  void check(std::string_view call, Op op, const Pattern& matrix) const {
    require_extent(call, "the matrix", "rows", matrix.rows, rows_);
    require_extent(call, "the matrix", "columns", matrix.columns, columns_);
    require_extent(call, "the matrix", "entries", matrix.entries, entries_);
    if (op != Op::plain && transpose_.offsets.size() == 0) {
      throw_invalid(call, "a transposed product needs a plan made with {.transpose = true}");
    }
  }

  template <bool MayHoldMany, class Matrix, class Form>
  void multiply(const Exec& exec, Plain /*op*/, const Matrix& matrix, const Form& form) const {
    const auto path = merge_path(matrix);
    const auto entries = plain_entries(matrix);
    const bool suits_even_rows = even_.rows > 0 && form.x.extent[1] == 1;
    if (suits_even_rows && launch_even_rows<Tuning>(exec, path, even_, entries, narrow_, form))
      return;
    multiply_tiles<Tuning, MayHoldMany>(exec, schedule_.tiling(exec, path), entries, form);
  }

  template <bool MayHoldMany, class Matrix, class Form>
  void multiply(const Exec& exec, Op op, const Matrix& matrix, const Form& form) const {
    if (op == Op::plain) return multiply<MayHoldMany>(exec, Plain{}, matrix, form);
    const TransposedEntries<typename Matrix::value_type, Index, Offset> entries{
        transpose_.columns.data(), transpose_.origins.data(), matrix.values,
        op == Op::conjugate_transposed};
    multiply_tiles<Tuning, MayHoldMany>(exec, transposed_schedule_.tiling(exec, transpose_.path()),
                                        entries, form);
  }

  std::size_t bytes() const {
    return schedule_.bytes() + narrow_.bytes() + transpose_.bytes() + transposed_schedule_.bytes();
  }

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t entries_;
  Schedule<Tuning, Exec> schedule_;
  EvenTiles even_;
  NarrowIndex<Exec, Index> narrow_;
  TransposedIndex<Exec, Index, Offset> transpose_;
  Schedule<Tuning, Exec> transposed_schedule_;
};

}  // namespace detail::spmv_kernels
}  // namespace spikelet

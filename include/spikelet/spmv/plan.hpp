// What a plan keeps, and how it multiplies.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/core/checks.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/spmv/narrow.hpp>
#include <spikelet/spmv/product.hpp>
#include <spikelet/spmv/transpose.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace spikelet {

struct SpmvOptions {
  /// Keep the index of the transpose, which a plan's transposed products need.
  bool transpose = false;
  /// Keep 16-bit column indices wherever neighbouring rows touch few parts of x.
  bool narrow_indices = false;
};

namespace detail::spmv_kernels {

/// `Op::plain` as a type: a call that names no `Op` compiles no transposed kernel.
using Plain = std::integral_constant<Op, Op::plain>;

template <class Tuning, class Offset>
struct StoreCut {
  MergePath<Offset> path;
  Cut* cuts;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    cuts[tile] = path.template cut<Tuning>(tile);
  }
};

struct CutHas {
  const Cut* cuts;
  bool narrow;  ///< which of the two flags to look for

  KOKKOS_FUNCTION bool operator()(std::int64_t tile) const {
    return narrow ? cuts[tile].narrow : cuts[tile].splits_row;
  }
};

template <class Tuning, class Exec, class Offset>
struct Schedule {
  Buffer<Cut, Exec> cuts;
  bool splits_rows = false;

  Schedule() = default;

  /// A matrix of one tile needs no table.
  Schedule(const Exec& exec, const MergePath<Offset>& path) {
    const std::int64_t count = path.template tiles<Tuning>() + 1;
    if (count <= 2) return;
    cuts = allocate<Cut>(exec, "spikelet::spmv::cuts", count);
    launch_range("spikelet::spmv::find_cuts", exec, count,
                 StoreCut<Tuning, Offset>{path, cuts.data()});
    splits_rows = any(exec, {.cuts = cuts.data(), .narrow = false});
  }

  bool any(const Exec& exec, const CutHas& test) const {
    const auto count = static_cast<std::int64_t>(cuts.size());
    return find_first("spikelet::spmv::survey_cuts", exec, count, test) >= 0;
  }

  Tiling<Offset> tiling(const MergePath<Offset>& path) const {
    return {path, cuts.data(), splits_rows};
  }
};

template <class Tuning, class Exec, class Index, class Offset>
class Plan {
 public:
  template <class Pattern>
  Plan(const Exec& exec, const Pattern& matrix, const SpmvOptions& options)
      : rows_(matrix.rows), columns_(matrix.columns), entries_(matrix.entries) {
    validate(exec, matrix);
    schedule_ = {exec, merge_path(matrix)};
    if (options.narrow_indices) make_narrow(exec, matrix.column_indices);
    if (options.transpose) {
      transpose_ = {exec, matrix};
      transposed_schedule_ = {exec, transpose_.path()};
    }
  }

  template <class Pattern>
  void check(std::string_view call, Op op, const Pattern& matrix) const {
    require_extent(call, "the matrix", "rows", matrix.rows, rows_);
    require_extent(call, "the matrix", "columns", matrix.columns, columns_);
    require_extent(call, "the matrix", "entries", matrix.entries, entries_);
    if (op != Op::plain && transpose_.offsets.size() == 0) {
      refuse(call, "a transposed product needs a plan made with {.transpose = true}");
    }
  }

  template <bool MayHoldMany, class Matrix, class Form>
  void multiply(const Exec& exec, Plain /*op*/, const Matrix& matrix, const Form& form) const {
    const auto plain = plain_entries(matrix);
    const NarrowEntries<typename Matrix::value_type, Index> narrow{plain, codes_.data(),
                                                                   page_starts_.data()};
    const auto tiling = schedule_.tiling(merge_path(matrix));
    if (codes_.size() > 0) {
      multiply_tiles<Tuning, MayHoldMany>(exec, tiling, narrow, plain, form);
    } else {
      multiply_tiles<Tuning, MayHoldMany>(exec, tiling, plain, plain, form);
    }
  }

  template <bool MayHoldMany, class Matrix, class Form>
  void multiply(const Exec& exec, Op op, const Matrix& matrix, const Form& form) const {
    if (op == Op::plain) return multiply<MayHoldMany>(exec, Plain{}, matrix, form);
    const TransposedEntries<typename Matrix::value_type, Index, Offset> entries{
        transpose_.columns.data(), transpose_.origins.data(), matrix.values,
        op == Op::conjugate_transposed};
    multiply_tiles<Tuning, MayHoldMany>(exec, transposed_schedule_.tiling(transpose_.path()),
                                        entries, entries, form);
  }

  std::size_t bytes() const {
    return ((schedule_.cuts.size() + transposed_schedule_.cuts.size()) * sizeof(Cut)) +
           (codes_.size() * sizeof(std::uint16_t)) + (page_starts_.size() * sizeof(Index)) +
           transpose_.bytes();
  }

 private:
  void make_narrow(const Exec& exec, const Index* columns) {
    Cut* cuts = schedule_.cuts.data();
    if (cuts == nullptr) return;
    const std::int64_t tiles = static_cast<std::int64_t>(schedule_.cuts.size()) - 1;
    const auto codes = allocate<std::uint16_t>(exec, "spikelet::spmv::codes", entries_);
    const auto pages = allocate<Index>(exec, "spikelet::spmv::pages", tiles * NarrowCode::pages);
    launch_range("spikelet::spmv::encode", exec, tiles,
                 EncodeTile<Index>{columns, cuts, codes.data(), pages.data()});
    if (!schedule_.any(exec, {.cuts = cuts, .narrow = true})) return;
    codes_ = codes;
    page_starts_ = pages;
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t entries_;
  Schedule<Tuning, Exec, Offset> schedule_;
  Buffer<std::uint16_t, Exec> codes_;
  Buffer<Index, Exec> page_starts_;
  TransposedIndex<Exec, Index, Offset> transpose_;
  Schedule<Tuning, Exec, Offset> transposed_schedule_;
};

}  // namespace detail::spmv_kernels
}  // namespace spikelet

// The Thomas algorithm as a user writes it. It does not pivot, so it needs a dominant matrix.
#pragma once

#include <harness/host_loop.hpp>
#include <tridiagonal/field.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace spikelet::perf::tridiagonal {

/// One line, in the calling thread of a kernel.
template <class Line>
KOKKOS_INLINE_FUNCTION void thomas(const Line& lower, const Line& diag, const Line& upper,
                                   const Line& b, const Line& x, const Line& ratios) {
  using T = ValueOf<Line>;
  const int rows = x.extent_int(0);
  T ratio = 0;
  T value = 0;
  for (int i = 0; i < rows; ++i) {
    const T inverse = 1 / (diag(i) - (lower(i) * ratio));
    ratios(i) = ratio = upper(i) * inverse;
    x(i) = value = (b(i) - (lower(i) * value)) * inverse;
  }
  for (int i = rows - 2; i >= 0; --i) x(i) = value = x(i) - (ratios(i) * value);
}

/// One matrix for all the lines of a field on the host: factored once, and vectorised over lines.
/// Periodic corners come in by the Sherman-Morrison formula.
template <class T>
class FactoredThomas {
 public:
  explicit FactoredThomas(const Field<T>& field)
      : rows_(field.grid().rows()),
        lower_(to_host(field.lower.storage)),
        inverse_(to_host(field.diag.storage)),
        ratio_(to_host(field.upper.storage)) {
    const T shift = -inverse_[0];
    const T last_corner = ratio_.back();
    if (field.periodic) {
      weight_ = lower_[0] / shift;
      inverse_[0] -= shift;
      inverse_.back() -= last_corner * weight_;
    }
    for (std::int64_t i = 0; i < rows_; ++i) {
      inverse_[i] = 1 / (inverse_[i] - (i > 0 ? lower_[i] * ratio_[i - 1] : 0));
      ratio_[i] *= inverse_[i];
    }
    if (!field.periodic) return;
    std::vector<T> corners(rows_);
    corners[0] = shift;
    corners.back() = last_corner;
    solve_lines(corners.data(), corners.data(), 1, 1, 1);
    const T scale = 1 + corners[0] + (weight_ * corners.back());
    // Subnormal numbers would slow it down.
    const T negligible = detail::epsilon<T> * detail::epsilon<T>;
    for (const T value : corners)
      correction_.push_back(std::abs(value) < negligible ? 0 : value / scale);
  }

  void solve(const Field<T>& field) const {
    const Grid& grid = field.grid();
    const std::int64_t row_step = grid.strides()[grid.axis];
    // Lines that are neighbours in memory, or else a few whose chains overlap.
    const std::int64_t run = row_step > 1 ? row_step : grid.lines();
    const std::int64_t width = row_step > 1 ? widest : 8;
    const std::int64_t line_step = row_step > 1 ? 1 : rows_;
    const std::int64_t pieces = (run + width - 1) / width;
    on_host_threads(grid.lines() / run * pieces, [&](int, std::int64_t begin, std::int64_t end) {
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t line = task % pieces * width;
        const std::int64_t start = (task / pieces * run * rows_) + (line * line_step);
        solve_lines(field.b.storage.data() + start, field.x.storage.data() + start, row_step,
                    line_step, std::min(width, run - line));
      }
    });
  }

 private:
  static constexpr std::int64_t widest = 256;

  void solve_lines(const T* b, T* x, std::int64_t row_step, std::int64_t line_step,
                   std::int64_t lines) const {
    // Calls `body(line, place)` across a row. The compiler vectorises the first loop.
    const auto across = [=](std::int64_t row, const auto& body) {
      const std::int64_t start = row * row_step;
      if (line_step == 1) {
        for (std::int64_t line = 0; line < lines; ++line) body(line, start + line);
      } else {
        for (std::int64_t line = 0; line < lines; ++line) body(line, start + (line * line_step));
      }
    };
    std::array<T, widest> last{};
    for (std::int64_t i = 0; i < rows_; ++i) {
      across(i, [&, lower = lower_[i], inverse = inverse_[i]](std::int64_t line, std::int64_t at) {
        x[at] = last[line] = (b[at] - (lower * last[line])) * inverse;
      });
    }
    for (std::int64_t i = rows_ - 2; i >= 0; --i) {
      across(i, [&, ratio = ratio_[i]](std::int64_t line, std::int64_t at) {
        x[at] = last[line] = x[at] - (ratio * last[line]);
      });
    }
    if (correction_.empty()) return;
    across(rows_ - 1, [&](std::int64_t line, std::int64_t at) { last[line] += weight_ * x[at]; });
    for (std::int64_t i = 0; i < rows_; ++i) {
      across(i, [&, correction = correction_[i]](std::int64_t line, std::int64_t at) {
        x[at] -= correction * last[line];
      });
    }
  }

  std::int64_t rows_;
  std::vector<T> lower_, inverse_, ratio_, correction_;
  T weight_ = 0;
};

/// A real matrix with a shift for each line, on the host, vectorised over lines. The field's b and
/// x hold the complex numbers of a `grid` of rank 2.
template <class T>
struct ShiftedThomas {
  const Field<T>& field;
  Grid grid;
  const T* diag;
  const T* shifts;

  void solve() const {
    const std::int64_t width = grid.axis == 1 ? widest : 8;
    const std::int64_t lines = grid.lines();
    on_host_threads((lines + width - 1) / width, [&](int, std::int64_t begin, std::int64_t end) {
      std::vector<T> ratios(grid.rows() * width);
      for (std::int64_t line = begin * width; line < std::min(lines, end * width); line += width) {
        const std::int64_t count = std::min(width, lines - line);
        grid.axis == 1
            ? solve_lines(line, count, 2 * lines, std::integral_constant<int, 2>{}, ratios.data())
            : solve_lines(line, count, 2, 2 * grid.rows(), ratios.data());
      }
    });
  }

 private:
  static constexpr std::int64_t widest = 128;

  template <class Step>
  void solve_lines(std::int64_t first, std::int64_t count, std::int64_t row_step, Step line_step,
                   T* __restrict ratios) const {
    const T* __restrict b = field.b.storage.data() + (first * line_step);
    T* __restrict x = field.x.storage.data() + (first * line_step);
    std::array<T, widest> ratio{}, real{}, imaginary{};
    for (std::int64_t i = 0; i < grid.rows(); ++i) {
      const T lower = field.lower.storage.data()[i];
      const T middle = diag[i];
      const T upper = field.upper.storage.data()[i];
      for (std::int64_t line = 0; line < count; ++line) {
        const std::int64_t at = (i * row_step) + (line * line_step);
        const T inverse = 1 / (middle + shifts[first + line] - (lower * ratio[line]));
        ratios[(i * count) + line] = ratio[line] = upper * inverse;
        x[at] = real[line] = (b[at] - (lower * real[line])) * inverse;
        x[at + 1] = imaginary[line] = (b[at + 1] - (lower * imaginary[line])) * inverse;
      }
    }
    for (std::int64_t i = grid.rows() - 2; i >= 0; --i) {
      for (std::int64_t line = 0; line < count; ++line) {
        const std::int64_t at = (i * row_step) + (line * line_step);
        x[at] = real[line] = x[at] - (ratios[(i * count) + line] * real[line]);
        x[at + 1] = imaginary[line] = x[at + 1] - (ratios[(i * count) + line] * imaginary[line]);
      }
    }
  }
};

}  // namespace spikelet::perf::tridiagonal

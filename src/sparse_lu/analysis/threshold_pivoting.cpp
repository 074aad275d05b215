// A left-looking LU (Gilbert and Peierls) that is run only to see which rows it takes.
#include "../lists.hpp"
#include "steps.hpp"

#include <spikelet/detail/common/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

namespace spikelet::detail::lu {
namespace {

template <class T>
class TrialFactorization {
 public:
  TrialFactorization(Analysis& analysis, HostValues values)
      : analysis_(analysis),
        pattern_(*analysis.pattern),
        scaled_(values.size()),
        column_(pattern_.size()),
        step_of_(inverse(analysis.pivot_rows)),
        visited_in_(pattern_.size(), -1) {
    for (int row = 0; row < pattern_.size(); ++row) scale_row(row, values);
  }

  void run(double threshold) {
    analysis_.source = PivotSource::factorization;
    for (step_ = 0; step_ < pattern_.size(); ++step_) {
      eliminate();
      choose_row(threshold);
      store_multipliers();
    }
  }

 private:
  // By a power of two, so that rows which cancel exactly still do.
  void scale_row(int row, HostValues values) {
    const int begin = pattern_.rows.offsets[row];
    const int end = pattern_.rows.offsets[row + 1];
    double largest = std::numeric_limits<double>::min();
    for (int entry = begin; entry < end; ++entry) {
      largest = std::max({largest, std::abs(values[entry].real()), std::abs(values[entry].imag())});
    }
    const double scale = std::ldexp(1.0, -std::ilogb(largest));
    for (int entry = begin; entry < end; ++entry) {
      if constexpr (std::is_same_v<T, double>) {
        scaled_[entry] = values[entry].real() * scale;
      } else {
        scaled_[entry] = values[entry] * scale;
      }
    }
  }

  bool is_taken(int row) const { return step_of_[row] < step_; }

  // Depth first, so that `taken_` lists each row after the rows that it updates.
  void visit(int start) {
    const auto enter = [&](int row) {
      if (std::exchange(visited_in_[row], step_) == step_) return;
      column_[row] = 0;
      if (is_taken(row)) {
        path_.emplace_back(row, lower_.offsets[step_of_[row]]);
      } else {
        candidates_.push_back(row);
      }
    };
    enter(start);
    while (!path_.empty()) {
      auto& [row, next] = path_.back();
      if (next < lower_.offsets[step_of_[row] + 1]) {
        enter(lower_.items[next++]);
      } else {
        taken_.push_back(row);
        path_.pop_back();
      }
    }
  }

  void eliminate() {
    taken_.clear();
    candidates_.clear();
    visit(analysis_.pivot_rows[step_]);
    const int column = analysis_.pivot_columns[step_];
    const Lists<>& columns = pattern_.columns;
    for (int i = columns.offsets[column]; i < columns.offsets[column + 1]; ++i) {
      visit(columns.items[i]);
      column_[columns.items[i]] = scaled_[pattern_.column_entries[i]];
    }
    for (auto row = taken_.rbegin(); row != taken_.rend(); ++row) {
      const T factor = column_[*row];
      for (int i = lower_.offsets[step_of_[*row]]; i < lower_.offsets[step_of_[*row] + 1]; ++i) {
        column_[lower_.items[i]] -= multipliers_[i] * factor;
      }
    }
  }

  void choose_row(double threshold) {
    std::vector<int>& rows = analysis_.pivot_rows;
    const int largest = *std::max_element(
        candidates_.begin(), candidates_.end(),
        [&](int a, int b) { return std::abs(column_[a]) < std::abs(column_[b]); });
    const double planned = std::abs(column_[rows[step_]]);
    if (planned > 0 && planned >= threshold * std::abs(column_[largest])) return;
    std::swap(rows[step_], rows[step_of_[largest]]);
    std::swap(step_of_[largest], step_of_[rows[step_of_[largest]]]);
  }

  void store_multipliers() {
    const int pivot_row = analysis_.pivot_rows[step_];
    const T pivot = column_[pivot_row];
    if (pivot == T(0)) analysis_.source = PivotSource::singular_factorization;
    for (const int row : candidates_) {
      if (row == pivot_row || column_[row] == T(0)) continue;
      lower_.items.push_back(row);
      multipliers_.push_back(column_[row] / pivot);
    }
    lower_.offsets.push_back(narrow(std::ssize(lower_.items), "factor entries"));
  }

  Analysis& analysis_;
  const Pattern& pattern_;
  std::vector<T> scaled_, column_, multipliers_;
  std::vector<int> step_of_, visited_in_, taken_, candidates_;
  std::vector<std::pair<int, int>> path_;
  Lists<> lower_;
  int step_ = 0;
};

}  // namespace

void exchange_pivots(Analysis& analysis, HostValues values, double threshold) {
  bool is_real = true;
  for (const auto value : values) {
    if (!is_finite(value.real()) || !is_finite(value.imag())) return;
    is_real = is_real && value.imag() == 0;
  }
  if (is_real) {
    TrialFactorization<double>(analysis, values).run(threshold);
  } else {
    TrialFactorization<std::complex<double>>(analysis, values).run(threshold);
  }
}

}  // namespace spikelet::detail::lu

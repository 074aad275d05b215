// Maximum-product matching by shortest augmenting paths (Duff and Koster's method).
#include "../lists.hpp"
#include "steps.hpp"

#include <spikelet/detail/common/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Not infinite, so that it can be compared under -ffast-math.
constexpr double unreached = std::numeric_limits<double>::max();

// A stored zero may be matched, since other systems have a value there, but only as a last resort.
constexpr double cost_of_zero = 1e6;

class Matcher {
 public:
  Matcher(const Lists<>& rows, const std::vector<double>& sizes)
      : rows_(rows),
        costs_(sizes.size()),
        row_duals_(rows.size(), unreached),
        column_duals_(rows.size(), unreached),
        distances_(rows.size(), unreached),
        row_of_(rows.size(), -1),
        column_of_(rows.size(), -1),
        reached_from_(rows.size()),
        closed_(rows.size(), 0),
        offers_(rows.size()) {
    for (std::size_t entry = 0; entry < sizes.size(); ++entry) {
      costs_[entry] = sizes[entry] > 0 ? -std::log(sizes[entry]) : cost_of_zero;
      double& dual = column_duals_[rows.items[entry]];
      dual = std::min(dual, costs_[entry]);
    }
  }

  std::vector<int> run() && {
    // A search scans each matched row that it meets, so long rows are matched last.
    const auto longest_short = static_cast<std::size_t>(32 + (4 * std::sqrt(rows_.size())));
    for (const bool long_rows : {false, true}) {
      match_rows([&](int row) {
        return column_of_[row] < 0 && (rows_[row].size() > longest_short) == long_rows;
      });
    }
    return std::move(row_of_);
  }

 private:
  template <class IsDue>
  void match_rows(const IsDue& is_due) {
    for (int row = 0; row < rows_.size(); ++row) {
      if (is_due(row)) set_dual_and_try_diagonal(row);
    }
    for (int row = 0; row < rows_.size(); ++row) {
      if (is_due(row)) take_free_tight_column(row);
    }
    // Neighbouring rows in turn would use up the free columns near them, and search ever wider.
    constexpr int stride = 64;
    constexpr int skip = 37;
    for (int round = 0; round < stride; ++round) {
      for (int row = round * skip % stride; row < rows_.size(); row += stride) {
        if (is_due(row)) augment_from(row);
      }
    }
  }

  struct Offer {
    double distance;
    int column;
  };
  static constexpr auto farther = [](const Offer& a, const Offer& b) {
    return a.distance > b.distance;
  };

  double slack(int row, int entry) const {
    return (costs_[entry] - column_duals_[rows_.items[entry]]) - row_duals_[row];
  }

  void join(int row, int column) {
    row_of_[column] = row;
    column_of_[row] = column;
  }

  // Ties go to the diagonal, which keeps a symmetric pattern symmetric.
  void set_dual_and_try_diagonal(int row) {
    int diagonal = -1;
    for (int entry = rows_.offsets[row]; entry < rows_.offsets[row + 1]; ++entry) {
      const int column = rows_.items[entry];
      row_duals_[row] = std::min(row_duals_[row], costs_[entry] - column_duals_[column]);
      if (column == row) diagonal = entry;
    }
    if (diagonal >= 0 && row_of_[row] < 0 && slack(row, diagonal) <= 0) join(row, row);
  }

  void take_free_tight_column(int row) {
    for (int entry = rows_.offsets[row]; entry < rows_.offsets[row + 1]; ++entry) {
      if (row_of_[rows_.items[entry]] < 0 && slack(row, entry) <= 0) {
        join(row, rows_.items[entry]);
        return;
      }
    }
  }

  // A closed column is no farther than `base`, so it is never offered. Which of the others are
  // nearer than before cannot be predicted, so they are picked out without a branch.
  void relax(int row, double base) {
    int count = 0;
    for (int entry = rows_.offsets[row]; entry < rows_.offsets[row + 1]; ++entry) {
      const int column = rows_.items[entry];
      const double distance = std::max(base, base + slack(row, entry));
      offers_[count] = {distance, column};
      count += distance < std::min(shortest_, distances_[column]) ? 1 : 0;
    }
    for (int i = 0; i < count; ++i) {
      const auto [distance, column] = offers_[i];
      distances_[column] = distance;
      reached_from_[column] = row;
      touched_.push_back(column);
      if (row_of_[column] >= 0) {
        if (distance == base) ties_.push_back(column);
      } else if (distance < shortest_) {
        shortest_ = distance;
        free_column_ = column;
      }
    }
  }

  // Most columns are closed as ties soon after they are touched, and never need the heap.
  void fill_heap(std::size_t& next) {
    for (; next < touched_.size(); ++next) {
      const int column = touched_[next];
      if (closed_[column] != 0 || distances_[column] >= shortest_) continue;
      heap_.push_back({distances_[column], column});
      std::push_heap(heap_.begin(), heap_.end(), farther);
    }
  }

  int pop_nearest() {
    std::pop_heap(heap_.begin(), heap_.end(), farther);
    const int column = heap_.back().column;
    heap_.pop_back();
    return column;
  }

  void augment_from(int start) {
    shortest_ = unreached;
    heap_.clear();
    touched_.clear();
    ties_.clear();
    relax(start, 0);
    for (std::size_t next_tie = 0, next_touched = 0;;) {
      if (next_tie == ties_.size()) {
        fill_heap(next_touched);
        if (heap_.empty()) break;
      }
      const int column = next_tie < ties_.size() ? ties_[next_tie++] : pop_nearest();
      if (closed_[column] != 0) continue;
      if (distances_[column] >= shortest_) break;
      closed_[column] = 1;
      relax(row_of_[column], distances_[column]);
    }
    // No later path can leave the columns of a failed search, so they stay closed.
    if (shortest_ == unreached) {
      for (const int column : touched_) distances_[column] = 0;
      return;
    }

    row_duals_[start] += shortest_;
    for (const int column : touched_) {
      if (std::exchange(closed_[column], 0) != 0) {
        column_duals_[column] -= shortest_ - distances_[column];
        row_duals_[row_of_[column]] += shortest_ - distances_[column];
      }
      distances_[column] = unreached;
    }
    for (int column = free_column_; column >= 0;) {
      const int row = reached_from_[column];
      const int given_up = column_of_[row];
      join(row, column);
      column = given_up;
    }
  }

  const Lists<>& rows_;
  std::vector<double> costs_, row_duals_, column_duals_, distances_;
  std::vector<int> row_of_, column_of_, reached_from_, closed_, touched_;
  std::vector<int> ties_;  ///< as near as the nearest column, so they need no heap
  std::vector<Offer> offers_, heap_;
  double shortest_ = unreached;
  int free_column_ = -1;
};

bool diagonal_is_largest(const Lists<>& rows, const std::vector<double>& sizes) {
  for (int row = 0; row < rows.size(); ++row) {
    const auto columns = rows[row];
    const auto diagonal = std::find(columns.begin(), columns.end(), row);
    if (diagonal == columns.end()) return false;
    if (sizes[rows.offsets[row] + (diagonal - columns.begin())] < 1) return false;
  }
  return true;
}

}  // namespace

std::vector<double> equilibrated_sizes(const Pattern& pattern, HostValues values) {
  std::vector<double> sizes(values.size());
  const std::vector<int>& offsets = pattern.rows.offsets;
  for (int row = 0; row < pattern.size(); ++row) {
    double largest = 0;
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const auto value = values[entry];
      const double size = value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
      sizes[entry] =
          is_finite(value.real()) && is_finite(value.imag()) && is_finite(size) ? size : 0;
      largest = std::max(largest, sizes[entry]);
    }
    if (largest == 0) continue;
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) sizes[entry] /= largest;
  }
  return sizes;
}

std::vector<int> match(const Pattern& pattern, const std::vector<double>& sizes) {
  if (diagonal_is_largest(pattern.rows, sizes)) return identity(pattern.size());
  return Matcher(pattern.rows, sizes).run();
}

}  // namespace spikelet::detail::lu

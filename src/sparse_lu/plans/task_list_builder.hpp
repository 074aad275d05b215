// Turns sums of products into the tasks and phases of a `TaskList`.
#pragma once

#include "../lists.hpp"

#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {

class TaskListBuilder {
 public:
  TaskListBuilder(int run, int targets)
      : is_serial_(run == 0), run_(run > 0 ? run : std::numeric_limits<int>::max()) {
    tasks_.reserve(targets);
    phases_.reserve(targets);
  }

  std::vector<Product> products;

  /// `ready(i)` is the first phase that can do product i, and does not fall from `begin` to `end`.
  template <class Ready>
  void add(int target, int begin, int end, Finish finish, int diagonal, int due,
           const Ready& ready) {
    if (end - begin > run_) {
      for (int next = begin + 1; next < end; ++next) {
        if (next - begin < run_ || ready(next) == ready(next - 1)) continue;
        emit(ready(next - 1), target, std::exchange(begin, next), next, Finish::nothing, 0);
      }
    }
    emit(due, target, begin, end, finish, diagonal);
  }

  /// Like tasks stand together, so that the workers of a warp take the same branches.
  TaskList finish(int phase_count) && {
    TaskList list;
    const std::vector<int> order = by_finish();
    list.phases = group<Task>(phase_count, [&](const auto& add) {
      for (const int i : order) add(phases_[i], tasks_[i]);
    });
    std::vector<int>& offsets = list.phases.offsets;
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    if (is_serial_ && offsets.size() > 2) offsets = {0, offsets.back()};
    list.products = std::move(products);
    return list;
  }

 private:
  std::vector<int> by_finish() const {
    const auto each = [&](const auto& add) {
      for (int i = 0; i < std::ssize(tasks_); ++i) add((tasks_[i].finish + 3) % 4, i);
    };
    return group(4, each).items;
  }

  void emit(int phase, int target, int begin, int end, Finish finish, int diagonal) {
    tasks_.push_back({target, begin, diagonal, static_cast<unsigned>(end - begin),
                      static_cast<unsigned>(finish)});
    phases_.push_back(phase);
  }

  bool is_serial_;
  int run_;
  std::vector<Task> tasks_;
  std::vector<int> phases_;
};

}  // namespace spikelet::detail::lu

// Turns sums of products into the tasks and phases of a `Schedule`.
#pragma once

#include "lists.hpp"

#include <spikelet/sparse_lu/tile_plan.hpp>

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {

class Scheduler {
 public:
  explicit Scheduler(int run)
      : is_serial_(run == 0), run_(run > 0 ? run : std::numeric_limits<int>::max()) {}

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
  Schedule finish(int phase_count) && {
    Schedule schedule;
    schedule.phases = group<Task>(phase_count, [&](const auto& add) {
      for (const auto& tasks : by_finish_) {
        for (const auto& [phase, task] : tasks) add(phase, task);
      }
    });
    std::vector<int>& offsets = schedule.phases.offsets;
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    if (is_serial_ && offsets.size() > 2) offsets = {0, offsets.back()};
    schedule.products = std::move(products);
    return schedule;
  }

 private:
  void emit(int phase, int target, int begin, int end, Finish finish, int diagonal) {
    const auto kind = static_cast<unsigned>(finish);
    by_finish_[(kind + 3) % 4].emplace_back(
        phase, Task{target, begin, diagonal, static_cast<unsigned>(end - begin), kind});
  }

  bool is_serial_;
  int run_;
  std::vector<std::pair<int, Task>> by_finish_[4];
};

}  // namespace spikelet::detail::lu

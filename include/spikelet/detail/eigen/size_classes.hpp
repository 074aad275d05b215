// Picks the algorithm: the first class that takes a batch gives both the plan and the launch.
#pragma once

#include <spikelet/detail/eigen/batch.hpp>

namespace spikelet::detail::eigen {

/// Each class is an `InScratch`, a `ByBisection`, an `AcrossTeams` or an `InWorkspace`, smallest
/// first.
template <class... Classes>
struct SizeClasses {
  template <class T>
  static Plan choose(const Sizes& sizes, int concurrency) {
    int index = 0;
    static_cast<void>(
        ((Classes::template takes<T>(sizes, concurrency) || (++index, false)) || ...));
    Plan decided;
    with_class(index,
               [&]<class Class>(Class) { decided = Class::template plan<T>(sizes, concurrency); });
    decided.size_class = index;
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    with_class(decided.size_class,
               [&]<class Class>(Class) { Class::launch(label, exec, decided, batch, workspace); });
  }

  template <class Body>
  static void with_class(int index, const Body& body) {
    static_cast<void>(((index-- == 0 && (body(Classes{}), true)) || ...));
  }
};

}  // namespace spikelet::detail::eigen

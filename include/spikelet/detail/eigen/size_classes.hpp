// Picks the algorithm: the largest matrix of a batch gives its class, and the class gives both the
// plan and the launch.
#pragma once

#include <spikelet/detail/eigen/batch.hpp>

namespace spikelet::detail::eigen {

/// Each class is an `InScratch` or an `InWorkspace`, smallest first.
template <class... Classes>
struct SizeClasses {
  /// Calls `body` with the first class that takes size `n`.
  template <class Body>
  static void choose(int n, const Body& body) {
    static_cast<void>(((n <= Classes::largest && (body(Classes{}), true)) || ...));
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    Plan decided;
    choose(sizes.largest,
           [&]<class Class>(Class) { decided = Class::template plan<T>(sizes, concurrency); });
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    choose(batch.sizes.largest,
           [&]<class Class>(Class) { Class::launch(label, exec, decided, batch, workspace); });
  }
};

}  // namespace spikelet::detail::eigen

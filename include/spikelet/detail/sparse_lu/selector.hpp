// Turns a caller's subset into a `Selection`, and remembers an index that was out of range.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/sparse_lu/kernels/selection.hpp>

#include <algorithm>
#include <string>

namespace spikelet::detail::lu {

template <class Item, class Exec>
Buffer<Item, Exec> allocate_zeros(const Exec& exec, const std::string& label, int count) {
  return Buffer<Item, Exec>(Kokkos::view_alloc(exec, label), count);
}

template <class Exec>
class Selector {
 public:
  Selector(const Exec& exec, int systems)
      : systems_(systems),
        lists_(
            allocate<int>(exec, "spikelet::sparse_lu::selection", (std::int64_t{2} * systems) + 2)),
        status_(allocate_zeros<Status>(exec, "spikelet::sparse_lu::subset_status", 2)),
        bad_index_(allocate<std::int64_t>(exec, "spikelet::sparse_lu::bad_index", 1)) {}

  void check(const char* call, const SubsetRef& subset) const {
    if (subset.kind != SubsetRef::Kind::mask) return;
    require_extent(call, "mask", "items", subset.count, systems_);
  }

  /// The systems of `subset` that have this `rescuer` in `states`. Takes the place of the last.
  Selection select(const Exec& exec, const SubsetRef& subset, int rescuer = any_rescuer,
                   const FactorState* states = nullptr) const {
    if (subset.kind == SubsetRef::Kind::all && rescuer == any_rescuer) return {systems_};
    const std::int64_t items = subset.kind == SubsetRef::Kind::list ? subset.count : systems_;
    int* const flags = lists_.data();
    int* const list = flags + systems_ + 1;
    const char* label = "spikelet::sparse_lu::select";
    launch_range(label, exec, systems_ + 1, Fill<int>{flags, 0});
    launch_range(
        label, exec, items,
        Select{subset, systems_, rescuer, states, flags, list, status_.data(), bad_index_.data()});
    return {static_cast<int>(std::min<std::int64_t>(items, systems_)), flags + systems_, list,
            flags};
  }

  /// Fences. Throws once for the bad indices so far.
  void throw_if_bad(const Exec& exec, const char* call) const {
    if (download(exec, status_.data(), 1)[0] == Status::ok) return;
    launch_range("spikelet::sparse_lu::select", exec, 1, Fill<Status>{status_.data(), Status::ok});
    throw_invalid(call, "a list of systems held the index " +
                            std::to_string(download(exec, bad_index_.data(), 1)[0]) +
                            ", but the batch has " + std::to_string(systems_));
  }

  const Status* status() const { return status_.data(); }
  std::int64_t bytes() const { return (std::int64_t{8} * systems_) + 24; }

 private:
  int systems_;
  Buffer<int, Exec> lists_;
  Buffer<Status, Exec> status_;  ///< a whole word of 8 bytes
  Buffer<std::int64_t, Exec> bad_index_;
};

}  // namespace spikelet::detail::lu

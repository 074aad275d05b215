// Turns a caller's subset into a `Selection`, and remembers an index that was out of range.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/sparse_lu/kernels/selection.hpp>

#include <algorithm>
#include <string>
#include <vector>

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
        list_(allocate<int>(exec, "spikelet::sparse_lu::selection",
                            std::int64_t{systems} + (systems % 2))),
        stamps_(allocate_zeros<std::int64_t>(exec, "spikelet::sparse_lu::stamps", systems)),
        ledger_(allocate_zeros<SelectionLedger>(exec, "spikelet::sparse_lu::ledger", 1)),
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
    const auto groups =
        static_cast<int>(std::max<std::int64_t>(1, divide_up(items, width * rounds)));
    launch_groups<TeamShape<width, 1>>(
        "spikelet::sparse_lu::select", exec, groups, 0,
        Select<rounds>{subset, items, groups, systems_, rescuer, states, ledger_.data(),
                       stamps_.data(), list_.data(), status_.data(), bad_index_.data()});
    return {static_cast<int>(std::min<std::int64_t>(items, systems_)), list_.data(), ledger_.data(),
            stamps_.data()};
  }

  /// For each system, whether `subset` holds it. Fences.
  std::vector<bool> members(const Exec& exec, const SubsetRef& subset) const {
    const Selection selection = select(exec, subset);
    std::vector<bool> found(systems_, !selection.is_subset());
    if (!selection.is_subset()) return found;
    const int count = download(exec, ledger_.data(), 1)[0].count;
    for (const int system : download(exec, list_.data(), count)) found[system] = true;
    return found;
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
  std::int64_t bytes() const {
    return static_cast<std::int64_t>((list_.size() * sizeof(int)) +
                                     (stamps_.size() * sizeof(std::int64_t)) +
                                     sizeof(SelectionLedger) + 16);
  }

 private:
  static constexpr int width = is_device<Exec> ? max_width<Exec> : 4;
  static constexpr int rounds = is_device<Exec> ? 4 : 16;

  int systems_;
  Buffer<int, Exec> list_;  ///< whole words of 8 bytes
  Buffer<std::int64_t, Exec> stamps_;
  Buffer<SelectionLedger, Exec> ledger_;
  Buffer<Status, Exec> status_;  ///< a whole word of 8 bytes
  Buffer<std::int64_t, Exec> bad_index_;
};

}  // namespace spikelet::detail::lu

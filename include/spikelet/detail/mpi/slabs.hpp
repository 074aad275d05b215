// Where a rank's rows lie in the whole systems, and how its arrays go through MPI.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/mpi/ranks.hpp>
#include <spikelet/detail/tridiagonal/call/arguments.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace spikelet::detail::tridiagonal {

/// Each rank holds a slab of every system, and looks after the top of the tree for a slice of them.
template <class Exec>
class Slabs {
 public:
  Slabs(MPI_Comm communicator, bool takes_device_memory)
      : ranks_(communicator), stages_(is_device<Exec> && !takes_device_memory) {}

  /// Checks what no solve over ranks takes, and makes room for messages of up to `item_bytes` for
  /// each system.
  void set_up(std::string_view call, std::int64_t systems, const TridiagonalOptions& options,
              std::int64_t item_bytes) {
    // MPI counts a message's bytes in an int.
    require_range(call, "the count of systems", systems, 0,
                  std::numeric_limits<int>::max() / item_bytes);
    if (options.pinned_row >= 0 || options.accumulate_status) {
      throw_invalid(call, "pinned_row and accumulate_status do not work over ranks");
    }
    if (stages_) stage_.resize(shares(std::max<std::int64_t>(systems, 1)) * item_bytes);
  }

  /// Collective, as are the exchanges.
  void join(const Exec& exec, std::string_view call, TridiagonalShape shape,
            const TridiagonalOptions& options) {
    ranks_.require_same(call, "the count of systems", shape.systems);
    ranks_.require_same(call, "the option pivoting", static_cast<int>(options.pivoting));
    ranks_.require_same(call, "the option periodic", options.periodic ? 1 : 0);
    ranks_.require_same(call, "the option check_condition", options.check_condition ? 1 : 0);
    const std::vector<std::int64_t> offsets = ranks_.offsets(shape.rows);
    const int own = ranks_.own();
    position_ = SlabPosition{offsets[own] > 0, offsets[own + 1] < offsets.back(),
                             offsets.back() - shape.rows};
    const auto neighbour = [&](int step) {
      if (shape.rows == 0) return -1;
      for (int place = own + step;; place += step) {
        const int rank = (place + ranks_.count()) % ranks_.count();
        if (rank != place && !options.periodic) return -1;
        if (offsets[rank + 1] > offsets[rank]) return rank;
      }
    };
    previous_ = neighbour(-1);
    next_ = neighbour(1);
    ranks_.together([&] { row_offsets_ = upload(exec, "spikelet::mpi::offsets", offsets); });
  }

  const Ranks& ranks() const { return ranks_; }
  SlabPosition position() const { return position_; }
  /// On the device: where each rank's rows start, and then their total.
  const std::int64_t* row_offsets() const { return row_offsets_.data(); }
  std::size_t bytes() const { return stage_.size() + (row_offsets_.size() * sizeof(std::int64_t)); }

  std::int64_t slice(std::int64_t systems) const { return divide_up(systems, ranks_.count()); }
  /// The items of an array that is traded.
  std::int64_t shares(std::int64_t systems) const { return slice(systems) * ranks_.count(); }
  std::int64_t first_of_slice(std::int64_t systems) const {
    return std::min(systems, ranks_.own() * slice(systems));
  }
  std::int64_t count_in_slice(std::int64_t systems) const {
    return std::min(slice(systems), systems - first_of_slice(systems));
  }

  /// From items by system to those of this rank's slice by rank, or back.
  template <class Item>
  void trade(const Exec& exec, const Buffer<Item, Exec>& items) {
    const std::size_t bytes = items.size() * sizeof(Item);
    exchange(exec, items.data(), bytes, [&](void* all) {
      ranks_.trade_in_place(all, static_cast<int>(bytes / ranks_.count()));
    });
  }

  /// Of two neighbouring runs of `count` items, the first goes to the next slab, or else to the
  /// previous one, where it becomes the second.
  template <class Item>
  void pass_on(const Exec& exec, Item* items, std::int64_t count, bool to_next) {
    exchange(exec, items, 2 * count * sizeof(Item), [&](void* both) {
      ranks_.pass_on(both, static_cast<int>(count * sizeof(Item)), to_next ? next_ : previous_,
                     to_next ? previous_ : next_);
    });
  }

  void take_worst(const Exec& exec, Status* statuses, std::int64_t systems) {
    exchange(exec, statuses, systems * sizeof(Status),
             [&](void* all) { ranks_.take_worst(all, static_cast<int>(systems)); });
  }

 private:
  using Memory = typename Exec::memory_space;

  /// Runs `collective` on the items where they lie, or on a copy in host memory.
  template <class Collective>
  void exchange(const Exec& exec, void* items, std::size_t bytes, const Collective& collective) {
    if (bytes == 0) return;
    const Region region("spikelet::mpi::exchange");
    if (!stages_) {
      exec.fence("spikelet::mpi::exchange");
      collective(items);
      return;
    }
    copy_bytes_and_wait<Kokkos::HostSpace, Memory>(exec, stage_.data(), items, bytes);
    collective(stage_.data());
    copy_bytes_and_wait<Memory, Kokkos::HostSpace>(exec, items, stage_.data(), bytes);
  }

  Ranks ranks_;
  bool stages_;
  SlabPosition position_;
  int previous_ = -1;  ///< the nearest ranks that have rows, if this one has any
  int next_ = -1;
  Buffer<std::int64_t, Exec> row_offsets_;
  std::vector<char> stage_;
};

}  // namespace spikelet::detail::tridiagonal

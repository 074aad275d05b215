// The exchanges around the tridiagonal driver, which holds all the kernels.
#pragma once

#include <spikelet/detail/mpi/ranks.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

namespace spikelet::detail::tridiagonal {

/// Each rank holds a slab of every system, and solves the top of the tree for a slice of them. The
/// constructor and `solve` are collective.
template <class T, class Exec>
class MpiDriver {
 public:
  static constexpr std::string_view name = "MpiTridiagonalSolver";

  MpiDriver(const Exec& exec, MPI_Comm communicator, const Operand<const T>& x,
            const TridiagonalOptions& options, bool takes_device_memory)
      : ranks_(communicator), stages_(is_device<Exec> && !takes_device_memory) {
    ranks_.together([&] { set_up(exec, shape_of(name, x, options.axis), options); });
    ranks_.require_same(name, "the count of systems", systems());
    ranks_.require_same(name, "the option pivoting", static_cast<int>(options.pivoting));
    ranks_.require_same(name, "the option periodic", options.periodic ? 1 : 0);
    ranks_.require_same(name, "the option check_condition", options.check_condition ? 1 : 0);
    const std::int64_t rows = driver_->shape().rows;
    const std::vector<std::int64_t> offsets = ranks_.offsets(rows);
    position_ = SlabPosition{offsets[ranks_.own()] > 0, offsets[ranks_.own() + 1] < offsets.back(),
                             offsets.back() - rows};
    ranks_.together([&] { row_offsets_ = upload(exec, "spikelet::mpi::offsets", offsets); });
  }

  void solve(const Exec& exec, const Arguments<T>& arguments) {
    Problem<T> slab;
    ranks_.together([&] {
      slab = driver_->reduce(exec, arguments, position_, interfaces_.data(), profiles_.data());
    });
    trade(exec, interfaces_);
    trade(exec, profiles_);
    const std::int64_t first = std::min(systems(), ranks_.own() * slice());
    const std::int64_t count = std::min(slice(), systems() - first);
    Driver<T, Exec>::solve_tops(
        exec, count,
        {interfaces_.data(), profiles_.data(), nodes_.data(), values_.data(), slice(),
         row_offsets_.data(), ranks_.count(), book().spare()});
    trade(exec, values_);
    trade(exec, profiles_);
    driver_->finish(exec, slab, values_.data(), profiles_.data());
    launch_range("spikelet::mpi::statuses", exec, count,
                 WorsenKernel{book().data() + first, book().spare()});
    if (systems() == 0) return;
    exchange(exec, book().data(), systems() * sizeof(Status),
             [&](void* statuses) { ranks_.take_worst(statuses, static_cast<int>(systems())); });
  }

  const StatusBook<Exec>& book() const { return *driver_->book(); }

  /// On the device and on the host.
  std::size_t bytes() const {
    constexpr std::size_t for_each = sizeof(InterfaceRows<T>) + sizeof(Profile<RealOf<T>>) +
                                     sizeof(Node<T>) + sizeof(InterfaceValues<T>);
    return driver_->bytes() + book().bytes() + (nodes_.size() * for_each) + stage_.size() +
           (row_offsets_.size() * sizeof(std::int64_t));
  }

 private:
  using Memory = typename Exec::memory_space;

  std::int64_t systems() const { return driver_->shape().systems; }
  std::int64_t slice() const { return divide_up(systems(), ranks_.count()); }

  void set_up(const Exec& exec, TridiagonalShape shape, const TridiagonalOptions& options) {
    // MPI counts a message's bytes in an int.
    constexpr std::int64_t most_systems =
        std::numeric_limits<int>::max() / sizeof(InterfaceRows<T>);
    require_range(name, "the count of systems", shape.systems, 0, most_systems);
    if (options.pinned_row >= 0 || options.accumulate_status) {
      throw_invalid(name, "pinned_row and accumulate_status do not work over ranks");
    }
    driver_ = std::make_unique<Driver<T, Exec>>(exec, name, shape, options, Part::slab);
    const std::int64_t shares = slice() * ranks_.count();
    interfaces_ = allocate<InterfaceRows<T>>(exec, "spikelet::mpi::interfaces", shares);
    profiles_ = allocate<Profile<RealOf<T>>>(exec, "spikelet::mpi::profiles", shares);
    nodes_ = allocate<Node<T>>(exec, "spikelet::mpi::nodes", shares);
    values_ = allocate<InterfaceValues<T>>(exec, "spikelet::mpi::values", shares);
    if (stages_) stage_.resize(shares * sizeof(InterfaceRows<T>));
  }

  /// Runs `collective` on the items where they lie, or on a copy in host memory.
  template <class Collective>
  void exchange(const Exec& exec, void* items, std::size_t bytes, const Collective& collective) {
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

  /// From items by system to those of this rank's slice by rank, or back.
  template <class Item>
  void trade(const Exec& exec, const Buffer<Item, Exec>& items) {
    if (items.size() == 0) return;
    exchange(exec, items.data(), items.size() * sizeof(Item), [&](void* all) {
      ranks_.trade_in_place(all, static_cast<int>(slice() * sizeof(Item)));
    });
  }

  Ranks ranks_;
  bool stages_;
  SlabPosition position_;
  std::unique_ptr<Driver<T, Exec>> driver_;
  Buffer<std::int64_t, Exec> row_offsets_;
  Buffer<InterfaceRows<T>, Exec> interfaces_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<Node<T>, Exec> nodes_;
  Buffer<InterfaceValues<T>, Exec> values_;
  std::vector<char> stage_;
};

}  // namespace spikelet::detail::tridiagonal

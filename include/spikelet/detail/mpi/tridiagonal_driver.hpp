// The exchanges around the tridiagonal driver, which holds all the kernels.
#pragma once

#include <spikelet/detail/mpi/ranks.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

namespace spikelet::detail::tridiagonal {

/// Each rank holds a slab. The constructor and `solve` are collective.
template <class T, class Exec>
class MpiDriver {
 public:
  static constexpr std::string_view name = "MpiTridiagonalSolver";

  MpiDriver(const Exec& exec, MPI_Comm communicator, const Operand<const T>& x,
            const TridiagonalOptions& options)
      : ranks_(communicator) {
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
    exchange(exec, interfaces_, host_interfaces_);
    exchange(exec, profiles_, host_profiles_);
    driver_->finish_share(exec, slab,
                          {interfaces_.data(), profiles_.data(), systems(), row_offsets_.data(),
                           ranks_.count(), ranks_.own(), values_.data(), statuses_.data()});
    share_statuses(exec);
  }

  const Buffer<Status, Exec>& statuses() const { return statuses_; }

  /// On the device and on the host.
  std::size_t bytes() const {
    const std::size_t exchanged = (interfaces_.size() * sizeof(InterfaceRows<T>)) +
                                  (profiles_.size() * sizeof(Profile<RealOf<T>>)) +
                                  (statuses_.size() * sizeof(Status));
    return driver_->bytes() + (2 * exchanged) + (values_.size() * sizeof(InterfaceValues<T>)) +
           (row_offsets_.size() * sizeof(std::int64_t));
  }

 private:
  using Memory = typename Exec::memory_space;

  std::int64_t systems() const { return driver_->shape().systems; }

  void set_up(const Exec& exec, TridiagonalShape shape, const TridiagonalOptions& options) {
    // MPI counts a message's bytes in an int.
    constexpr std::int64_t most_systems =
        std::numeric_limits<int>::max() / sizeof(InterfaceRows<T>);
    require_range(name, "the count of systems", shape.systems, 0, most_systems);
    driver_ = std::make_unique<Driver<T, Exec>>(exec, name, shape, options, Part::slab);
    const std::int64_t shares = shape.systems * ranks_.count();
    interfaces_ = allocate<InterfaceRows<T>>(exec, "spikelet::mpi::interfaces", shares);
    profiles_ = allocate<Profile<RealOf<T>>>(exec, "spikelet::mpi::profiles", shares);
    values_ = allocate<InterfaceValues<T>>(exec, "spikelet::mpi::values", shape.systems);
    host_interfaces_.resize(interfaces_.size());
    host_profiles_.resize(profiles_.size());
    host_statuses_.assign(shape.systems, Status::ok);
    statuses_ = upload(exec, "spikelet::mpi::statuses", host_statuses_);
  }

  // Messages go through host memory, so any MPI will do.
  template <class Item>
  void exchange(const Exec& exec, const Buffer<Item, Exec>& items, std::vector<Item>& host) {
    const Region region("spikelet::mpi::exchange");
    const std::size_t own_bytes = systems() * sizeof(Item);
    copy_bytes_and_wait<Kokkos::HostSpace, Memory>(exec, host.data() + (ranks_.own() * systems()),
                                                   items.data(), own_bytes);
    ranks_.gather_in_place(host.data(), static_cast<int>(own_bytes));
    copy_bytes_and_wait<Memory, Kokkos::HostSpace>(exec, items.data(), host.data(),
                                                   own_bytes * ranks_.count());
  }

  void share_statuses(const Exec& exec) {
    const Region region("spikelet::mpi::share_statuses");
    const std::size_t size = systems() * sizeof(Status);
    copy_bytes_and_wait<Kokkos::HostSpace, Memory>(exec, host_statuses_.data(), statuses_.data(),
                                                   size);
    ranks_.take_worst(host_statuses_);
    copy_bytes_and_wait<Memory, Kokkos::HostSpace>(exec, statuses_.data(), host_statuses_.data(),
                                                   size);
  }

  Ranks ranks_;
  SlabPosition position_;
  std::unique_ptr<Driver<T, Exec>> driver_;
  Buffer<std::int64_t, Exec> row_offsets_;
  Buffer<InterfaceRows<T>, Exec> interfaces_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<InterfaceValues<T>, Exec> values_;
  Buffer<Status, Exec> statuses_;
  std::vector<InterfaceRows<T>> host_interfaces_;
  std::vector<Profile<RealOf<T>>> host_profiles_;
  std::vector<Status> host_statuses_;
};

}  // namespace spikelet::detail::tridiagonal

// The exchanges around the tridiagonal driver, which holds all the kernels.
#pragma once

#include <spikelet/detail/mpi/slabs.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace spikelet::detail::tridiagonal {

/// The constructor and `solve` are collective.
template <class T, class Exec>
class MpiDriver {
 public:
  static constexpr std::string_view name = "MpiTridiagonalSolver";

  MpiDriver(const Exec& exec, MPI_Comm communicator, const Operand<const T>& x,
            const TridiagonalOptions& options, bool takes_device_memory)
      : slabs_(communicator, takes_device_memory) {
    slabs_.ranks().together([&] { set_up(exec, shape_of(name, x, options.axis), options); });
    slabs_.join(exec, name, driver_->shape(), options);
  }

  void solve(const Exec& exec, const Arguments<T>& arguments) {
    const std::int64_t systems = driver_->shape().systems;
    Problem<T> slab;
    slabs_.ranks().together([&] {
      slab =
          driver_->reduce(exec, arguments, slabs_.position(), interfaces_.data(), profiles_.data());
    });
    slabs_.trade(exec, interfaces_);
    slabs_.trade(exec, profiles_);
    const std::int64_t count = slabs_.count_in_slice(systems);
    Driver<T, Exec>::solve_tops(
        exec, count,
        {interfaces_.data(), profiles_.data(), nodes_.data(), values_.data(), slabs_.slice(systems),
         slabs_.row_offsets(), slabs_.ranks().count(), book().spare()});
    slabs_.trade(exec, values_);
    slabs_.trade(exec, profiles_);
    driver_->finish(exec, slab, values_.data(), profiles_.data());
    launch_range("spikelet::mpi::statuses", exec, count,
                 WorsenKernel{book().data() + slabs_.first_of_slice(systems), book().spare()});
    slabs_.take_worst(exec, book().data(), systems);
  }

  const StatusBook<Exec>& book() const { return *driver_->book(); }

  /// On the device and on the host.
  std::size_t bytes() const {
    constexpr std::size_t for_each = sizeof(InterfaceRows<T>) + sizeof(Profile<RealOf<T>>) +
                                     sizeof(Node<T>) + sizeof(InterfaceValues<T>);
    return driver_->bytes() + book().bytes() + (nodes_.size() * for_each) + slabs_.bytes();
  }

 private:
  void set_up(const Exec& exec, TridiagonalShape shape, const TridiagonalOptions& options) {
    slabs_.set_up(name, shape.systems, options, sizeof(InterfaceRows<T>));
    driver_ = std::make_unique<Driver<T, Exec>>(exec, name, shape, options, Part::slab);
    const std::int64_t shares = slabs_.shares(shape.systems);
    interfaces_ = allocate<InterfaceRows<T>>(exec, "spikelet::mpi::interfaces", shares);
    profiles_ = allocate<Profile<RealOf<T>>>(exec, "spikelet::mpi::profiles", shares);
    nodes_ = allocate<Node<T>>(exec, "spikelet::mpi::nodes", shares);
    values_ = allocate<InterfaceValues<T>>(exec, "spikelet::mpi::values", shares);
  }

  Slabs<Exec> slabs_;
  std::unique_ptr<Driver<T, Exec>> driver_;
  Buffer<InterfaceRows<T>, Exec> interfaces_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<Node<T>, Exec> nodes_;
  Buffer<InterfaceValues<T>, Exec> values_;
};

}  // namespace spikelet::detail::tridiagonal

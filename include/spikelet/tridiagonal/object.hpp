// What `TridiagonalSolver` and `TridiagonalFactors` have in common.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spikelet {

/// The base of the two classes. Copies share their memory.
template <ScalarType T, ExecutionSpace Exec>
class TridiagonalObject {
 public:
  /// The scalar of a solver's `b` and `x`, or of the diagonals of factors.
  using value_type = T;
  /// Where the solves run.
  using execution_space = Exec;

  /// One for each system of the last solve, or with `accumulate_status` the worst since the last
  /// reset. Of the axes that count systems, the last runs fastest. Does not fence.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.statuses();
  }

  /// Queues setting every status to ok.
  void reset_status(const Exec& exec) { driver_.book()->reset(exec); }

  /// The index in the last solve's `x` of this system's first row.
  std::array<std::int64_t, 4> index_of(std::int64_t system) const {
    return driver_.book()->axes().index_of(system);
  }

  /// Fences, and throws a `NumericalError` unless every status is ok. Its message gives the index
  /// in `x` of the first that is not.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region(check_region_);
    driver_.book()->throw_on_failure(exec, driver_.call());
  }

  /// The rows that each solve must have, and the most systems.
  TridiagonalShape shape() const { return driver_.shape(); }

  /// All the memory that the object holds, statuses included.
  std::size_t bytes() const { return driver_.bytes() + driver_.book()->bytes(); }

 protected:
  using Driver = detail::tridiagonal::Driver<T, Exec>;

  /// The region lasts while the driver is made. `check_region` is that of `throw_on_failure`.
  TridiagonalObject(const detail::Region& /*region*/, const char* check_region, const Exec& exec,
                    std::string_view name, TridiagonalShape shape,
                    const TridiagonalOptions& options)
      : check_region_(check_region), driver_(exec, name, shape, options) {}

  Driver& driver() { return driver_; }

 private:
  const char* check_region_;
  Driver driver_;
};

}  // namespace spikelet

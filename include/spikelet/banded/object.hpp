// What the solvers and the factors of banded.hpp have in common.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/banded/driver.hpp>

#include <cstddef>

namespace spikelet {

/// A view of rank `Least` to `Most` that takes the solutions.
template <class X, class Exec, int Least, int Most>
concept BandedSolution = OutputView<X, ScalarOf<X>, Exec, Least, Most> && ScalarType<ScalarOf<X>>;

/// A view with the rank and the scalar type of `X`.
template <class B, class X, class Exec>
concept BandedRhs = InputView<B, ScalarOf<X>, Exec, static_cast<int>(X::rank)>;

/// The base of the four classes. Copies share their memory.
template <ScalarType T, ExecutionSpace Exec>
class BandedObject {
 public:
  /// The scalar of all views.
  using value_type = T;
  /// Where the work runs.
  using execution_space = Exec;

  /// One for each system, from the last call. Of two axes that count systems, the later runs
  /// fastest. Does not fence.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.statuses();
  }

  /// Fences, and throws a `NumericalError` unless every system of the last call is ok.
  void throw_on_failure(const Exec& exec) const { driver_.throw_on_failure(exec); }

  /// All the memory that the object holds, statuses included.
  std::size_t bytes() const { return driver_.bytes(); }

 protected:
  using Driver = detail::banded::Driver<T, Exec>;

  /// The region lasts while the driver is made.
  template <class... Arguments>
  explicit BandedObject(const detail::Region& /*region*/, const Arguments&... arguments)
      : driver_(arguments...) {}

  const Driver& driver() const { return driver_; }

 private:
  Driver driver_;
};

}  // namespace spikelet

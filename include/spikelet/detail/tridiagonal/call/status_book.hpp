// A solver's statuses, and what it takes to name a failed system by its place in the grid.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/tridiagonal/call/arguments.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace spikelet::detail::tridiagonal {

template <class Exec>
class StatusBook {
 public:
  StatusBook(const Exec& exec, std::int64_t systems, bool accumulates)
      : storage_(Kokkos::view_alloc(exec, "spikelet::tridiagonal::statuses"), 2 * systems),
        most_(systems),
        used_(systems),
        accumulates_(accumulates) {}

  /// Notes the shape of a solve.
  void start(const Axes& axes) {
    if (!accumulates_) used_ = axes.systems;
    if (accumulates_ && axes_.extent[0] != 0 && axes_.extent != axes.extent) is_mixed_ = true;
    axes_ = axes;
  }

  void reset(const Exec& exec) {
    launch_range("spikelet::tridiagonal::reset", exec, most_, Reset{data()});
    axes_ = Axes();
    is_mixed_ = false;
  }

  Status* data() const { return storage_.data(); }
  /// For kernels whose statuses are not yet the caller's.
  Status* spare() const { return data() + most_; }
  const Axes& axes() const { return axes_; }
  std::size_t bytes() const { return storage_.size() * sizeof(Status); }

  Buffer<Status, Exec> statuses() const {
    return {storage_, std::pair<std::int64_t, std::int64_t>(0, used_)};
  }

  /// Fences.
  void throw_on_failure(const Exec& exec, std::string_view call) const {
    try {
      throw_unless_ok(exec, {data(), {used_}, {1}}, call);
    } catch (const NumericalError& error) {
      if (axes_.rank == 1 || is_mixed_) throw;
      const auto index = axes_.index_of(error.failures().first);
      std::string message = std::string(error.what()) + ", at x(";
      for (int i = 0; i < axes_.rank; ++i) {
        message += i == axes_.along ? ":" : std::to_string(index[i]);
        message += i + 1 < axes_.rank ? ", " : ")";
      }
      throw NumericalError(message, error.failures());
    }
  }

  struct Reset {
    Status* statuses;

    KOKKOS_FUNCTION void operator()(std::int64_t system) const { statuses[system] = Status::ok; }
  };

 private:
  Buffer<Status, Exec> storage_;
  std::int64_t most_;
  std::int64_t used_;
  bool accumulates_;
  bool is_mixed_ = false;  ///< solves of several shapes have accumulated
  Axes axes_;
};

}  // namespace spikelet::detail::tridiagonal

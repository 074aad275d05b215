// A time loop repeats its call, if with other arrays. Telling that it is a repeat costs far less
// than checking and arranging the arguments again, which a small solve on a GPU would wait for.
#pragma once

#include <spikelet/detail/tridiagonal/call/arguments.hpp>

#include <array>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Arguments that have passed their checks.
template <class T>
class LastCall {
 public:
  LastCall() = default;
  LastCall(const Arguments<T>& checked, int concurrency)
      : arguments_(checked),
        concurrency_(concurrency),
        x_bytes_(bytes_of(checked.x)),
        input_bytes_{bytes_of(checked.lower), bytes_of(checked.diag),   bytes_of(checked.upper),
                     bytes_of(checked.b),     bytes_of(checked.shifts), bytes_of(checked.lengths)} {
  }

  /// Whether these would pass too, and make the same task but for its addresses. An input must lie
  /// clear of x, or as far from it as before.
  bool is_repeated_by(const Arguments<T>& given, int concurrency) const {
    const Arguments<T>& last = arguments_;
    const auto repeats = [&](const auto& input, const auto& last_input, std::int64_t bytes) {
      if (input.rank == 0) return last_input.rank == 0;
      const std::int64_t distance = address_of(input) - address_of(given.x);
      return is_alike(input, last_input) &&
             (distance >= x_bytes_ || -distance >= bytes ||
              distance == address_of(last_input) - address_of(last.x));
    };
    return concurrency == concurrency_ && given.op == last.op && is_alike(given.x, last.x) &&
           repeats(given.lower, last.lower, input_bytes_[0]) &&
           repeats(given.diag, last.diag, input_bytes_[1]) &&
           repeats(given.upper, last.upper, input_bytes_[2]) &&
           repeats(given.b, last.b, input_bytes_[3]) &&
           repeats(given.shifts, last.shifts, input_bytes_[4]) &&
           repeats(given.lengths, last.lengths, input_bytes_[5]);
  }

 private:
  template <class Item>
  static std::int64_t address_of(const Operand<Item>& operand) {
    return reinterpret_cast<std::intptr_t>(operand.array.data);
  }

  /// From the first to the last, gaps included.
  template <class Item>
  static std::int64_t bytes_of(const Operand<Item>& operand) {
    Footprint footprint({}, operand.array);
    footprint.item_bytes *= operand.words;
    return footprint.last_byte() + 1 - footprint.start;
  }

  /// Also in its place in a chunk.
  template <class Item>
  static bool is_alike(const Operand<Item>& one, const Operand<Item>& other) {
    if (one.rank != other.rank || one.words != other.words) return false;
    for (int axis = 0; axis < one.rank; ++axis) {
      if (one.array.extent[axis] != other.array.extent[axis] ||
          one.array.stride[axis] != other.array.stride[axis]) {
        return false;
      }
    }
    return (address_of(one) - address_of(other)) % 16 == 0;
  }

  Arguments<T> arguments_{};
  int concurrency_ = -1;
  std::int64_t x_bytes_ = 0;
  std::array<std::int64_t, 6> input_bytes_{};
};

/// Gives a problem the addresses of a call that repeats its own.
template <class T>
void point_at(const Arguments<T>& given, Problem<T>& problem) {
  problem.lower.data = (problem.transposed ? given.upper : given.lower).array.data;
  problem.diag.data = given.diag.array.data;
  problem.upper.data = (problem.transposed ? given.lower : given.upper).array.data;
  problem.b.data = given.b.array.data;
  problem.x.data = given.x.array.data;
  problem.edits.shifts.data = given.shifts.array.data;
  problem.edits.lengths.data = given.lengths.array.data;
}

}  // namespace spikelet::detail::tridiagonal

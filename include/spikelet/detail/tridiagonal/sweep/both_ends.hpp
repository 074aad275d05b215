// One real system in one thread of a caller's kernel, on a CPU. Two slots of a pack sweep it from
// its two ends and meet in the middle. That halves the chain of divisions, and a pack exchanges
// rows with no branch to mispredict.
#pragma once

#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// For two rows or more. Slot 0 goes down from the top, and the others up from the bottom.
template <class V, bool exchanges>
class SweepFromBothEnds {
  using T = ElementOf<V>;
  using Line = SweepLine<V>;
  using Formula = typename Line::Formula;
  /// The steps whose formulas lie on the stack. Earlier runs of them are eliminated twice.
  static constexpr std::int64_t kept = 256;
  static constexpr std::int64_t in_cache_line = host_cache_line / sizeof(T);

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit SweepFromBothEnds(const Problem<T>& problem)
      : problem_(problem), last_(problem.rows() - 1), steps_(problem.rows() / 2) {}

  /// Without `exchanges` it gives up, before it writes `x`, unless every pivot is stable.
  KOKKOS_FORCEINLINE_FUNCTION bool solve(T* work, Status& status) const {
    Formula formulas[kept];
    const std::int64_t last_run = (steps_ - 1) / kept;
    Line line;
    for (std::int64_t run = 0; run <= last_run; ++run) {
      if (run < last_run) save(line.carried, work, run);
      eliminate(line, run, formulas);
    }
    const T middle = meet(line);
    if (!exchanges && (any_of(line.has_grown) || line.flags.any())) return false;
    if (last_ % 2 == 0) at(problem_.x, steps_) = middle;
    for (std::int64_t run = last_run; run >= 0; --run) {
      if (run < last_run) {
        Line again;
        again.carried = saved(work, run);
        eliminate(again, run, formulas);
      }
      for (std::int64_t step = end_of(run) - 1; step >= run * kept; --step) {
        const V x = line.leave(formulas[step - (run * kept)]);
        at(problem_.x, step) = element(x, 0);
        at(problem_.x, last_ - step) = element(x, 1);
      }
    }
    SweepLine<T> whole = line.of_slot(0);
    whole.include(line.of_slot(1));
    status = status_of(whole, problem_, PackPosition{});
    return true;
  }

 private:
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static Item& at(const Strided<Item, 3>& array, std::int64_t row) {
    return array.data[row * array.stride[0]];
  }
  KOKKOS_FORCEINLINE_FUNCTION static V pair(T top, T bottom) {
    V both(bottom);
    set_element(both, 0, top);
    return both;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Formula in_all_slots(const Formula& row, int slot) {
    return {{V(element(row.a[0], slot)), V(element(row.a[1], slot))},
            {V(element(row.rhs[0], slot))}};
  }
  KOKKOS_FORCEINLINE_FUNCTION static void save(const Formula& row, T* work, std::int64_t run) {
    __builtin_memcpy(work + (run * (sizeof(Formula) / sizeof(T))), &row, sizeof row);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Formula saved(const T* work, std::int64_t run) {
    Formula row;
    __builtin_memcpy(static_cast<void*>(&row), work + (run * (sizeof(Formula) / sizeof(T))),
                     sizeof row);
    return row;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t end_of(std::int64_t run) const {
    return Kokkos::min((run + 1) * kept, steps_);
  }
  KOKKOS_FORCEINLINE_FUNCTION T lower(std::int64_t row) const {
    return at(problem_.lower, problem_.transposed ? row - 1 : row);
  }
  KOKKOS_FORCEINLINE_FUNCTION T upper(std::int64_t row) const {
    return at(problem_.upper, problem_.transposed ? row + 1 : row);
  }

  /// The thread's next system most likely follows this one in memory, and the hardware foresees
  /// neither its bottom rows nor interleaved ones. Interleaved systems share out the rows.
  KOKKOS_FORCEINLINE_FUNCTION void ask_for_neighbour(std::int64_t row) const {
    const auto ask_for = [&](const auto& array) {
      const auto start = reinterpret_cast<std::uintptr_t>(array.data);
      const std::uintptr_t share = start / sizeof(T) % in_cache_line;
      const std::uintptr_t offset = array.stride[0] == 1
                                        ? row + last_ + in_cache_line
                                        : ((row + share) * array.stride[0]) + in_cache_line;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the array
      prefetch(reinterpret_cast<const void*>(start + (offset * sizeof(T))));
    };
    ask_for(problem_.lower);
    ask_for(problem_.diag);
    ask_for(problem_.upper);
    ask_for(problem_.b);
    ask_for(problem_.x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void eliminate(Line& line, std::int64_t run,
                                             Formula* formulas) const {
    const std::int64_t end = end_of(run);
    for (std::int64_t top = run * kept; top < end; ++top) {
      const std::int64_t bottom = last_ - top;
      if (2 * top % in_cache_line == 0) ask_for_neighbour(2 * top);
      *formulas++ = line.template enter<exchanges>(
          top > 0 ? pair(lower(top), upper(bottom)) : V(0),
          pair(at(problem_.diag, top), at(problem_.diag, bottom)), pair(upper(top), lower(bottom)),
          pair(at(problem_.b, top), at(problem_.b, bottom)));
    }
  }

  /// The sweep from the top goes on through the middle row, if there is one, and ends with what the
  /// other has left of its rows. Turns both back, and returns the middle row's unknown.
  KOKKOS_FORCEINLINE_FUNCTION T meet(Line& line) const {
    const bool has_middle = last_ % 2 == 0;
    const Formula bottom = in_all_slots(line.carried, 1);
    line.carried = in_all_slots(line.carried, 0);
    Formula middle{};
    if (has_middle) {
      middle = line.template enter<exchanges>(V(lower(steps_)), V(at(problem_.diag, steps_)),
                                              V(upper(steps_)), V(at(problem_.b, steps_)));
    }
    // What is left of a row says nothing of the matrix's sizes.
    auto& side = line.sides[0];
    const auto load = side.load;
    const auto largest_row = line.largest_row;
    const Formula joint =
        line.template enter<exchanges>(bottom.a[0], bottom.a[1], V(0), bottom.rhs[0]);
    side.load = load;
    line.largest_row = largest_row;
    line.turn_back();
    const T below = element(line.leave(joint), 0);
    const T between = element(side.here, 0);
    if (has_middle) line.leave(middle);
    side.here = pair(element(side.here, 0), below);
    side.next = pair(element(side.next, 0), between);
    return between;
  }

  const Problem<T>& problem_;
  std::int64_t last_;
  std::int64_t steps_;
};

}  // namespace spikelet::detail::tridiagonal

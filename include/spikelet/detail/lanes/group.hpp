// A group of lanes: registers and shuffles on a device, arrays and loops on the host.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>
#include <spikelet/detail/lanes/arch/wave.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

/// How the groups that share a warp move.
enum class Flow : std::uint8_t {
  lockstep,     ///< all reach each group operation together, which makes shuffles cheapest
  independent,  ///< each may branch and loop by itself
};

/// Code outside `each` is run by every lane with the same values. Group operations belong there,
/// never inside `each`. Inside `each`, a lane touches only its own slot of a `Value`.
template <class Exec, int Width, Flow flow = Flow::lockstep>
class Lanes {
  static_assert(Width >= 1 && Width <= max_width<Exec> && (Width & (Width - 1)) == 0);
  static constexpr bool in_registers = is_device<Exec>;
  using Route = wave::Route;

 public:
  using execution_space = Exec;
  static constexpr int width = Width;
  /// Whether group operations may stand in branches and loops that other groups do not take.
  static constexpr bool may_branch =
      !in_registers || flow == Flow::independent || Width == max_width<Exec>;

  template <class T>
  struct Value {
    T slots[in_registers ? 1 : Width];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int lane) { return slots[in_registers ? 0 : lane]; }
    KOKKOS_FORCEINLINE_FUNCTION const T& operator[](int lane) const {
      return slots[in_registers ? 0 : lane];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit Lanes(int rank = 0, int lane = 0)
      : rank_(rank), lane_(lane) {}

  /// This group's number in its team.
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return rank_; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Body& body) const {
    if constexpr (in_registers) {
      body(lane_);
    } else {
      for (int lane = 0; lane < Width; ++lane) body(lane);
    }
  }

  /// Runs `body` in one lane.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    if (lane_ == 0) body();
  }

  /// The value that holds `body(lane)` in each lane.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION auto map(const Body& body) const {
    Value<std::decay_t<decltype(body(0))>> result;
    each([&](int lane) { result[lane] = body(lane); });
    return result;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T broadcast(const Value<T>& value, int source) const {
    return fetch<Route::index>(value, 0, source);
  }

  /// Lane i reads lane `source(i)`.
  template <class T, class Source>
  KOKKOS_FORCEINLINE_FUNCTION Value<T> gather(const Value<T>& value, const Source& source) const {
    return map([&](int lane) { return fetch<Route::index>(value, lane, source(lane)); });
  }

  /// Lane i reads lane i - distance; the first lanes keep their own value.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Value<T> shift_up(const Value<T>& value, int distance) const {
    return map([&](int lane) { return fetch<Route::up>(value, lane, distance); });
  }

  /// Lane i reads lane i + distance; the last lanes keep their own value.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Value<T> shift_down(const Value<T>& value, int distance) const {
    return map([&](int lane) { return fetch<Route::down>(value, lane, distance); });
  }

  /// Lane i reads lane i ^ bits.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Value<T> exchange(const Value<T>& value, int bits) const {
    return map([&](int lane) { return fetch<Route::butterfly>(value, lane, bits); });
  }

  /// Folds with a commutative operation, in the same tree on every back end.
  template <class T, class Operation>
  KOKKOS_FORCEINLINE_FUNCTION T reduce(Value<T> value, const Operation& operation) const {
    SPIKELET_UNROLL
    for (int half = Width / 2; half > 0; half /= 2) {
      if constexpr (in_registers) {
        value[0] = operation(value[0], fetch<Route::butterfly>(value, 0, half));
      } else {
        for (int i = 0; i < half; ++i) value[i] = operation(value[i], value[i + half]);
      }
    }
    return value[0];
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T sum(const Value<T>& value) const {
    return reduce(value, [](const T& a, const T& b) { return a + b; });
  }

  /// A NaN counts only where every lane holds one, so all lanes agree on the result.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T max(const Value<T>& value) const {
    if constexpr (std::is_floating_point_v<T>) {
      return reduce(value, [](T a, T b) { return Kokkos::fmax(a, b); });
    } else if constexpr (in_registers && Width == 32 && std::is_same_v<T, unsigned> &&
                         wave::has_max_instruction) {
      return wave::max_of_whole_wave(value[0]);
    } else {
      return reduce(value, [](T a, T b) { return a < b ? b : a; });
    }
  }

  /// The first lane that holds the largest value; lane 0 where all hold NaN.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION int arg_max(const Value<T>& value) const {
    const T largest = max(value);
    const wave::Mask holders = ballot(map([&](int lane) { return value[lane] == largest; }));
    return holders == 0 ? 0 : wave::lowest_bit(holders);
  }

  /// Bit i is lane i's vote.
  KOKKOS_FORCEINLINE_FUNCTION wave::Mask ballot(const Value<bool>& vote) const {
    wave::Mask bits = 0;
    if constexpr (in_registers && Width > 1) {
      bits = (wave::ballot(lanes_in_step(), vote[0]) >> first_in_wave()) & low_bits;
    } else {
      for (int lane = 0; lane < Width; ++lane) bits |= wave::Mask{vote[lane]} << lane;
    }
    return bits;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any(const Value<bool>& vote) const { return ballot(vote) != 0; }

  /// Whether any group in lockstep with this one votes true: the condition for a shared loop.
  KOKKOS_FORCEINLINE_FUNCTION bool any_in_step(bool vote) const {
    if constexpr (in_registers && flow == Flow::lockstep)
      vote = wave::ballot(lanes_in_step(), vote) != 0;
    return vote;
  }

  /// Makes each lane's writes to memory visible to the others of the group.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (in_registers && Width > 1) wave::sync(lanes_in_step());
  }

 private:
  static constexpr wave::Mask low_bits = ~wave::Mask{0} >> (64 - Width);

  KOKKOS_FORCEINLINE_FUNCTION int first_in_wave() const {
    return (rank_ * Width) & (max_width<Exec> - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION wave::Mask lanes_in_step() const {
    return flow == Flow::lockstep ? ~wave::Mask{0} : low_bits << first_in_wave();
  }

  template <Route route, class T>
  KOKKOS_FORCEINLINE_FUNCTION T fetch(const Value<T>& value, [[maybe_unused]] int lane,
                                      [[maybe_unused]] int where) const {
    if constexpr (Width == 1) {
      return value[0];
    } else if constexpr (in_registers) {
      return wave::shuffle<route, Width>(lanes_in_step(), value[0], where);
    } else if constexpr (route == Route::up) {
      return value[lane >= where ? lane - where : lane];
    } else if constexpr (route == Route::down) {
      return value[lane + where < Width ? lane + where : lane];
    } else {
      return value[(route == Route::butterfly ? lane ^ where : where) & (Width - 1)];
    }
  }

  int rank_;
  int lane_;
};

template <class Group, class T>
using PerLane = typename Group::template Value<T>;

}  // namespace spikelet::detail

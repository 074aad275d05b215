// The kernel that solves with kept factors. x holds what lies between its two passes.
#pragma once

#include <spikelet/detail/banded/kernels/front.hpp>
#include <spikelet/detail/banded/kernels/stage.hpp>
#include <spikelet/detail/banded/kernels/window.hpp>

#include <cstdint>

namespace spikelet::detail::banded {

template <class Class>
struct SubstitutionTask {
  using V = typename Class::Value;

  Problem<ElementOf<V>> problem;
  Tiling tiling;
  Words<V> factors;
  bool shares_matrix;
  const Status* matrix_statuses;
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const;
};

/// With S the rows' scales, the factors are S A = L U, where U has a unit diagonal. L is applied as
/// the front made it, on a value for each seat. Row i + front_rows takes the seat of pivot i.
template <class Class, class TeamType>
class Substitution {
  using V = typename Class::Value;
  using Real = RealOf<V>;
  using Number = NumberOf<V>;
  using Group = typename TeamType::Group;
  static constexpr int width = Class::width;

 public:
  KOKKOS_FORCEINLINE_FUNCTION Substitution(const SubstitutionTask<Class>& task,
                                           const TeamType& team)
      : task_(task),
        stairs_(task.problem.stairs),
        stage_(team, task.problem, task.tiling, team.index()) {
    stage_.each_group([&](const Group& lanes) {
      State& state = state_[lanes];
      const std::int64_t group = (team.index() * Class::groups) + stage_.rank_or_last(lanes);
      state.factors = task.factors.from_group(task.shares_matrix ? 0 : group);
      state.cap = real_part(state.factors[stairs_.cap_at()]);
      const int period = stairs_.doubling_columns();
      state.next_doubling = task.problem.transposed ? (stairs_.rows - 1) / period * period : period;
      state.found = SideFindings<V>();
      state.unknowns.clear(lanes, stairs_);
      lanes.each([&](int lane) {
        SPIKELET_UNROLL
        for (int s = 0; s < Class::seats(stairs_); ++s) state.seats[lane].of[s] = V(0);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void run() {
    const int lag = stairs_.front_rows();
    const int rows = stairs_.rows;
    if (task_.problem.transposed) {
      pass<true>(0, rows, 0, [&](const Group& lanes, int k, const V& b) {
        return solve_u_transposed(lanes, k, b);
      });
      pass<false>(-lag, rows, lag, [&](const Group& lanes, int k, const V& y) {
        return solve_l_transposed(lanes, k, y);
      });
    } else {
      pass<true>(0, rows + lag, -lag,
                 [&](const Group& lanes, int i, const V& b) { return solve_l(lanes, i, b); });
      pass<false>(0, rows, 0,
                  [&](const Group& lanes, int k, const V& y) { return solve_u(lanes, k, y); });
    }
    stage_.each_group([&](const Group& lanes) {
      stage_.each_system(lanes, [&](int slot, std::int64_t number) {
        const Status of_matrix = task_.matrix_statuses[task_.shares_matrix ? 0 : number];
        task_.statuses[number] = state_[lanes].found.status(slot, of_matrix);
      });
    });
  }

 private:
  struct Seats {
    V of[Class::most_seats];
  };
  struct State {
    Words<V> factors;
    Real cap;
    int next_doubling;  ///< a pivot
    SideFindings<V> found;
    Window<Class, Group, V> unknowns;
    PerLane<Group, Seats> seats;
  };

  /// Sets x[i + shift] to `step(lanes, i, input[i])` for each i from `begin` to `end`. The input is
  /// b on the way down, and x on the way up.
  template <bool down, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void pass(int begin, int end, int shift, const Step& step) {
    const Tiling& tiling = task_.tiling;
    const int tiles = divide_up(end - begin, tiling.rows);
    const auto first_of = [&](int tile) {
      return begin + ((down ? tile : tiles - 1 - tile) * tiling.rows);
    };
    const auto rows_of = [&](int tile) { return smaller(tiling.rows, end - first_of(tile)); };
    if constexpr (!down) stage_.read_x_for_b();
    stage_.each_tile(
        tiles,
        [&](int tile, V* buffer) { stage_.start_sides(first_of(tile), rows_of(tile), buffer); },
        [&](int tile, V* buffer) {
          const int first = first_of(tile);
          const int count = rows_of(tile);
          stage_.each_group([&](const Group& lanes) {
            V* values = buffer + (lanes.rank() * tiling.pitch);
            SPIKELET_NO_UNROLL
            for (int n = 0; n < count; ++n) {
              const int row = down ? n : count - 1 - n;
              const V result = step(lanes, first + row, values[row]);
              lanes.barrier();
              lanes.single([&] { values[row] = result; });
            }
          });
          stage_.team().barrier();
          stage_.write_x(first + shift, count, buffer, tiling.pitch);
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION V factor(const State& state, int row, int word) const {
    const V* start = &state.factors[stairs_.factor_row_at(row)];
    return load<Reuse::read_only>(start + (word * state.factors.word_stride));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real row_size(const State& state, int row) const {
    return real_part(factor(state, row, stairs_.row_size_at()));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real column_size(const State& state, int column) const {
    return real_part(factor(state, column, stairs_.column_size_at()));
  }

  /// Before the first pivot, the seats fill in order.
  KOKKOS_FORCEINLINE_FUNCTION Number seat_of_pivot(const State& state, int k) const {
    if (k < 0) return Number(k + stairs_.front_rows());
    return static_cast<Number>(real_part(factor(state, k, 0)));
  }

  /// Runs `body(lane, value, multiplier, is_pivot)` for each seat.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_seat(const Group& lanes, int k, const Number& pivot,
                                             const Body& body) {
    State& state = state_[lanes];
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int s = 0; s < Class::seats(stairs_); ++s) {
        const int seat = (s * width) + lane;
        const bool has_multiplier = k >= 0 && seat < stairs_.front_rows();
        body(lane, state.seats[lane].of[s],
             has_multiplier ? factor(state, k, stairs_.multipliers_at() + seat) : V(0),
             pivot == Number(seat));
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION V value_in_seat(const Group& lanes, const Number& seat) {
    auto parts = lanes.map([](int) { return V(0); });
    each_seat(lanes, -1, seat, [&](int lane, const V& value, const V&, MaskOf<V> is_pivot) {
      parts[lane] = select(is_pivot, value, parts[lane]);
    });
    if constexpr (width == 1) {
      return parts[0];
    } else {
      return lanes.broadcast(parts, seat & (width - 1));
    }
  }

  /// As the front was before pivot k. The pivots come in the `direction` 1 or -1.
  KOKKOS_FORCEINLINE_FUNCTION void double_if_due(const Group& lanes, int k, int direction) {
    if (k != state_[lanes].next_doubling || k == 0) return;
    state_[lanes].next_doubling += direction * stairs_.doubling_columns();
    each_seat(lanes, -1, Number(0), [](int, V& value, const V&, MaskOf<V>) { value *= Real(2); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void note_x(State& state, const V& x, const Real& size) const {
    state.found.bad_solution = state.found.bad_solution || !is_finite(x);
    if (task_.problem.checks_condition) state.found.test(x, size);
  }

  /// Takes b[i], and gives the result of pivot i - front_rows.
  KOKKOS_FORCEINLINE_FUNCTION V solve_l(const Group& lanes, int i, const V& b) {
    State& state = state_[lanes];
    const Real size = row_size(state, smaller(i, stairs_.rows - 1));
    state.found.note_b(b, size);
    const V scaled = b * smaller(scale_for(size), state.cap);
    const int k = i - stairs_.front_rows();
    const Number seat = seat_of_pivot(state, k);
    double_if_due(lanes, k, 1);
    const V pivot = value_in_seat(lanes, seat);
    auto parts = lanes.map([](int) { return V(0); });
    each_seat(lanes, k, seat, [&](int lane, V& value, const V& multiplier, MaskOf<V> is_pivot) {
      const V product = multiplier * pivot;
      parts[lane] = select(is_pivot, product, parts[lane]);
      value = select(is_pivot, scaled, value - product);
    });
    return lanes.sum(parts);
  }

  KOKKOS_FORCEINLINE_FUNCTION V solve_u(const Group& lanes, int k, const V& y) {
    State& state = state_[lanes];
    const V x = state.unknowns.substitute(lanes, stairs_, k, y, stairs_.columns - 1,
                                          [&](int j) { return factor(state, k, j); });
    note_x(state, x, column_size(state, k));
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION V solve_u_transposed(const Group& lanes, int k, const V& b) {
    State& state = state_[lanes];
    state.found.note_b(b, column_size(state, k));
    return state.unknowns.substitute(
        lanes, stairs_, -k, task_.problem.conjugated ? conjugate(b) : b,
        smaller(stairs_.columns - 1, k), [&](int j) { return factor(state, k - j, j); });
  }

  /// Takes the input of pivot k, and gives x[k + front_rows].
  KOKKOS_FORCEINLINE_FUNCTION V solve_l_transposed(const Group& lanes, int k, const V& y) {
    State& state = state_[lanes];
    const Number seat = seat_of_pivot(state, k);
    const Real size = row_size(state, smaller(k + stairs_.front_rows(), stairs_.rows - 1));
    const V x = value_in_seat(lanes, seat) * smaller(scale_for(size), state.cap);
    note_x(state, x, size);
    auto parts = lanes.map([](int) { return V(0); });
    each_seat(lanes, k, seat, [&](int lane, V& value, const V& multiplier, MaskOf<V> is_pivot) {
      parts[lane] += multiplier * select(is_pivot, y, -value);
    });
    const V sum = lanes.sum(parts);
    each_seat(lanes, -1, seat, [&](int, V& value, const V&, MaskOf<V> is_pivot) {
      value = select(is_pivot, sum, value);
    });
    double_if_due(lanes, k, -1);
    return task_.problem.conjugated ? conjugate(x) : x;
  }

  const SubstitutionTask<Class>& task_;
  const Staircase& stairs_;
  Stage<Class, TeamType> stage_;
  PerGroup<TeamType, State> state_;
};

template <class Class>
template <class TeamType>
KOKKOS_FORCEINLINE_FUNCTION void SubstitutionTask<Class>::operator()(const TeamType& team) const {
  Substitution<Class, TeamType>(*this, team).run();
}

}  // namespace spikelet::detail::banded

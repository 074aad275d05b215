// The inverse of a matrix in memory, by one lane group.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/dense/inverse/checked_inverse.hpp>

#include <cstdint>

namespace spikelet::detail::inverse {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_interleaved(const Strided<T, 3>& batch) {
  return batch.stride[0] < batch.stride[1] && batch.stride[0] < batch.stride[2];
}

/// One matrix for each slot of `V`, and where its inverse goes, which may be the same place.
template <class V, int Size, class From, class To>
struct Inversion {
  using T = ElementOf<V>;
  static constexpr int slots = pack_size<V>;
  using Statuses = Kokkos::Array<Status, slots>;

  int size;
  bool check_condition;
  From from[slots];
  To to[slots];

  /// Gives `report(statuses)`. Where there is no inverse, `to` gets NaN.
  template <class Group, class Report>
  KOKKOS_FORCEINLINE_FUNCTION auto run(const Group& lanes, const Report& report) const {
    GaussJordan<V, Size, Group> held(lanes, size);
    held.load(own_entries<Group>());
    if (!held.try_to_invert()) [[unlikely]]
      return run_checked(*this, lanes, report);
    return report(store(lanes, held, [](int) { return Outcome{}; }));
  }

  /// Takes values and does the reporting, so that its caller keeps nothing in memory for it.
  template <class Group, class Report>
  SPIKELET_RARE_FUNCTION static auto run_checked(Inversion self, Group lanes, Report report) {
    const CheckedInverse<V, Size, Group> inverse(
        lanes, self.size, self.template own_entries<Group>(),
        [&](int slot, int row, int column) -> T { return self.from[slot](row, column); });
    return report(self.store(lanes, inverse.held, [&](int slot) {
      return inverse.outcome(slot, self.check_condition);
    }));
  }

 private:
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION auto own_entries() const {
    return [this](int slot, int lane, int tier, int column) -> T {
      return from[slot](lane + (tier * Group::width), column);
    };
  }

  template <class Group, class OutcomeOf>
  KOKKOS_FORCEINLINE_FUNCTION Statuses store(const Group& lanes,
                                             const GaussJordan<V, Size, Group>& held,
                                             const OutcomeOf& outcome_of) const {
    using Held = Holding<Size, Group::width>;
    Statuses statuses;
    lanes.barrier();
    for (int slot = 0; slot < slots; ++slot) {
      const Outcome outcome = outcome_of(slot);
      const auto column_stride = to[slot].column_stride;
      PerLane<Group, T*> rows[Held::max_tiers];
      Held::each_row(lanes, size, [&](int lane, int tier, int) {
        rows[tier][lane] =
            to[slot].data + (held.inverse_row(slot, lane, tier) * to[slot].row_stride);
      });
      held.each_entry(slot, [&](int lane, int tier, int column, const T& value) {
        rows[tier][lane][column * column_stride] =
            outcome.has_inverse ? value : T(1) * make_nan<RealOf<T>>();
      });
      statuses[slot] = outcome.status;
    }
    return statuses;
  }
};

/// Gives `report(status)`. `from` and `to` may be the same matrix.
template <class T, int Size, class Group, class From, class To, class Report>
KOKKOS_FORCEINLINE_FUNCTION auto invert_matrix(const Group& lanes, int size, const From& from,
                                               const To& to, bool check_condition,
                                               const Report& report) {
  return Inversion<T, Size, From, To>{size, check_condition, {from}, {to}}.run(
      lanes, [report](const Kokkos::Array<Status, 1>& statuses) { return report(statuses[0]); });
}

}  // namespace spikelet::detail::inverse

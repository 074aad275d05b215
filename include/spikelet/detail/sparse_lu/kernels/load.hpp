// The first step of a factorization: each system's rows, equilibrated, go to their places.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/pivots.hpp>
#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

namespace spikelet::detail::lu {

template <class Sizes>
struct RowSurvey {
  Sizes largest;
  Sizes zero_if_finite;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const RowSurvey& other) {
    largest = larger(largest, other.largest);
    zero_if_finite += other.zero_if_finite;
  }
};

template <class Systems, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION void flag_bad_row(const Systems& systems, int pack,
                                              const RowSurvey<Sizes>& survey) {
  if (!any_of(!is_finite(survey.zero_if_finite) || survey.largest == Sizes(0))) return;
  for (int slot = 0; slot < Systems::slots; ++slot) {
    if (!is_finite(element(survey.zero_if_finite, slot))) {
      systems.flag(pack, slot, Status::not_finite);
    } else if (element(survey.largest, slot) == 0) {
      systems.flag(pack, slot, Status::singular);
    }
  }
}

/// A power of two, so it rounds nothing.
template <class Sizes>
KOKKOS_FORCEINLINE_FUNCTION Sizes row_scale_for(const Sizes& largest) {
  return make_pack<Sizes>([&](int slot) {
    return power_of_two<ElementOf<Sizes>>(-scale_exponent(element(largest, slot)));
  });
}

/// Runs `body(pack, slot)` once for each system of the system group, surplus ones included.
template <class Systems, class TeamType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_system(const TeamType& team, const Body& body) {
  team.single([&](int pack) {
    for (int slot = 0; slot < Systems::slots; ++slot) body(pack, slot);
  });
}

/// The other places in the factors hold zeros.
template <class TeamType, class Systems, class T>
KOKKOS_FORCEINLINE_FUNCTION void load_matrices(const TeamType& team, const MatrixIndex& index,
                                               const Systems& systems,
                                               const Operand<const T>& values) {
  using V = typename Systems::Pack;
  using Sizes = RealOf<V>;
  // A SIMD pack is gathered once and scaled in place; a scalar is cheaper to read twice.
  constexpr bool gathers = pack_size<V> > 1;
  each_system<Systems>(team, [&](int pack, int slot) {
    if (systems.is_live(pack, slot)) systems.state(pack, slot) = FactorState{Status::ok, 0, 0};
  });
  team.barrier();

  const Sizes zero = unfoldable(Sizes(0));
  const auto find_pivot = [&](int, int row) {
    return RowPivot{index.pivot_entries[row], index.row_positions[row], index.pivot_deficits[row]};
  };
  const auto survey_row = [&](int pack, int row, int part) {
    const auto entries = systems.entries(values, pack);
    [[maybe_unused]] const auto live = systems.live(pack);
    RowSurvey<Sizes> survey{};
    pipelined_for<TeamType::depth>(
        index.row_offsets[row] + part, index.row_offsets[row + 1], TeamType::row_lanes,
        [&](int entry) {
          entries.look_ahead(entry, index.entries);
          const V value = entries[entry];
          if (gathers) put(live, systems.factors(pack)[index.destinations[entry]], value);
          return magnitude(value);
        },
        [&](const Sizes& size) { survey.merge({size, size * zero}); });
    return survey;
  };
  const auto store_row = [&](int lane, int row, int part, const RowSurvey<Sizes>& survey,
                             const RowPivot& pivot) {
    const int pack = TeamType::pack(lane);
    const auto entries = systems.entries(values, pack);
    const auto factors = systems.factors(pack);
    const auto live = systems.live(pack);
    const Sizes scale = row_scale_for(survey.largest);
    const V pivot_value = pivot.entry == index.entries ? V{} : entries[pivot.entry];
    pipelined_for<TeamType::depth>(
        index.row_offsets[row] + part, index.row_offsets[row + 1], TeamType::row_lanes,
        [&](int entry) {
          const int place = index.destinations[entry];
          return Fetched<int, V>{place, gathers ? factors[place] : entries[entry]};
        },
        [&](const Fetched<int, V>& item) { put(live, factors[item.first], item.second * scale); });
    if (part != 0) return;
    put(live, systems.row_scales(pack)[row], V(scale));
    const auto limits = pivot_limits(index.source, pivot.deficit, magnitude(pivot_value) * scale);
    systems.vector(Vector::solution, pack)[pivot.position] = V(limits.least);
    systems.vector(Vector::work, pack)[pivot.position] = V(limits.replacement);
    flag_bad_row(systems, pack, survey);
  };
  team.each_group([&](const auto& lanes) {
    team.each_row(lanes, index.rows, find_pivot, survey_row, store_row);
  });
  team.barrier();
}

}  // namespace spikelet::detail::lu

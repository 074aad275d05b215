// The first step of a factorization: each system's rows, equilibrated, go to their places.
#pragma once

#include <spikelet/detail/sparse_lu/bundle.hpp>
#include <spikelet/detail/sparse_lu/pivots.hpp>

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

template <class BundleType, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION void flag_bad_row(const BundleType& bundle, int member,
                                              const RowSurvey<Sizes>& survey) {
  if (!any_of(!is_finite(survey.zero_if_finite) || survey.largest == Sizes(0))) return;
  for (int slot = 0; slot < BundleType::slots; ++slot) {
    Status& status = bundle.state(member, slot).status;
    if (!is_finite(element(survey.zero_if_finite, slot))) {
      worsen_atomically(status, Status::not_finite);
    } else if (element(survey.largest, slot) == 0) {
      worsen_atomically(status, Status::singular);
    }
  }
}

/// Runs `body(member, slot)` once for each system of the bundle, surplus ones included.
template <class BundleType, class CrewType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_system(const CrewType& crew, const Body& body) {
  crew.for_each(0, 1, [&](int member, int) {
    for (int slot = 0; slot < BundleType::slots; ++slot) body(member, slot);
  });
}

/// The other places in the factors hold zeros. Scales are powers of two, so they round nothing.
template <class CrewType, class Array, class BundleType, class T>
KOKKOS_FORCEINLINE_FUNCTION void load_matrices(const CrewType& crew,
                                               const MatrixIndex<Array>& index,
                                               const BundleType& bundle,
                                               const Operand<const T>& values) {
  using V = typename BundleType::Pack;
  using Sizes = RealOf<V>;
  // A SIMD pack is gathered once and scaled in place; a scalar is cheaper to read twice.
  constexpr bool gathers = pack_size<V> > 1;
  each_system<BundleType>(
      crew, [&](int member, int slot) { bundle.state(member, slot) = {Status::ok, 0, 0}; });
  crew.barrier();

  const Sizes zero = unfoldable(Sizes(0));
  const auto find_pivot = [&](int, int row) {
    return RowPivot{index.pivot_entries[row], index.row_positions[row], index.pivot_deficits[row]};
  };
  const auto survey_row = [&](int member, int row, int part) {
    const auto entries = bundle.entries(values, member);
    RowSurvey<Sizes> survey{};
    pipelined_for<CrewType::depth>(
        index.row_offsets[row] + part, index.row_offsets[row + 1], CrewType::row_lanes,
        [&](int entry) {
          entries.look_ahead(entry, index.entries);
          const V value = entries[entry];
          if (gathers) bundle.factors(member)[index.destinations[entry]] = value;
          return magnitude(value);
        },
        [&](const Sizes& size) { survey.merge({size, size * zero}); });
    return survey;
  };
  const auto store_row = [&](int lane, int row, int part, const RowSurvey<Sizes>& survey,
                             const RowPivot& pivot) {
    const int member = CrewType::member(lane);
    const auto entries = bundle.entries(values, member);
    const auto factors = bundle.factors(member);
    const auto scale = make_pack<Sizes>([&](int slot) {
      return power_of_two<RealOf<T>>(-scale_exponent(element(survey.largest, slot)));
    });
    const V pivot_value = pivot.entry == index.entries ? V{} : entries[pivot.entry];
    pipelined_for<CrewType::depth>(
        index.row_offsets[row] + part, index.row_offsets[row + 1], CrewType::row_lanes,
        [&](int entry) {
          const int place = index.destinations[entry];
          return Fetched<int, V>{place, gathers ? factors[place] : entries[entry]};
        },
        [&](const Fetched<int, V>& item) { factors[item.first] = item.second * scale; });
    if (part != 0) return;
    bundle.vector(Vector::row_scales, member)[row] = V(scale);
    set_pivot_limits(index.source, bundle, member, pivot, magnitude(pivot_value) * scale);
    flag_bad_row(bundle, member, survey);
  };
  crew.each_group([&](const auto& lanes) {
    crew.each_row(lanes, index.rows, find_pivot, survey_row, store_row);
  });
  crew.barrier();
}

}  // namespace spikelet::detail::lu

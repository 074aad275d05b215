// One pass over a system's factors, for its determinant, its pivot growth or a copy of them.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

namespace spikelet::detail::lu {

/// An entry of L or U. One `between_blocks` is the scaled matrix's own, which L has yet to divide.
template <class T>
struct FactorEntry {
  int row;
  int column;
  T value;
  bool between_blocks = false;
};

template <class T>
struct PlacedRow {
  int row_position;
  int column_position;
  RealOf<T> scale;
};

/// Null outputs are left out.
template <class T>
struct Inspection {
  Strided<RealOf<T>, 1> log_sizes{};
  Strided<T, 1> signs{};
  Strided<RealOf<T>, 1> growths{};
  Strided<RealOf<T>, 1> norms{};  ///< the 1-norms of `values`
  Operand<const T> values{};

  // For one system.
  int* entry_count = nullptr;
  FactorEntry<T>* entries = nullptr;
  PlacedRow<T>* rows = nullptr;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> modulus(const T& x) {
  return Kokkos::abs(x);
}

template <class T>
struct FactorSummary {
  double log_size = 0;
  T sign = T(1);
  RealOf<T> largest = 0;
  RealOf<T> norm = 0;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const FactorSummary& other) {
    log_size += other.log_size;
    sign *= other.sign;
    largest = larger(largest, other.largest);
    norm = larger(norm, other.norm);
  }
};

/// One system's factors, as an engine stores them. U's diagonal is inverted.
template <class T>
struct StoredFactors {
  const MatrixIndex& index;
  Place place;
  const T* factors;
  const T* row_scales;
  std::int64_t stride;  ///< of both
  FactorState state;
};

/// A team takes each system. `Store` has `stored(i)` for its i-th system, and
/// `each_entry(i, worker, workers, body)`, which runs `body(row, column, offset, between_blocks)`.
template <class T, class Store>
struct Inspect {
  using Real = RealOf<T>;

  Store store;
  Inspection<T> wanted;
  Selection selection;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const StoredFactors<T> own = store.stored(team.index());
    if (!selection.has(own.place.system)) return;
    auto* const summaries = team.scratch().template take<FactorSummary<T>>(0);
    team.each_group([&](const auto& lanes) {
      auto found = lanes.map([&](int lane) {
        return summarise(own, team.index(), TeamType::worker(lanes, lane), team.workers());
      });
      TeamType::post(lanes, found, summaries);
    });
    team.barrier();
    team.single([&](int) { report(own, team.collect(summaries, 0)); });
  }

 private:
  KOKKOS_FUNCTION FactorSummary<T> summarise(const StoredFactors<T>& own, int number, int worker,
                                             int workers) const {
    FactorSummary<T> found;
    if (own.state.status == Status::not_factored) return found;
    const MatrixIndex& index = own.index;
    for (int row = worker; row < index.rows; row += workers) {
      const Real scale = real_part(own.row_scales[row * own.stride]);
      found.log_size -= Kokkos::log(static_cast<double>(scale));
      if (wanted.rows != nullptr) {
        wanted.rows[row] =
            PlacedRow<T>{index.row_positions[row], index.column_positions[row], scale};
      }
      if (wanted.norms.data != nullptr) found.norm = larger(found.norm, column_sum(own, row));
    }
    if (wanted.norms.data != nullptr) return found;
    store.each_entry(number, worker, workers, [&](int row, int column, int offset, bool between) {
      if (row >= index.rows || column >= index.rows) return;
      T value = own.factors[offset * own.stride];
      if (row == column) {
        value = reciprocal(value);
        found.log_size += Kokkos::log(static_cast<double>(modulus(value)));
        found.sign *= value / modulus(value);
      }
      if (!is_finite(value)) {
        found.largest = make_infinity<Real>();
      } else if (row <= column) {
        found.largest = larger(found.largest, modulus(value));
      }
      if (wanted.entry_count == nullptr) return;
      const int place = Kokkos::atomic_fetch_add(wanted.entry_count, 1);
      if (wanted.entries != nullptr) {
        wanted.entries[place] = FactorEntry<T>{row, column, value, between};
      }
    });
    return found;
  }

  KOKKOS_FUNCTION Real column_sum(const StoredFactors<T>& own, int column) const {
    const Operand<const T>& values = wanted.values;
    const T* const start = values.data + (own.place.system * values.system_stride) +
                           (own.place.first_entry * values.stride);
    Real sum = 0;
    for (int i = own.index.column_offsets[column]; i < own.index.column_offsets[column + 1]; ++i) {
      sum += modulus(start[own.index.column_entries[i] * values.stride]);
    }
    return sum;
  }

  // Replaced pivots are another matrix's, so they say nothing of this one's determinant.
  KOKKOS_FUNCTION void report(const StoredFactors<T>& own, FactorSummary<T> found) const {
    const Real nan = make_nan<Real>();
    const bool replaced = own.state.replaced_pivots > 0;
    const bool has_numbers = own.state.status <= Status::singular;
    const bool is_singular =
        has_numbers && (own.state.status == Status::singular ||
                        (replaced && own.index.source == PivotSource::singular_factorization));
    const bool is_known = has_numbers && !replaced && is_finite(found.largest);
    const std::int64_t system = own.place.system;
    if (wanted.log_sizes.data != nullptr) {
      const T sign = found.sign / (own.index.is_odd ? -modulus(found.sign) : modulus(found.sign));
      wanted.log_sizes(system) = is_singular ? -make_infinity<Real>()
                                 : is_known  ? static_cast<Real>(found.log_size)
                                             : nan;
      wanted.signs(system) = is_singular ? T(0) : is_known ? sign : T(nan);
    }
    if (wanted.growths.data != nullptr) wanted.growths(system) = has_numbers ? found.largest : nan;
    if (wanted.norms.data != nullptr) wanted.norms(system) = has_numbers ? found.norm : nan;
  }
};

template <class Shape, class Exec, class T, class Store>
void launch_inspection(const Exec& exec, const Store& store, int systems, std::int64_t rows,
                       const Inspection<T>& wanted, const Selection& selection) {
  const int groups = groups_for<Shape>(rows);
  launch_interleaved_teams<Shape>("spikelet::sparse_lu::inspect", exec,
                                  {systems, groups, Scratch::bytes<FactorSummary<T>>(groups)},
                                  Inspect<T, Store>{store, wanted, selection});
}

}  // namespace spikelet::detail::lu

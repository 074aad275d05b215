// Gauss-Jordan inversion that finds out whether its result can be used.
//
// It is for the few matrices that `GaussJordan::try_to_invert` gives up on. They are examined with
// sums that no scaling of rows or columns changes, and inverted again with other pivots where
// the scales may have misled partial pivoting.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/dense/inverse/gauss_jordan.hpp>

#include <cstdint>

namespace spikelet::detail::inverse {

struct Outcome {
  Status status = Status::ok;
  bool has_inverse = true;  ///< also where only the condition test fails
};

/// Use it in a function that is not inlined and that finishes the work, or it takes registers from
/// the common path.
template <class V, int Size, class Group>
class CheckedInverse {
  using T = ElementOf<V>;
  using Real = RealOf<T>;
  static constexpr int width = Group::width;
  static constexpr int slots = pack_size<V>;
  using Held = Holding<Size, width>;

 public:
  /// `own(slot, lane, tier, column)` and `any(slot, row, column)` both give the matrix: the
  /// first in a lane's own rows, the second anywhere.
  template <class OwnEntry, class AnyEntry>
  KOKKOS_FORCEINLINE_FUNCTION CheckedInverse(const Group& lanes, int size, const OwnEntry& own,
                                             const AnyEntry& any)
      : held(lanes, size), lanes_(lanes), size_(size) {
    held.load(own);
    SPIKELET_NO_UNROLL
    for (bool first = true;; first = false) {
      const MaskOf<V> suspect =
          held.invert([&](int slot) { return stages_[slot] == Stage::diagonal; });
      bool again = false;
      for (int slot = 0; slot < slots; ++slot) {
        if (first && element(suspect, slot)) stages_[slot] = Stage::plain;
        if (!lanes_.any_in_step(stages_[slot] != Stage::settled)) continue;
        again = advance(slot, examine(slot, own, any)) || again;
      }
      if (!lanes_.any_in_step(again)) return;
      load_again(own);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Outcome outcome(int slot, bool check_condition) const {
    const Status status = held.status(slot);
    if (status != Status::ok) return {status, false};
    if (verdicts_[slot] == Status::not_finite) return {Status::not_finite, false};
    return {check_condition ? verdicts_[slot] : Status::ok, true};
  }

  GaussJordan<V, Size, Group> held;

 private:
  /// How pivots are chosen, in the order of trial. `settled` is plain again, and is not examined.
  enum class Stage : std::uint8_t { settled, plain, diagonal, scaled };

  struct Findings {
    Status verdict;
    bool diagonal_dominates;  ///< under some scaling, as in a triangular matrix or an M-matrix
    bool pivots_on_diagonal;
    bool scaling_helps;
  };

  /// Of row j of the inverse X, and column j of A. W scales each row of A to about 1.
  struct Sums {
    T product{};                       ///< the diagonal of X A
    Real sensitivity = 0;              ///< the diagonal of |X| |A|
    Real on_diagonal = 0;              ///< the term of A's diagonal in that
    Peak<T> a, x, scaled_a, scaled_x;  ///< of A, X, W A and its inverse
  };

  /// Takes in what the last inversion showed, and says whether another is needed. The matrices that
  /// share a pack or a warp with such a one are inverted again too, to the same bits.
  KOKKOS_FORCEINLINE_FUNCTION bool advance(int slot, Findings found) {
    Stage& stage = stages_[slot];
    if (stage == Stage::settled) return false;
    const bool ok = found.verdict == Status::ok;
    if (stage == Stage::plain) {
      verdicts_[slot] = found.verdict;
      tries_scaled_[slot] = found.scaling_helps || !ok;
      if (!ok || (found.diagonal_dominates && !found.pivots_on_diagonal)) {
        stage = Stage::diagonal;
      } else {
        stage = found.scaling_helps && !found.diagonal_dominates ? Stage::scaled : Stage::settled;
      }
      return stage != Stage::settled;
    }
    if (ok && (stage == Stage::scaled || found.diagonal_dominates)) {
      verdicts_[slot] = Status::ok;
      return false;
    }
    stage = stage == Stage::diagonal && tries_scaled_[slot] ? Stage::scaled : Stage::settled;
    return true;
  }

  /// The exponent of the largest entry in one of a lane's rows.
  template <class OwnEntry>
  KOKKOS_FORCEINLINE_FUNCTION int row_exponent(const OwnEntry& own, int slot, int lane,
                                               int tier) const {
    Peak<T> peak;
    SPIKELET_NO_UNROLL
    for (int column = 0; column < size_ && lane + (tier * width) < size_; ++column) {
      peak.include(own(slot, lane, tier, column));
    }
    return scale_exponent(peak.value());
  }

  template <class OwnEntry>
  KOKKOS_FORCEINLINE_FUNCTION void load_again(const OwnEntry& own) {
    PerLane<Group, V> scales[Held::max_tiers];
    Held::each_row(lanes_, size_, [&](int lane, int tier, int) {
      scales[tier][lane] = make_pack<V>([&](int slot) {
        const bool scaled = stages_[slot] == Stage::scaled;
        return power_of_two<Real>(scaled ? -row_exponent(own, slot, lane, tier) : 0);
      });
    });
    held.load_again([&](int lane, int tier, int column) {
      return make_pack<V>([&](int slot) {
        return own(slot, lane, tier, column) * real_part(element(scales[tier][lane], slot));
      });
    });
  }

  /// Also takes the scaling of the rows out of the inverse.
  template <class OwnEntry, class AnyEntry>
  KOKKOS_FORCEINLINE_FUNCTION Findings examine(int slot, const OwnEntry& own, const AnyEntry& any) {
    PerLane<Group, int> exponents[Held::max_tiers];
    PerLane<Group, Sums> sums[Held::max_tiers];
    Held::each_row(lanes_, size_, [&](int lane, int tier, int) {
      exponents[tier][lane] = row_exponent(own, slot, lane, tier);
    });
    held.revise_columns(slot, [&](int i, const auto& revise_entries) {
      const int exponent = Held::in_row(lanes_, i, [&](int tier) { return exponents[tier]; });
      const Real row_size = power_of_two<Real>(exponent);
      const Real weight = power_of_two<Real>(-exponent);
      revise_entries([&](int lane, int tier, T x) {
        if (stages_[slot] == Stage::scaled) x *= weight;
        const int j = held.inverse_row(slot, lane, tier);
        const T a = any(slot, i, j);
        Sums& sum = sums[tier][lane];
        sum.product += x * a;
        sum.sensitivity += magnitude(x * a);
        if (i == j) sum.on_diagonal = magnitude(x * a);
        sum.a.include(a);
        sum.x.include(x);
        sum.scaled_a.include(a * weight);
        sum.scaled_x.include(x * row_size);
        return x;
      });
    });

    const auto total = [&](const auto& term) {
      auto partial_sums = lanes_.map([](int) { return Real{0}; });
      Held::each_row(lanes_, size_, [&](int lane, int tier, int row) {
        if (row < size_) partial_sums[lane] += term(sums[tier][lane]);
      });
      return lanes_.sum(partial_sums);
    };
    const auto in_all_rows = [&](const auto& holds) {
      return total([&](const Sums& sum) { return Real(holds(sum) ? 0 : 1); }) == 0;
    };
    const bool finite = in_all_rows([](const Sums& sum) { return sum.x.finite(); });
    auto moved = lanes_.map([](int) { return false; });
    Held::each_row(lanes_, size_, [&](int lane, int tier, int row) {
      if (held.inverse_row(slot, lane, tier) != row) moved[lane] = true;
    });
    // In an M-matrix that term is over a half; the rest is room for rounding.
    const bool dominates =
        in_all_rows([](const Sums& sum) { return sum.on_diagonal >= Real(0.4) * sum.sensitivity; });
    const Real condition = total([](const Sums& sum) { return sum.sensitivity; });
    // Where zeros make A singular, the noise lies on them and `condition` misses it. But X A then
    // has an eigenvalue of 0, which takes 1 from its trace.
    const Real residual = total([](const Sums& sum) { return magnitude(sum.product - T(1)); });
    // Partial pivoting does not see the scales of columns, and neither do these.
    const Real plain = total([](const Sums& sum) { return sum.a.value() * sum.x.value(); });
    const Real scaled =
        total([](const Sums& sum) { return sum.scaled_a.value() * sum.scaled_x.value(); });

    const bool usable =
        is_finite(condition) && condition < singular_condition<T> && residual < Real(0.5);
    const Status verdict = !finite ? Status::not_finite : usable ? Status::ok : Status::singular;
    return {held.status(slot) == Status::ok ? verdict : held.status(slot), dominates,
            !lanes_.any(moved), !is_finite(plain) || 4 * scaled < plain};
  }

  Group lanes_;
  int size_;
  Stage stages_[slots] = {};
  Status verdicts_[slots] = {};
  bool tries_scaled_[slots] = {};
};

}  // namespace spikelet::detail::inverse

// What the kernels that invert the blocks are given, and how they report a block.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/dense/inverse/checked_inverse.hpp>

namespace spikelet::detail::jacobi {

template <class T>
struct Generation {
  using Real = RealOf<T>;

  Inverses<T> inverses;  ///< with no data, the kernels only measure the blocks
  SizeClasses classes;
  Real* conditions;
  Status* statuses;
  double limit;  ///< of cond * roundoff
  bool identity_on_failure;
  bool check_condition;
  bool gathers_by_row;  ///< as repeated entries and block CSR need

  KOKKOS_FORCEINLINE_FUNCTION Block block(std::int64_t number) const {
    return inverses.data != nullptr ? inverses.block(number) : inverses.rows_of(number);
  }

  /// Whether the identity, or NaN, is stored in place of the inverse.
  KOKKOS_FORCEINLINE_FUNCTION bool replaces(inverse::Outcome outcome) const {
    return !outcome.has_inverse || (outcome.status != Status::ok && identity_on_failure);
  }

  /// Of the power of two that a stored block is divided by.
  KOKKOS_FORCEINLINE_FUNCTION int exponent(const Block& block, inverse::Outcome outcome,
                                           Real inverse_norm) const {
    return block.format != BlockFormat::full && !replaces(outcome) ? scale_exponent(inverse_norm)
                                                                   : 0;
  }

  /// For one thread to call.
  KOKKOS_FORCEINLINE_FUNCTION void report(const Block& block, inverse::Outcome outcome, Real norm,
                                          Real inverse_norm) const {
    const bool failed = outcome.status != Status::ok;
    const Real condition = failed ? make_infinity<Real>() : norm * inverse_norm;
    conditions[block.number] = condition;
    statuses[block.number] =
        failed || fits(block.format, condition, limit) ? outcome.status : Status::inaccurate;
    if (block.format == BlockFormat::full) return;
    // The 16-bit format has no NaN, so a failed narrow block keeps it in its scale.
    inverses.scales[block.number] =
        replaces(outcome) && !identity_on_failure
            ? make_nan<Real>()
            : power_of_two<Real>(exponent(block, outcome, inverse_norm));
  }
};

}  // namespace spikelet::detail::jacobi

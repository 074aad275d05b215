// The one form that every call takes before a kernel.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/tridiagonal/spike/partition.hpp>
#include <spikelet/tridiagonal/options.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// How systems are counted: by an inner and an outer index, the inner one the closer in memory.
struct Batch {
  std::int64_t inner = 1;
  std::int64_t outer = 1;
  /// The steps of the number by which the caller knows a system.
  std::int64_t inner_step = 1;
  std::int64_t outer_step = 1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t systems() const { return inner * outer; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t number(std::int64_t i, std::int64_t o) const {
    return (i * inner_step) + (o * outer_step);
  }
};

template <class T>
inline constexpr int chunk_rows = 16 / sizeof(T);

KOKKOS_FORCEINLINE_FUNCTION bool measures_residual(const TridiagonalOptions& options) {
  return options.check_residual || options.pivoting != Pivoting::partial;
}

/// Padding would come between the last row and its corner's unknown.
inline bool needs_general_leaf(std::int64_t rows, bool checked, bool has_upper_corner) {
  return checked || (has_upper_corner && rows % partition_rows != 0);
}

/// An item for each system, or null.
template <class Item>
struct BySystem {
  const Item* data = nullptr;
  std::int64_t inner_step = 0;
  std::int64_t outer_step = 0;

  KOKKOS_FORCEINLINE_FUNCTION const Item& operator()(std::int64_t i, std::int64_t o) const {
    return data[(i * inner_step) + (o * outer_step)];
  }
};

/// How each system differs from what the arrays hold.
template <class T>
struct Edits {
  BySystem<T> shifts{};
  BySystem<char> lengths{};  ///< the first bytes of integers
  bool has_wide_lengths = false;
  std::int64_t pinned_row = -1;

  KOKKOS_FORCEINLINE_FUNCTION bool any() const {
    return shifts.data != nullptr || lengths.data != nullptr || pinned_row >= 0;
  }

  /// Negative if it is out of range.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t length(std::int64_t i, std::int64_t o,
                                                  std::int64_t rows) const {
    if (lengths.data == nullptr) return rows;
    const void* item = &lengths(i, o);
    const std::int64_t given = has_wide_lengths ? *static_cast<const std::int64_t*>(item)
                                                : *static_cast<const std::int32_t*>(item);
    return given <= rows ? given : -1;
  }
};

/// Every array is indexed (row, inner, outer).
template <class T>
struct Problem {
  Strided<const T, 3> lower;
  Strided<const T, 3> diag;
  Strided<const T, 3> upper;
  Strided<const T, 3> b;
  Strided<T, 3> x;
  Batch batch{};
  Pivoting pivoting = Pivoting::partial;
  bool has_lower_corner = false;  ///< `lower[0]` counts: periodic, or a slab that follows another
  bool has_upper_corner = false;  ///< likewise `upper[m-1]`
  bool transposed = false;        ///< `lower` and `upper` have changed places, and lie one row off
  bool conjugated = false;
  bool checked = false;
  bool trusts_dominance = false;  ///< dominant rows may go unchecked
  bool chunked = false;           ///< every system's rows can move 16 bytes at a time
  bool checks_condition = true;
  RealOf<T> whole_rows = 0;  ///< those of the system, of which a slab is a part
  Edits<T> edits{};

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t rows() const { return x.extent[0]; }

  KOKKOS_FORCEINLINE_FUNCTION void choose(const TridiagonalOptions& options, Op op) {
    pivoting = options.pivoting;
    has_lower_corner = has_upper_corner = options.periodic;
    transposed = op != Op::plain;
    conjugated = op == Op::conjugate_transposed;
    checked = measures_residual(options);
    trusts_dominance = !options.check_residual;
    checks_condition = options.check_condition;
    whole_rows = static_cast<RealOf<T>>(rows());
    if (transposed) Kokkos::kokkos_swap(lower, upper);
  }

  bool is_interleaved() const { return batch.inner > 1 && x.stride[1] < x.stride[0]; }
  bool shares_diagonals() const {
    const auto shared = [&](const Strided<const T, 3>& array) {
      return array.stride[1] == 0 && (batch.outer == 1 || array.stride[2] == 0);
    };
    return shared(lower) && shared(diag) && shared(upper);
  }
  bool shares_matrix() const { return shares_diagonals() && !edits.any(); }
};

}  // namespace spikelet::detail::tridiagonal

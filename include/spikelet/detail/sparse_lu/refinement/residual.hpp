// The residual of one row, and the backward errors that it shows.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/sparse_lu/kernels/pivots.hpp>

namespace spikelet::detail::lu {

/// The rows of op(A). `entries` is absent where item i is entry i.
struct RowLists {
  const int* offsets;
  const int* columns;
  const int* entries;
  int entry_count;
};

KOKKOS_FORCEINLINE_FUNCTION RowLists row_lists(const MatrixIndex& index, bool transposed) {
  return transposed ? RowLists{index.column_offsets, index.column_rows, index.column_entries,
                               index.entries}
                    : RowLists{index.row_offsets, index.columns, nullptr, index.entries};
}

template <class Sizes>
struct Largest {
  Sizes size;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Largest& other) { size = larger(size, other.size); }
};

template <class V>
struct RowSums {
  V product;        ///< A x
  RealOf<V> bound;  ///< |A| |x|
  RealOf<V> norm;   ///< the sum of |A|

  KOKKOS_FORCEINLINE_FUNCTION void add(const V& entry, const V& unknown) {
    product += entry * unknown;
    bound += magnitude(entry) * magnitude(unknown);
    norm += magnitude(entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void merge(const RowSums& other) {
    product += other.product;
    bound += other.bound;
    norm += other.norm;
  }
};

inline constexpr int longest_run = 32;

/// Sums every `Step`-th entry of a row. A long row goes in short runs that are added up with
/// compensation, so that the sum's own rounding cannot pass for a backward error.
template <int Depth, int Step, class V, class Entries, class Solution>
KOKKOS_FORCEINLINE_FUNCTION RowSums<V> sum_row(const RowLists& lists, int row, int part,
                                               const Entries& entries, const Solution& x) {
  constexpr int run = longest_run * Step;
  RowSums<V> sums{};
  V lost{};
  const int end = lists.offsets[row + 1];
  for (int next = lists.offsets[row] + part; next < end; next += run) {
    const V before = sums.product;
    sums.product = lost;
    pipelined_for<Depth>(
        next, Kokkos::min(next + run, end), Step,
        [&](int i) {
          if (lists.entries == nullptr) entries.look_ahead(i, lists.entry_count);
          const int entry = lists.entries != nullptr ? lists.entries[i] : i;
          return Fetched<V, V>{entries[entry], x[lists.columns[i]]};
        },
        [&](const Fetched<V, V>& term) { sums.add(term.first, term.second); });
    const V partial = unfoldable(sums.product);
    const V total = unfoldable(before + partial);
    lost = partial - unfoldable(total - before);
    sums.product = total;
  }
  return sums;
}

/// What a row can show that a norm over all rows hides, however rows and columns are scaled.
enum class Doubt : std::uint8_t {
  none,
  drowned,   ///< b is not zero, but is negligible beside |A| |x|
  shifted,   ///< b is zero, and the residual is about what a replaced pivot leaves
  unsolved,  ///< b is not zero, and the residual is not negligible beside the row's own terms
};

/// Maxima over the rows of one system. A row's scale is its norm times max |x|, plus |b|.
template <class Sizes>
struct Errors {
  Sizes componentwise;
  Sizes normwise;  ///< the residual over the row's scale; infinite if anything is not finite
  Sizes supplied;  ///< |A| |x| over the row's scale
  Sizes demanded;  ///< |b| over the row's scale
  Sizes doubt;     ///< a `Doubt`

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Errors& other) {
    componentwise = larger(componentwise, other.componentwise);
    normwise = larger(normwise, other.normwise);
    supplied = larger(supplied, other.supplied);
    demanded = larger(demanded, other.demanded);
    doubt = larger(doubt, other.doubt);
  }
};

/// 1 / size. A size that has overflowed is cut down, which can only overstate an error.
template <class Sizes>
KOKKOS_FORCEINLINE_FUNCTION Sizes clamped_inverse(const Sizes& size) {
  using Real = ElementOf<Sizes>;
  const Sizes most(1 / smallest_normal<Real>);
  return unguarded_reciprocal(larger(smaller(size, most), Sizes(+smallest_normal<Real>)));
}

/// A large componentwise error shows nothing where x has underflowed, or where b is zero: x may be
/// zero too, and hold only rounding.
template <class V, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION Sizes row_doubt(const Sizes& given, const RowSums<V>& sums,
                                            const Sizes& componentwise) {
  using Real = ElementOf<Sizes>;
  const auto level = [](Doubt doubt) { return Sizes(static_cast<Real>(doubt)); };
  const Sizes underflow = (sums.norm + Sizes(1)) * Sizes(smallest_normal<Real> / epsilon<Real>);
  const auto missed = componentwise > Sizes(+negligible<Real>) && sums.bound + given > underflow;
  const auto drowned = given < sums.bound * Sizes(+negligible<Real>);
  const auto shifted = missed && componentwise < Sizes(4 * half_precision<Real>);
  return select(given > Sizes(0),
                select(missed, level(Doubt::unsolved),
                       select(drowned, level(Doubt::drowned), level(Doubt::none))),
                select(shifted, level(Doubt::shifted), level(Doubt::none)));
}

template <class V, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION Errors<Sizes> row_errors(const V& b, const RowSums<V>& sums,
                                                     const Sizes& largest_unknown,
                                                     bool wants_doubt) {
  const Sizes infinite(make_infinity<ElementOf<Sizes>>());
  // |re| + |im| overstates a modulus, and a product of two of them by a factor of up to 2.
  const Sizes residual = magnitude(b - sums.product) * Sizes(is_complex<V> ? 2 : 1);
  const Sizes given = magnitude(b);
  const Sizes weight = clamped_inverse((sums.norm * largest_unknown) + given);
  const Sizes normwise = residual * weight;
  const Sizes componentwise = residual * clamped_inverse(sums.bound + given);
  Errors<Sizes> errors{componentwise, select(is_finite(normwise), normwise, infinite),
                       sums.bound * weight, given * weight, Sizes(0)};
  if (wants_doubt) errors.doubt = row_doubt(given, sums, componentwise);
  return errors;
}

}  // namespace spikelet::detail::lu

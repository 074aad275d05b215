// Finds the blocks of a matrix: sets of rows that no entry joins to the others, or only entries
// that are negligible beside a diagonal entry of their row or column. A block's label is its first
// row. All slots of a pack, and all groups in lockstep, take these steps together. They are rare,
// so their loops are not unrolled.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/scaling.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/sort.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// `free` moves each block's rows together, or a reflector would mix the blocks. `kept` is for a
/// caller who gets the reflectors: only zeros part two blocks, and blocks that interleave are one.
enum class RowOrder : std::uint8_t { free, kept };

/// Each row takes the least label among its neighbours, until none changes. Overwrites d and e.
template <Workers W, class Work, class R>
KOKKOS_FORCEINLINE_FUNCTION void label_blocks(const W& workers, const Work& work, const R& ratio,
                                              R* labels) {
  const int n = work.n;
  R* const negligible = work.d;
  R* const least = work.e;
  workers.for_each(n, [&](int row) {
    labels[row] = index_value<R>(row);
    negligible[row] = entry_size(work.a(row, row)) * ratio;
  });
  while (true) {
    workers.barrier();
    workers.for_each(n, [&](int row) {
      R label = labels[row];
      SPIKELET_NO_UNROLL
      for (int j = 0; j < n; ++j) {
        const auto joined = entry_size(work.a(row, j)) > larger(negligible[row], negligible[j]);
        label = select(joined, smaller(label, labels[j]), label);
      }
      least[row] = label;
    });
    workers.barrier();
    MaskOf<R> changed(false);
    SPIKELET_NO_UNROLL
    for (int row = 0; row < n; ++row) changed = changed || least[row] < labels[row];
    workers.barrier();
    if (!any_in_step(workers, any_of(changed))) return;
    // Taking the label's own label crosses a whole chain of rows in one round.
    workers.single([&] {
      SPIKELET_NO_UNROLL
      for (int row = 0; row < n; ++row) {
        labels[row] = least[row];
        labels[row] = make_pack<R>(
            [&](int slot) { return element(labels[index_at(least, row, slot)], slot); });
      }
    });
  }
}

/// Gives blocks that interleave one label.
template <Workers W, class R>
KOKKOS_FORCEINLINE_FUNCTION void join_interleaved(const W& workers, R* labels, int n) {
  workers.single([&] {
    SPIKELET_NO_UNROLL
    for (int row = n - 2; row >= 0; --row) labels[row] = smaller(labels[row], labels[row + 1]);
    SPIKELET_NO_UNROLL
    for (int row = 1; row < n; ++row) {
      labels[row] = select(labels[row] < index_value<R>(row), labels[row - 1], labels[row]);
    }
  });
  workers.barrier();
}

template <class Float>
KOKKOS_FORCEINLINE_FUNCTION RowOrigin row_origin(int partner, Float size_of_block) {
  return {static_cast<unsigned>(partner), scale_exponent(size_of_block)};
}

/// The largest entry in `row`'s block.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R block_size(const R* labels, const R* row_sizes, int n, int row) {
  R largest = constant<R>(0);
  SPIKELET_NO_UNROLL
  for (int j = 0; j < n; ++j) {
    largest = select(labels[j] == labels[row], larger(largest, row_sizes[j]), largest);
  }
  return largest;
}

enum class Swaps : std::uint8_t { columns, rows, rows_back };

/// Makes the swaps that the `RowOrigin`s record.
template <Swaps Which, Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void swap_partners(const W& workers, const Work& work) {
  const int n = work.n;
  for (int slot = 0; slot < pack_size<typename Work::V>; ++slot) {
    const auto partner_of = [&](int k) { return static_cast<int>(work.origin(k, slot).partner); };
    bool moved = false;
    SPIKELET_NO_UNROLL
    for (int k = 0; k < n; ++k) moved |= partner_of(k) != k;
    workers.for_each(moved ? n : 0, [&](int line) {
      const auto entry = [&](int k) ->
          typename Work::V& { return Which == Swaps::columns ? work.a(line, k) : work.a(k, line); };
      SPIKELET_NO_UNROLL
      for (int step = 0; step < n; ++step) {
        const int k = Which == Swaps::rows_back ? n - 1 - step : step;
        const auto held = element(entry(k), slot);
        set_element(entry(k), slot, element(entry(partner_of(k)), slot));
        set_element(entry(partner_of(k)), slot, held);
      }
    });
  }
  workers.barrier();
}

/// Makes the working matrix block diagonal, and fills in its `RowOrigin`s. Overwrites d and e.
template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void separate_blocks(const W& workers, const Work& work,
                                                 RowOrder row_order) {
  using V = typename Work::V;
  using R = typename Work::R;
  const int n = work.n;
  R* const labels = reinterpret_cast<R*>(work.spare);
  R* const order = labels + n;
  workers.barrier();
  label_blocks(workers, work, row_order == RowOrder::free ? negligible_ratio<R>() : constant<R>(0),
               labels);
  if (row_order == RowOrder::kept) join_interleaved(workers, labels, n);

  R* const row_sizes = work.e;
  R* const block_sizes = work.d;
  workers.for_each(n, [&](int row) {
    R largest = constant<R>(0);
    SPIKELET_NO_UNROLL
    for (int j = 0; j < n; ++j) {
      const V x = select(labels[j] == labels[row], work.a(row, j), constant<V>(0));
      largest = larger(largest, entry_size(x));
      work.a(row, j) = x;
    }
    row_sizes[row] = largest;
  });
  workers.barrier();
  workers.for_each(n, [&](int row) { block_sizes[row] = block_size(labels, row_sizes, n, row); });
  order_by(workers, labels, n, order);
  workers.for_each(n, [&](int k) {
    for (int slot = 0; slot < pack_size<R>; ++slot) {
      work.origin(k, slot) = row_origin(swap_partner(order, k, slot),
                                        element(block_sizes[index_at(order, k, slot)], slot));
    }
  });
  workers.barrier();
  swap_partners<Swaps::columns>(workers, work);
  swap_partners<Swaps::rows>(workers, work);
}

/// The same for (d, e), whose blocks are in order already.
template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void separate_tridiagonal_blocks(const W& workers, const Work& work) {
  using R = typename Work::R;
  const int n = work.n;
  R* const labels = reinterpret_cast<R*>(work.spare);
  R* const row_sizes = labels + n;
  workers.barrier();
  workers.single([&] {
    R label = constant<R>(0);
    SPIKELET_NO_UNROLL
    for (int row = 0; row < n; ++row) {
      const R diagonal = entry_size(work.d[row]);
      const R beside = row + 1 < n ? larger(diagonal, entry_size(work.d[row + 1])) : diagonal;
      const auto joined = entry_size(work.e[row]) > beside * negligible_ratio<R>();
      work.e[row] = select(joined, work.e[row], constant<R>(0));
      row_sizes[row] = larger(diagonal, entry_size(work.e[row]));
      labels[row] = label;
      label = select(joined, label, index_value<R>(row + 1));
    }
  });
  workers.barrier();
  workers.for_each(n, [&](int row) {
    const R size = block_size(labels, row_sizes, n, row);
    for (int slot = 0; slot < pack_size<R>; ++slot) {
      work.origin(row, slot) = row_origin(row, element(size, slot));
    }
  });
  workers.barrier();
}

/// Puts the rows of Q back in the input's order.
template <Workers W, class Work, class R>
KOKKOS_FORCEINLINE_FUNCTION void restore_row_order(const W& workers, const Work& work,
                                                   const Scaling<R>& scaling) {
  if (scaling.by_block()) swap_partners<Swaps::rows_back>(workers, work);
}

}  // namespace spikelet::detail::eigen

// The variable-size batched kernels that factor one level. They take their matrices and sizes from
// the arrays that the marshall functors fill.
#pragma once

#include <spikelet/dense/static_lu.hpp>
#include <spikelet/sparse_lu/forest.hpp>
#include <spikelet/sparse_lu/pivots.hpp>

namespace spikelet::detail::lu {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION dense::Block<T> block_of(const marshall::Matrices<T>& matrices,
                                                     std::int64_t i) {
  return {matrices.starts[i], 1, matrices.leading_dimensions[i]};
}

/// All the functors, in one launch.
template <class T>
struct MarshallLevel {
  marshall::Lu<T> lu;
  marshall::TrsmU<T> trsm_u;
  marshall::TrsmL<T> trsm_l;
  marshall::SchurUpdate<T> schur;
  marshall::RangeLengths l_blocks;
  marshall::RangeLengths u_blocks;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    lu(i);
    trsm_u(i);
    trsm_l(i);
    schur(i);
    l_blocks(i);
    u_blocks(i);
  }

  /// Makes room for the argument arrays of a level with `count` entries.
  template <class ArenaType>
  void reserve(ArenaType& arena, std::int64_t count) {
    for (marshall::Matrices<T>* matrices :
         {&lu.blocks, &trsm_u.triangles, &trsm_u.panels, &trsm_l.triangles, &trsm_l.panels,
          &schur.a, &schur.b, &schur.c}) {
      arena.reserve(count, matrices->starts);
      arena.reserve(count, matrices->leading_dimensions);
    }
    for (int** sizes :
         {&lu.sizes, &trsm_u.sizes, &trsm_u.columns, &trsm_l.sizes, &trsm_l.rows, &schur.m,
          &schur.n, &schur.k, &schur.l_blocks_begin, &schur.l_blocks_end, &schur.u_blocks_begin,
          &schur.u_blocks_end, &l_blocks.lengths, &u_blocks.lengths}) {
      arena.reserve(count, *sizes);
    }
  }

  MarshallLevel for_level(const marshall::Level<T>& level, T* const* buffers) const {
    MarshallLevel result = *this;
    result.lu.level = result.trsm_u.level = result.trsm_l.level = result.schur.level = level;
    result.schur.buffers = buffers;
    result.l_blocks = {schur.l_blocks_begin, schur.l_blocks_end, l_blocks.lengths};
    result.u_blocks = {schur.u_blocks_begin, schur.u_blocks_end, u_blocks.lengths};
    return result;
  }
};

/// A lane group factors one diagonal block in scratch memory.
template <class T>
struct BatchedLu {
  marshall::Lu<T> arguments;
  ForestIndex<T> forest;
  const SupernodeOwner* owners;

  static std::size_t scratch_bytes(int size) { return sizeof(T) * size * (size + 1); }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    if (!task.active) return;
    const int size = arguments.sizes[task.index];
    const dense::Block<T> block = block_of(arguments.blocks, task.index);
    const SupernodeOwner owner = owners[arguments.level.supernode(task.index)];
    const auto bundle = forest.bundle(owner.tree);
    // Its last column holds the pivots' least sizes.
    const dense::Block<T> copy{task.scratch.template take<T>(0), 1, size};
    lanes.each([&](int lane) {
      for (int row = lane; row < size; row += Group::width) {
        for (int column = 0; column < size; ++column) copy(row, column) = block(row, column);
        copy(row, size) = bundle.vector(Vector::work, 0)[owner.first_pivot + row];
      }
    });
    lanes.sync();
    dense::factor_without_exchanges(lanes, copy, size, [&](int k, const T& pivot) {
      return invert_pivot(bundle, 0, owner.first_pivot + k, pivot, copy(k, size));
    });
    lanes.each([&](int lane) {
      for (int row = lane; row < size; row += Group::width) {
        for (int column = 0; column < size; ++column) block(row, column) = copy(row, column);
      }
    });
  }
};

/// Runs `body(i)` for this crew's share of an entry's `count` items; `parts` crews share them.
template <class CrewType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_in_part(const CrewType& crew, int parts, int count,
                                              const Body& body) {
  const int share = divide_up(divide_up(count, parts), CrewType::width) * CrewType::width;
  const int begin = (crew.index() % parts) * share;
  crew.spread(begin, Kokkos::min(count, begin + share), [&](int, int i) { body(i); });
}

/// Both triangular solves: a thread takes a row of an L panel or a column of a U panel.
template <class T>
struct BatchedTrsm {
  marshall::TrsmL<T> lower;
  marshall::TrsmU<T> upper;
  int parts;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const int entry = crew.index() / parts;
    const int rows = lower.rows[entry];
    each_in_part(crew, parts, rows + upper.columns[entry], [&](int i) {
      const bool in_lower = i < rows;
      dense::divide_row(
          in_lower ? block_of(lower.panels, entry) : block_of(upper.panels, entry).transposed(),
          in_lower ? i : i - rows,
          in_lower ? block_of(lower.triangles, entry)
                   : block_of(upper.triangles, entry).transposed(),
          (in_lower ? lower.sizes : upper.sizes)[entry], !in_lower);
    });
  }
};

template <class T>
struct BatchedProduct {
  marshall::SchurUpdate<T> arguments;
  int parts;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const int entry = crew.index() / parts;
    const int m = arguments.m[entry];
    const int n = arguments.n[entry];
    each_in_part(crew, parts, dense::patch_count(m, n), [&](int patch) {
      dense::multiply_patch(block_of(arguments.a, entry), block_of(arguments.b, entry),
                            block_of(arguments.c, entry), m, n, arguments.k[entry], patch);
    });
  }
};

/// The scatter, turned round: a crew owns one ancestor's panel and subtracts what the level has for
/// it in a fixed order, so it needs no atomics and gives the same bits on every run.
template <class T>
struct GatherProducts {
  marshall::SchurUpdate<T> products;
  const int* l_block_counts;
  const int* u_block_counts;
  const int* block_starts;
  const ForestGather* gathers;
  ForestIndex<T> forest;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const ForestGather own = gathers[crew.index()];
    const PlanIndex& plan = forest.plan(own.tree);
    const Gather gather = plan.gathers[own.gather];
    const bool upper = gather.into_upper != 0;
    const int target = forest.trees[own.tree].first_supernode + gather.target;
    const marshall::Level<T>& level = products.level;
    const dense::Block<T> panel{(upper ? level.u_panels : level.l_panels)[target], 1,
                                upper ? level.shapes[target].u_rows : level.shapes[target].l_rows};
    for (int i = gather.first_incoming; i < gather.end_incoming; ++i) {
      const Incoming part = plan.incoming[i];
      const int entry = own.first_entry + part.source;
      const int m = products.m[entry];
      const int n = products.n[entry];
      const int* starts =
          block_starts + (upper ? products.l_blocks_begin : products.u_blocks_begin)[entry];
      const bool is_last = part.block + 1 == (upper ? l_block_counts : u_block_counts)[entry];
      const int begin = starts[part.block];
      const int length = (is_last ? (upper ? m : n) : starts[part.block + 1]) - begin;
      const Span block{begin, length, plan.maps + part.first_map};
      const Span tail{part.tail, (upper ? n : m) - part.tail, block.places + length};
      subtract(crew, block_of(products.c, entry), upper ? block : tail, upper ? tail : block,
               panel);
      crew.barrier();
    }
  }

 private:
  struct Span {
    int begin;
    int length;
    const int* places;
  };

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(const CrewType& crew, dense::Block<T> product,
                                                   Span rows, Span columns, dense::Block<T> panel) {
    if (CrewType::width == 1 && crew.workers() == 1) {
      for (int j = 0; j < columns.length; ++j) {
        T* const to = &panel(0, columns.places[j]);
        const T* const from = &product(rows.begin, columns.begin + j);
        for (int i = 0; i < rows.length; ++i) to[rows.places[i]] -= from[i];
      }
      return;
    }
    const int row_step = crew.workers() % rows.length;
    const int column_step = crew.workers() / rows.length;
    crew.each_worker([&](int, int worker) {
      for (int i = worker % rows.length, j = worker / rows.length; j < columns.length;) {
        panel(rows.places[i], columns.places[j]) -= product(rows.begin + i, columns.begin + j);
        i += row_step;
        j += column_step;
        if (i >= rows.length) {
          i -= rows.length;
          ++j;
        }
      }
    });
  }
};

}  // namespace spikelet::detail::lu

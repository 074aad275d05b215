// The one-pattern engine's factorization: a worker holds one microblock in registers.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>
#include <spikelet/detail/sparse_lu/kernels/pivots.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

/// A `TaskList` on the device.
struct TaskListIndex {
  int phases;
  const int* phase_offsets;
  const Task* tasks;
  const Product* products;
};

/// Runs `body(pack, task)` for every task, with a barrier after each phase.
template <class TeamType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_task(const TeamType& team, const TaskListIndex& list,
                                               const Body& body) {
  for (int phase = 0; phase < list.phases; ++phase) {
    team.for_each(list.phase_offsets[phase], list.phase_offsets[phase + 1],
                  [&](int pack, int i) { body(pack, load<Reuse::read_only>(list.tasks + i)); });
    team.barrier();
  }
}

/// The first `Count` items of an array. They are read now only if a `pipelined_for` is to overlap
/// them with others; else each is read where it is used, which needs fewer registers.
template <int Count, int Depth, class Array>
KOKKOS_FORCEINLINE_FUNCTION auto read(const Array& array) {
  if constexpr (Depth == 1) {
    return array;
  } else {
    Kokkos::Array<std::remove_reference_t<decltype(array[0])>, Count> items;
    SPIKELET_UNROLL
    for (int i = 0; i < Count; ++i) items[i] = array[i];
    return items;
  }
}

/// How many products of microblocks fit in registers at once.
template <class TeamType, class V, int Size>
inline constexpr int product_depth = Size * sizeof(V) > 16 ? 1 : TeamType::depth;

template <class V, int Size>
class Microblock {
 public:
  /// Reads the task's target and subtracts its products, `RowsAtOnce` rows at a time.
  template <int RowsAtOnce, int Depth, class Array>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const Array& factors, const Task& task,
                                              const Product* products) {
    SPIKELET_UNROLL_ALWAYS
    for (int top = 0; top < Size; top += RowsAtOnce) {
      V sums[RowsAtOnce * Size];
      const Array target = factors.from((task.target * area) + (top * Size));
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < RowsAtOnce * Size; ++i) sums[i] = target[i];
      pipelined_for<Depth>(
          task.first_product, task.first_product + static_cast<int>(task.products), 1,
          [&](int p) {
            const Product product = load<Reuse::read_only>(products + p);
            return pair_of(
                read<RowsAtOnce * Size, Depth>(factors.from((product.left * area) + (top * Size))),
                read<area, Depth>(factors.from(product.right * area)));
          },
          [&](const auto& microblocks) {
            SPIKELET_UNROLL_ALWAYS
            for (int k = 0; k < Size; ++k) {
              SPIKELET_UNROLL_ALWAYS
              for (int i = 0; i < RowsAtOnce * Size; ++i) {
                sums[i] -= microblocks.first[(i / Size * Size) + k] *
                           microblocks.second[(k * Size) + (i % Size)];
              }
            }
          });
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < RowsAtOnce * Size; ++i) items_[top + (i / Size)][i % Size] = sums[i];
    }
  }

  /// The rows that pad the last microblock get pivots of 1.
  template <class Systems>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const Systems& systems, int pack, int first, int rows) {
    V replacements[Size];
    SPIKELET_UNROLL_ALWAYS
    for (int k = 0; k < Size; ++k) {
      replacements[k] = systems.vector(Vector::work, pack)[first + k];
    }
    SPIKELET_UNROLL_ALWAYS
    for (int k = 0; k < Size; ++k) {
      items_[k][k] = first + k < rows
                         ? invert_pivot(systems, pack, first + k, items_[k][k], replacements[k])
                         : V(1);
      SPIKELET_UNROLL_ALWAYS
      for (int i = k + 1; i < Size; ++i) {
        items_[i][k] *= items_[k][k];
        SPIKELET_UNROLL_ALWAYS
        for (int j = k + 1; j < Size; ++j) items_[i][j] -= items_[i][k] * items_[k][j];
      }
    }
  }

  /// Multiplies from the right by the inverse of a diagonal microblock's U.
  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION void finish_lower(const Array& diagonal) {
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < Size; ++j) {
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < Size; ++i) {
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < j; ++k) items_[i][j] -= items_[i][k] * diagonal[(k * Size) + j];
        items_[i][j] *= diagonal[(j * Size) + j];
      }
    }
  }

  /// Multiplies from the left by the inverse of a diagonal microblock's L.
  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION void finish_upper(const Array& diagonal) {
    SPIKELET_UNROLL_ALWAYS
    for (int i = 1; i < Size; ++i) {
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < i; ++k) {
        SPIKELET_UNROLL_ALWAYS
        for (int j = 0; j < Size; ++j) items_[i][j] -= diagonal[(i * Size) + k] * items_[k][j];
      }
    }
  }

  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION void store(const MaskOf<V>& live, const Array& target) const {
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < area; ++i) put(live, target[i], items_[i / Size][i % Size]);
  }

  static constexpr int area = Size * Size;

 private:
  V items_[Size][Size];
};

template <int Size, int RowsAtOnce, class TeamType, class Systems>
KOKKOS_FORCEINLINE_FUNCTION void factor_microblocks(const TeamType& team, const Systems& systems,
                                                    const TaskListIndex& list, int rows) {
  for_each_task(team, list, [&](int pack, const Task& task) {
    const auto factors = systems.factors(pack);
    const auto finish = static_cast<Finish>(task.finish);
    using V = typename Systems::Pack;
    Microblock<V, Size> microblock;
    microblock.template accumulate<(RowsAtOnce < Size ? RowsAtOnce : Size),
                                   product_depth<TeamType, V, Size>>(factors, task, list.products);
    if (finish == Finish::diagonal) {
      microblock.factor(systems, pack, task.diagonal * Size, rows);
    } else if (finish == Finish::lower) {
      microblock.finish_lower(factors.from(task.diagonal * Size * Size));
    } else if (finish == Finish::upper) {
      microblock.finish_upper(factors.from(task.diagonal * Size * Size));
    }
    microblock.store(systems.live(pack), factors.from(task.target * Size * Size));
  });
}

}  // namespace spikelet::detail::lu

// The size of each launch. Like the storage, it follows from the blocks alone.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::jacobi {

struct GroupLaunch {
  std::int64_t groups;
  std::size_t group_bytes;  ///< of scratch memory
};

/// A group takes one block for each slot of `V`.
template <class V, class Shape>
GroupLaunch size_generate(std::int64_t blocks) {
  return {divide_up(blocks, pack_size<V>), Shape::matrix_pitch * sizeof(ElementOf<V>)};
}

/// Each block gets a power of two of threads. The widest come first, so none straddles two groups.
struct ThreadMap {
  /// Blocks that get the same number of threads.
  struct Run {
    std::int64_t first_place = 0;
    std::int64_t first_thread = 0;
    std::int64_t end_thread = 0;
    int log_threads = 0;
  };

  Run runs[7];  ///< for 64 threads down to 1
  std::int64_t threads = 0;
  const std::int64_t* order;  ///< null for 0, 1, 2, ...

  /// Where each thread takes a whole block, the matrix's order keeps the work even and local.
  ThreadMap(const SizeClasses& classes, int rows_per_thread)
      : order(rows_per_thread < 64 ? classes.order : nullptr) {
    int used = 0;
    for (int c = 0; c < SizeClasses::count; ++c) {
      const std::int64_t blocks = classes.starts[c + 1] - classes.starts[c];
      if (blocks == 0) continue;
      const int log_threads = std::countr_zero(std::bit_ceil(
          static_cast<unsigned>(divide_up(SizeClasses::most_rows(c), rows_per_thread))));
      if (used == 0 || runs[used - 1].log_threads != log_threads) {
        runs[used++] = {classes.starts[c], threads, threads, log_threads};
      }
      runs[used - 1].end_thread = threads += blocks << log_threads;
    }
  }

  /// `thread` is below `threads`.
  KOKKOS_FORCEINLINE_FUNCTION Run run_of(std::int64_t thread) const {
    Run run = runs[0];
    SPIKELET_NO_UNROLL
    for (int next = 1; thread >= run.end_thread; ++next) run = runs[next];
    return run;
  }
};

struct ApplyLaunch : GroupLaunch {
  ThreadMap map;
  std::int64_t passes;
};

template <class T, class Tuning, int Vectors>
ApplyLaunch size_apply(const SizeClasses& classes, std::int64_t vectors) {
  const ThreadMap map(classes, Tuning::apply_rows);
  const std::int64_t passes = divide_up(vectors, Vectors);
  return {{divide_up(map.threads, Tuning::apply_width) * passes,
           sizeof(T) * Tuning::apply_width * Tuning::apply_rows * Vectors},
          map,
          passes};
}

}  // namespace spikelet::detail::jacobi

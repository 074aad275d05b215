// x = alpha op(M) b + beta x, in one kernel for all block sizes and formats.
#pragma once

#include <spikelet/block_jacobi/multiply.hpp>
#include <spikelet/block_jacobi/tuning.hpp>
#include <spikelet/core/strided.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

template <class T>
struct Product {
  T alpha;
  T beta;
  Op op;
  Strided<const T, 2> b;
  Strided<T, 2> x;
};

/// Each block gets a power of two of threads. The widest come first, so none straddles two teams.
struct ThreadMap {
  Schedule schedule;
  std::int64_t first_threads[Schedule::classes + 1] = {};
  int first_class = 0;  ///< the widest that has a block

  explicit ThreadMap(const Schedule& blocks) : schedule(blocks) {
    for (int c = 0; c < Schedule::classes; ++c) {
      const std::int64_t count = blocks.starts[c + 1] - blocks.starts[c];
      first_threads[c + 1] = first_threads[c] + (count << Schedule::log_width(c));
      if (first_threads[c] == 0) first_class = c;
    }
  }

  std::int64_t threads() const { return first_threads[Schedule::classes]; }
};

template <class T, class Tuning, int Vectors>
struct ApplyBlocks {
  using Sums = RowSums<T, Tuning, Vectors>;
  using Shape = TeamShape<1, Tuning::apply_threads, Flow::lockstep,
                          Vectors == 1 ? Tuning::apply_resident : 0>;
  static constexpr int inputs_per_thread = Sums::max_rows * Vectors;

  Inverses<T> inverses;
  ThreadMap map;
  Product<T> product;
  std::int64_t passes;  ///< neighbouring teams take the same blocks, and find them in the cache

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using Group = typename Team::Group;
    const std::int64_t first_vector = Vectors == 1 ? 0 : team.index() % passes * Vectors;
    const std::int64_t first_thread =
        (Vectors == 1 ? team.index() : team.index() / passes) * Team::threads;
    // A copy of b in scratch memory also lets x be the same view.
    T* inputs = team.scratch().template take<T>();

    PerGroup<Team, Share> shares;
    team.each_group([&](const Group& thread) {
      const Share& share = shares[thread] = share_of(first_thread, thread.rank());
      if (share.row >= share.block.size) return;
      read_inputs(share, first_vector, inputs + (thread.rank() * inputs_per_thread));
    });
    team.barrier();
    team.each_group([&](const Group& thread) {
      const Share& share = shares[thread];
      if (share.row >= share.block.size) return;
      const Sums sums(share.block, share.row,
                      inputs + ((thread.rank() - share.row) * inputs_per_thread),
                      product.op != Op::plain);
      write_outputs(share, first_vector, sums);
    });
  }

 private:
  struct Share {
    Block block;
    int row = 0;
    RealOf<T> scale = 1;
  };

  KOKKOS_FORCEINLINE_FUNCTION Share share_of(std::int64_t first_thread, int rank) const {
    const std::int64_t thread = first_thread + rank;
    Share share;
    std::int64_t place = thread;
    if constexpr (!Tuning::whole_blocks) {
      int size_class = map.first_class;
      SPIKELET_NO_UNROLL
      while (size_class < Schedule::classes - 1 && thread >= map.first_threads[size_class + 1]) {
        ++size_class;
      }
      const int log_width = Schedule::log_width(size_class);
      place =
          map.schedule.starts[size_class] + ((thread - map.first_threads[size_class]) >> log_width);
      share.row = rank & ((1 << log_width) - 1);
    }
    if (place < inverses.count) {
      share.block = inverses.block(Tuning::whole_blocks ? place : map.schedule.block(place));
      share.scale = inverses.scale(share.block);
    }
    return share;
  }

  // The conjugate transpose is conj(transpose(M) conj(b)).
  KOKKOS_FORCEINLINE_FUNCTION T conjugate_if_asked(const T& value) const {
    return product.op == Op::conjugate_transposed ? conjugate(value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_inputs(const Share& share, std::int64_t first_vector,
                                               T* inputs) const {
    for (int i = 0; i < (Tuning::whole_blocks ? share.block.size : 1); ++i) {
      const std::int64_t row = share.block.first_row + share.row + i;
      SPIKELET_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const bool present = v == 0 || first_vector + v < product.b.extent[1];
        inputs[(i * Vectors) + v] =
            present ? conjugate_if_asked(product.b(row, first_vector + v)) : T{};
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_outputs(const Share& share, std::int64_t first_vector,
                                                 const Sums& sums) const {
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      if (v > 0 && first_vector + v >= product.x.extent[1]) break;
      for (int i = 0; i < sums.rows(); ++i) {
        T& x = product.x(share.block.first_row + share.row + i, first_vector + v);
        T result = product.alpha * conjugate_if_asked(sums(i, v) * share.scale);
        if (product.alpha == T{}) result = T{};
        if (product.beta != T{}) result += product.beta * x;
        x = result;
      }
    }
  }
};

template <class Tuning, int Vectors, class Exec, class T>
void apply_in_passes(const Exec& exec, const Inverses<T>& inverses, const Schedule& schedule,
                     const Product<T>& product) {
  using Kernel = ApplyBlocks<T, Tuning, Vectors>;
  using Shape = typename Kernel::Shape;
  const ThreadMap map(schedule);
  const std::int64_t threads = Tuning::whole_blocks ? inverses.count : map.threads();
  const std::int64_t passes = divide_up(product.x.extent[1], Vectors);
  launch_teams<Shape>("spikelet::block_jacobi::apply", exec,
                      divide_up(threads, Shape::threads) * passes,
                      Scratch::bytes<T>(Shape::threads * Kernel::inputs_per_thread),
                      Kernel{inverses, map, product, passes});
}

template <class Tuning, class Exec, class T>
void apply(const Exec& exec, const Inverses<T>& inverses, const Schedule& schedule,
           const Product<T>& product) {
  if (product.x.extent[1] == 1) {
    apply_in_passes<Tuning, 1>(exec, inverses, schedule, product);
  } else {
    apply_in_passes<Tuning, vectors_per_pass>(exec, inverses, schedule, product);
  }
}

}  // namespace spikelet::detail::jacobi

// x = alpha op(M) b + beta x, in one kernel for all block sizes and formats.
#pragma once

#include <spikelet/block_jacobi/multiply.hpp>
#include <spikelet/block_jacobi/tuning.hpp>
#include <spikelet/core/strided.hpp>

#include <algorithm>
#include <bit>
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
  /// Blocks that get the same number of threads.
  struct Run {
    std::int64_t first_place = 0;
    std::int64_t first_thread = 0;
    std::int64_t end_thread = 0;
    int log_threads = 0;
  };

  Run runs[Schedule::classes];
  std::int64_t threads = 0;
  const std::int64_t* order;  ///< null for 0, 1, 2, ...

  /// Where each thread takes a whole block, the matrix's order keeps the work even and local.
  ThreadMap(const Schedule& schedule, int rows_per_thread)
      : order(rows_per_thread < 64 ? schedule.order : nullptr) {
    int used = 0;
    for (int c = 0; c < Schedule::classes; ++c) {
      const std::int64_t blocks = schedule.starts[c + 1] - schedule.starts[c];
      if (blocks == 0) continue;
      const int log_threads = std::max(
          0, Schedule::log_width(c) - std::countr_zero(static_cast<unsigned>(rows_per_thread)));
      runs[used++] = {schedule.starts[c], threads, threads + (blocks << log_threads), log_threads};
      threads += blocks << log_threads;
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

template <class T, class Tuning, int Vectors>
struct ApplyBlocks {
  using Sums = RowSums<T, Tuning, Vectors>;
  using Rows = typename Sums::Rows;
  using Shape = TeamShape<1, Tuning::apply_threads, Flow::lockstep,
                          Vectors == 1 && !is_complex<T> ? Tuning::apply_resident : 0>;
  static constexpr int inputs_per_thread = Tuning::apply_rows * Vectors;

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
    const auto inputs_of = [&](const Group& thread, const Share& share) {
      return team.scratch().template take<T>() +
             ((thread.rank() - share.rows.first) * inputs_per_thread);
    };

    PerGroup<Team, Share> shares;
    team.each_group([&](const Group& thread) {
      if (first_thread + thread.rank() >= map.threads) return;
      const Share& share = shares[thread] = share_of(first_thread, thread.rank());
      read_inputs(share, first_vector, inputs_of(thread, share));
    });
    team.barrier();
    team.each_group([&](const Group& thread) {
      const Share& share = shares[thread];
      if (share.rows.size == 0) return;
      const Sums sums(share.block, share.rows, inputs_of(thread, share), product.op != Op::plain);
      write_outputs(share, first_vector, sums);
    });
  }

 private:
  struct Share {
    Block block;
    Rows rows;
    RealOf<T> scale = 1;
  };

  KOKKOS_FORCEINLINE_FUNCTION Share share_of(std::int64_t first_thread, int rank) const {
    const std::int64_t thread = first_thread + rank;
    const ThreadMap::Run run = map.run_of(thread);
    const std::int64_t place = run.first_place + ((thread - run.first_thread) >> run.log_threads);
    const Block block = inverses.block(map.order == nullptr ? place : map.order[place]);
    const int threads = 1 << run.log_threads;
    return {block, {block.size, rank & (threads - 1), threads}, inverses.scale(block)};
  }

  // The conjugate transpose is conj(transpose(M) conj(b)).
  KOKKOS_FORCEINLINE_FUNCTION T conjugate_if_asked(const T& value) const {
    return product.op == Op::conjugate_transposed ? conjugate(value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_inputs(const Share& share, std::int64_t first_vector,
                                               T* inputs) const {
    for (int i = 0; i < share.rows.count(); ++i) {
      const int row = share.rows[i];
      SPIKELET_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const bool present = v == 0 || first_vector + v < product.b.extent[1];
        const T value = present ? product.b(share.block.first_row + row, first_vector + v) : T{};
        if (share.rows.has(i)) inputs[(row * Vectors) + v] = conjugate_if_asked(value);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_outputs(const Share& share, std::int64_t first_vector,
                                                 const Sums& sums) const {
    for (int i = 0; i < share.rows.count(); ++i) {
      SPIKELET_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        if (!share.rows.has(i) || (v > 0 && first_vector + v >= product.x.extent[1])) continue;
        T& x = product.x(share.block.first_row + share.rows[i], first_vector + v);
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
  const ThreadMap map(schedule, Tuning::apply_rows);
  const std::int64_t passes = divide_up(product.x.extent[1], Vectors);
  launch_teams<Shape>("spikelet::block_jacobi::apply", exec,
                      divide_up(map.threads, Shape::threads) * passes,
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

// x = alpha op(M) b + beta x, in one kernel for all block sizes and formats.
#pragma once

#include <spikelet/detail/block_jacobi/multiply.hpp>
#include <spikelet/detail/block_jacobi/sizing.hpp>
#include <spikelet/detail/block_jacobi/tuning.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

template <class T>
struct Product {
  T alpha;
  T beta;
  Op op;
  Strided<const T, 2> b;
  Strided<T, 2> x;
  bool reads_b = !is_zero(alpha);
  bool reads_x = !is_zero(beta);
};

template <class T, class Tuning, int Vectors>
struct ApplyBlocks {
  using Sums = RowSums<T, Tuning, Vectors>;
  using Rows = typename Sums::Rows;
  using Shape = TeamShape<Tuning::apply_width, Tuning::apply_threads / Tuning::apply_width>;
  static constexpr int inputs_per_thread = Tuning::apply_rows * Vectors;

  Inverses<T> inverses;
  ThreadMap map;
  Product<T> product;
  std::int64_t passes;  ///< neighbouring groups take the same blocks, and find them in the cache

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    if (!task.active) return;
    const std::int64_t first_vector = Vectors == 1 ? 0 : task.index % passes * Vectors;
    const std::int64_t first_thread =
        (Vectors == 1 ? task.index : task.index / passes) * Group::width;
    // A copy of b in scratch memory also lets x be the same view.
    T* const inputs = task.scratch.take<T>();

    PerLane<Group, Share> shares;
    lanes.each([&](int lane) {
      if (first_thread + lane >= map.threads) return;
      const Share& share = shares[lane] = share_of(first_thread + lane);
      if (share.has_rows()) read_inputs(share, first_vector, inputs + share.first_input);
    });
    lanes.barrier();
    lanes.each([&](int lane) {
      const Share& share = shares[lane];
      if (!share.has_rows()) return;
      const Sums sums(inverses, share.block, share.rows, inputs + share.first_input,
                      product.op != Op::plain);
      write_outputs(share, first_vector, sums);
    });
  }

 private:
  struct Share {
    Block block;
    Rows rows;
    int first_input = 0;

    KOKKOS_FORCEINLINE_FUNCTION bool has_rows() const { return rows.first < rows.size; }
  };

  KOKKOS_FORCEINLINE_FUNCTION Share share_of(std::int64_t thread) const {
    const ThreadMap::Run run = map.run_of(thread);
    const std::int64_t place = run.first_place + ((thread - run.first_thread) >> run.log_threads);
    const Block block = inverses.block(map.order == nullptr ? place : map.order[place]);
    const int threads = 1 << run.log_threads;
    const auto lane = static_cast<int>(thread & (Shape::width - 1));
    return {block,
            {block.size, (lane & (threads - 1)) * Tuning::apply_rows},
            (lane & -threads) * inputs_per_thread};
  }

  // The conjugate transpose is conj(transpose(M) conj(b)).
  KOKKOS_FORCEINLINE_FUNCTION T conjugate_if_asked(const T& value) const {
    return product.op == Op::conjugate_transposed ? conjugate(value) : value;
  }

  // One access for a thread's rows keeps a warp from reading and writing half sectors.
  static constexpr bool has_chunks = Tuning::apply_rows * sizeof(T) <= Tuning::chunk_bytes;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_chunk(const Share& share, const T* first,
                                                   std::int64_t stride) {
    return stride == 1 && share.rows.has(Tuning::apply_rows - 1) &&
           is_aligned(first, Tuning::apply_rows * sizeof(T));
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_inputs(const Share& share, std::int64_t first_vector,
                                               T* inputs) const {
    const std::int64_t stride = product.b.stride[0];
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      // A last pass with too few vectors repeats its first.
      const bool present = v == 0 || first_vector + v < product.b.extent[1];
      const T* b =
          &product.b(share.block.first_row + share.rows.first, first_vector + (present ? v : 0));
      const auto keep = [&](int i, const T& value) {
        inputs[((share.rows.first + i) * Vectors) + v] = conjugate_if_asked(value);
      };
      if constexpr (has_chunks) {
        if (is_chunk(share, b, stride)) {
          const auto chunk = load_chunk<Tuning::apply_rows>(b);
          for (int i = 0; i < Tuning::apply_rows; ++i) keep(i, chunk.items[i]);
          continue;
        }
      }
      for (int i = 0; i < share.rows.count(); ++i) {
        if (share.rows.has(i)) keep(i, b[i * stride]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_outputs(const Share& share, std::int64_t first_vector,
                                                 const Sums& sums) const {
    const std::int64_t stride = product.x.stride[0];
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      if (v > 0 && first_vector + v >= product.x.extent[1]) continue;
      T* x = &product.x(share.block.first_row + share.rows.first, first_vector + v);
      const auto result = [&](int i) {
        const T term = product.reads_b ? product.alpha * conjugate_if_asked(sums(i, v)) : T{};
        return product.reads_x ? term + (product.beta * x[i * stride]) : term;
      };
      if constexpr (has_chunks) {
        if (is_chunk(share, x, stride)) {
          Chunk<T, Tuning::apply_rows> chunk;
          for (int i = 0; i < Tuning::apply_rows; ++i) chunk.items[i] = result(i);
          store_chunk(x, chunk);
          continue;
        }
      }
      for (int i = 0; i < share.rows.count(); ++i) {
        if (share.rows.has(i)) x[i * stride] = result(i);
      }
    }
  }
};

template <class Tuning, int Vectors, class Exec, class T>
void apply_in_passes(const Exec& exec, const Inverses<T>& inverses, const SizeClasses& classes,
                     const Product<T>& product) {
  using Kernel = ApplyBlocks<T, Tuning, Vectors>;
  const ApplyLaunch launch = size_apply<T, Tuning, Vectors>(classes, product.x.extent[1]);
  launch_groups<typename Kernel::Shape>("spikelet::block_jacobi::apply", exec, launch.groups,
                                        launch.group_bytes,
                                        Kernel{inverses, launch.map, product, launch.passes});
}

}  // namespace spikelet::detail::jacobi

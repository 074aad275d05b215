// Many vectors, in the rows that are longer than a tile. A team finds those that touch its span,
// and all its threads fold the span's part of each.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>
#include <spikelet/detail/spmv/tiles/spans.hpp>
#include <spikelet/detail/spmv/tiles/split_rows.hpp>
#include <spikelet/detail/spmv/tiles/terms.hpp>
#include <spikelet/detail/spmv/vectors/vector_set.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Tuning, int Size, class Offset, class Entries, class Form>
struct LongRowsKernel {
  using Shape = typename Tuning::LongVectors;
  static constexpr int threads = Shape::threads;
  using Vectors = VectorSet<Form, Size, threads == 1>;
  using Block = VectorBlock<Form, Size>;
  using Sum = typename Block::Sum;
  static constexpr int in_flight = in_flight_of<Shape::in_flight, typename Block::Factors>;
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<std::int64_t>(threads) + Scratch::bytes<Sum>(threads);

  Tiling<Offset> tiling;
  Entries entries;
  Form form;
  VectorLaunch launch;

  /// Such a row holds a cut of each span that it touches.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const auto index = static_cast<int>(team.index());
    const int span = index / launch.sets;
    Scratch scratch = team.scratch();
    auto* found = scratch.take<std::int64_t>(threads);
    const int first = span * launch.spans.span_tiles;
    const int cuts = Kokkos::min(launch.spans.span_tiles, launch.spans.tiles - first) + 1;
    std::int64_t latest = -1;
    SPIKELET_NO_UNROLL
    for (int done = 0; done < cuts; done += threads) {
      const int count = Kokkos::min(+threads, cuts - done);
      bool any = false;
      team.for_each(count, [&](int i) {
        found[i] = long_row_at(first + done + i);
        any |= found[i] >= 0;
      });
      if (!team.barrier_any(any)) continue;
      SPIKELET_NO_UNROLL
      for (int i = 0; i < count; ++i) {
        if (found[i] <= latest) continue;
        latest = found[i];
        multiply(team, scratch, span, index % launch.sets, latest);
      }
      team.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t long_row_at(int tile) const {
    const std::int64_t row = tiling.template cut<Tuning>(tile).row;
    const bool is_long =
        row < tiling.path.rows &&
        tiling.path.offset(row + 1) - tiling.path.offset(row) > Tuning::tile_entries;
    return is_long ? row : -1;
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const TeamType& team, Scratch scratch, int span,
                                            int set_index, std::int64_t row) const {
    const std::int64_t length = std::int64_t{launch.spans.span_tiles} * TileSize<Tuning>::step;
    const std::int64_t begin = Kokkos::max(tiling.path.offset(row), (span * length) - row);
    const std::int64_t end = Kokkos::min(tiling.path.offset(row + 1), ((span + 1) * length) - row);
    if (begin >= end) return;
    const Vectors set(form, set_index, launch.set_blocks);
    const auto parts =
        static_cast<int>(Kokkos::min<std::int64_t>(threads / set.blocks, end - begin));
    Sum* partial_sums = scratch.take<Sum>(threads);
    team.for_each(parts * set.blocks, [&](int thread) {
      const Block block = set.block(form, thread % set.blocks);
      partial_sums[thread] = fold_in_thread<in_flight, std::int64_t>(
          block, begin + (thread / set.blocks), end, parts,
          DirectTerms<Reuse::read_only, Entries, Block>{entries, block});
    });
    team.barrier();
    team.each_group([&](const typename TeamType::Group& lanes) {
      SPIKELET_NO_UNROLL
      for (int place = lanes.rank(); place < set.blocks; place += TeamType::groups) {
        const Block block = set.block(form, place);
        const Sum sum = fold_in_group<1>(
            lanes, block, [&](int part) { return partial_sums[place + (part * set.blocks)]; }, 0,
            parts);
        const std::int64_t block_index = (std::int64_t{set_index} * launch.set_blocks) + place;
        SplitRows<1, Block>{block, tiling.grid_scratch, span, length,
                            block_index * launch.spans.spans}
            .hand_in(lanes, tiling.path, row, sum);
      }
    });
    team.barrier();
  }
};

/// The matrix has rows, and there are vectors.
template <class Tuning, int Size, class Exec, class Offset, class Entries, class Form>
void launch_long_rows(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                      const Form& form) {
  using Kernel = LongRowsKernel<Tuning, Size, Offset, Entries, Form>;
  const VectorLaunch size = size_long_rows<Tuning>(
      tiling.path, static_cast<int>(divide_up(form.x.extent[1], Size)), is_interleaved(form),
      sizeof(typename Kernel::Sum), tiling.grid_scratch_size);
  launch_spans("spikelet::spmv::long_rows", exec, size.spans, size.teams(),
               Kernel{tiling, entries, form, size});
}

}  // namespace spikelet::detail::spmv_kernels

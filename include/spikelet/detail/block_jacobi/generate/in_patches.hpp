// A GPU's kernels for large blocks. In the first a team gathers one, inverts it and stores it, or
// marks it as a suspect for the second.
#pragma once

#include <spikelet/detail/block_jacobi/generate/in_groups.hpp>
#include <spikelet/detail/dense/inverse/patch_elimination.hpp>
#include <spikelet/detail/dense/inverse/suspects.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

template <class Matrix, class T, class Shape, int ChunkBytes>
struct GenerateInPatches {
  static_assert(Shape::matrices == 1, "blocks differ in size");
  using Real = RealOf<T>;
  using Memory = inverse::PatchMemory<T, Shape>;

  Matrix matrix;
  Generation<T> generation;
  std::int64_t first_place;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Block block = generation.block(generation.classes.block(first_place + team.index()));
    Memory& memory = *team.scratch().template take<Memory>();
    inverse::PatchElimination<T, Shape, Team> held(team, memory, block.size);
    held.load(1, [&](int first, int columns) { gather(team, block, first, columns, memory.tile); });
    const Real norm = held.norm();
    if (held.try_to_invert() != 0) {
      team.for_each(1, [&](int) { generation.statuses[block.number] = inverse::suspect_mark; });
      return;
    }
    const Real inverse_norm = held.norm();
    team.for_each(1, [&](int) { generation.report(block, {}, norm, inverse_norm); });
    if (block.data == nullptr) return;
    const Real scale = power_of_two<Real>(-generation.exponent(block, {}, inverse_norm));
    held.store([&](int first, int columns) {
      with_codec<T>(block.format, [&](auto codec) {
        store<decltype(codec)>(team, block, first, columns, memory.tile, scale);
      });
    });
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Team& team, const Block& block, int first,
                                          int columns, T* tile) const {
    team.for_each(columns * Memory::column_pitch, [&](int i) { tile[i] = T{}; });
    team.barrier();
    const Window window{block.first_row + first, columns};
    team.each_thread([&](int thread) {
      if (!generation.gathers_by_row) {
        gather_share<Team::threads, 8>(matrix, block, window, thread,
                                       MatrixRef<T, int>{tile, 1, Memory::column_pitch});
      } else if (thread < block.size) {
        gather_row(matrix, block.first_row + thread, window, tile + thread, Memory::column_pitch);
      }
    });
  }

  /// Neighbouring threads write neighbouring entries of the panels that these columns touch.
  template <class Codec, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void store(const Team& team, const Block& block, int first,
                                                int columns, const T* tile, Real scale) {
    using Layout = Panels<typename Codec::Stored, ChunkBytes>;
    constexpr unsigned panel_items = Shape::size * Layout::width;
    auto* stored = reinterpret_cast<typename Codec::Stored*>(block.data);
    const int start = first & -Layout::width;
    const unsigned panels = divide_up(first + columns - start, Layout::width);
    team.for_each(panels * panel_items, [&](unsigned item) {
      const auto row = static_cast<int>(item % panel_items / Layout::width);
      const int column =
          start + static_cast<int>((item / panel_items * Layout::width) + (item % Layout::width));
      if (row >= block.size || column < first || column >= first + columns) return;
      stored[Layout::position(block.size, row, column)] =
          Codec::encode(tile[row + ((column - first) * Memory::column_pitch)] * scale);
    });
  }
};

template <class Shape, int ChunkBytes, class Exec, class Matrix, class T>
void generate_in_patches(const Exec& exec, const Matrix& matrix, const Generation<T>& generation,
                         int size_class) {
  using Kernel = GenerateInPatches<Matrix, T, Shape, ChunkBytes>;
  const std::int64_t first = generation.classes.starts[size_class];
  launch_teams<Shape>("spikelet::block_jacobi::generate", exec,
                      generation.classes.starts[size_class + 1] - first,
                      sizeof(typename Kernel::Memory), Kernel{matrix, generation, first});
}

template <class Blocks>
struct GenerateSuspects {
  Blocks blocks;
  inverse::SuspectRuns runs;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    const auto number = [&](std::int64_t i) {
      return blocks.generation.classes.block(blocks.first_place + i);
    };
    runs.each(
        lanes, task, [&](std::int64_t i) { return blocks.generation.statuses[number(i)]; },
        [&](std::int64_t i) { blocks.examine(lanes, number(i), task.scratch); });
  }
};

/// For the places before `end`: the largest blocks come first.
template <class Shapes, int ChunkBytes, class Exec, class Matrix, class T>
void generate_suspects(const Exec& exec, const Matrix& matrix, const Generation<T>& generation,
                       std::int64_t end) {
  using Shape = typename Shapes::Suspects;
  using Blocks = GenerateBlocks<Matrix, T, Shape, ChunkBytes>;
  const inverse::SuspectRuns runs{end};
  launch_groups<Shape>("spikelet::block_jacobi::suspects", exec, runs.groups(), 0,
                       GenerateSuspects<Blocks>{{matrix, generation, 0, end}, runs});
}

}  // namespace spikelet::detail::jacobi

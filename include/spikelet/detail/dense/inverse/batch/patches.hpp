// A GPU's kernels for large matrices: the first inverts those that raise no doubt, and the second
// examines the rest.
#pragma once

#include <spikelet/detail/dense/inverse/batch/tile_copy.hpp>
#include <spikelet/detail/dense/inverse/inversion.hpp>
#include <spikelet/detail/dense/inverse/patch_elimination.hpp>
#include <spikelet/detail/dense/inverse/suspects.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::inverse {

template <class T, class Shape>
struct InvertPatches {
  using Memory = PatchMemory<T, Shape>;

  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;
  TileCopy read, write;
  int size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = team.index() * Shape::matrices;
    const auto count =
        static_cast<int>(Kokkos::min(status.extent[0] - first, std::int64_t{Shape::matrices}));
    Memory& memory = *team.scratch().template take<Memory>();
    PatchElimination<T, Shape, Team> held(team, memory, size);
    held.load(count, [&](int column, int columns) {
      read(team, &from(first, 0, column), memory.tile, {count, size, columns});
    });
    const unsigned suspects = held.try_to_invert();
    team.for_each(count, [&](int matrix) {
      status(first + matrix) = ((suspects >> matrix) & 1U) != 0 ? suspect_mark : Status::ok;
    });
    // A suspect is not stored, since its inverse may take its place.
    held.store([&](int column, int columns) {
      SPIKELET_NO_UNROLL
      for (int matrix = 0, run = 0; matrix < count; matrix += run + 1) {
        run = wave::lowest_bit((suspects | (1U << count)) >> matrix);
        write(team, &to(first + matrix, 0, column), memory.tile + (matrix * Memory::matrix_pitch),
              {run, size, columns});
      }
    });
  }
};

template <class T, class Shape>
BatchLaunch size_patches(std::int64_t count) {
  return {Shape::matrices, divide_up(count, Shape::matrices), sizeof(PatchMemory<T, Shape>)};
}

template <class Shape, class Exec, class T>
void invert_patches(const Exec& exec, const Strided<const T, 3>& matrices,
                    const Strided<T, 3>& inverses, const Strided<Status, 1>& status) {
  using Memory = PatchMemory<T, Shape>;
  const BatchLaunch launch = size_patches<T, Shape>(matrices.extent[0]);
  const auto size = static_cast<int>(matrices.extent[1]);
  const Box most{Shape::matrices, size, std::min(size, Memory::tile_columns)};
  const Box pitches{Memory::matrix_pitch, 1, Memory::column_pitch};
  launch_teams<Shape>(
      "spikelet::inverse::patches", exec, launch.teams, launch.scratch_bytes,
      InvertPatches<T, Shape>{matrices, inverses, status,
                              TileCopy(matrices, most, pitches, Shape::threads),
                              TileCopy(inverses, most, pitches, Shape::threads), size});
}

template <class T>
struct InvertSuspects {
  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;
  SuspectRuns runs;
  bool check_condition;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    using One = Inversion<T, max_size, MatrixRef<const T>, MatrixRef<T>>;
    runs.each(lanes, task, status, [&](std::int64_t matrix) {
      const One one{static_cast<int>(from.extent[1]),
                    check_condition,
                    {matrix_of(from, matrix)},
                    {matrix_of(to, matrix)}};
      const Status result = One::run_checked(one, lanes, [](const auto& all) { return all[0]; });
      lanes.single([&] { status(matrix) = result; });
    });
  }
};

template <class Tuning, class Exec, class T>
void invert_suspects(const Exec& exec, const Strided<const T, 3>& matrices,
                     const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                     bool check_condition) {
  const SuspectRuns runs{matrices.extent[0]};
  launch_groups<typename Tuning::Suspects>(
      "spikelet::inverse::suspects", exec, runs.groups(), 0,
      InvertSuspects<T>{matrices, inverses, status, runs, check_condition});
}

}  // namespace spikelet::detail::inverse

// A GPU's kernel for small matrices: a lane group inverts one, which its team moves through
// scratch.
#pragma once

#include <spikelet/detail/dense/inverse/batch/tile_copy.hpp>
#include <spikelet/detail/dense/inverse/inversion.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>

#include <cstdint>

namespace spikelet::detail::inverse {

template <class T, class Shape>
struct InvertTiles {
  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;
  TileCopy read, write;
  int size;
  int matrix_pitch;
  bool check_condition;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    T* tile = team.scratch().template take<T>();
    const std::int64_t first = team.index() * Shape::matrices;
    const auto count =
        static_cast<int>(Kokkos::min(status.extent[0] - first, std::int64_t{Shape::matrices}));
    read(team, &from(first, 0, 0), tile, {count, size, size});
    team.barrier();
    team.each_group([&](const typename Team::Group& lanes) {
      SPIKELET_NO_UNROLL
      for (int round = 0; round < Shape::rounds; ++round) {
        const int matrix = (round * Shape::groups) + lanes.rank();
        const bool active = matrix < count;
        if (Shape::width == 1 && !active) return;
        // Written now and mended on failure, so that no register holds its address meanwhile.
        if (active) lanes.single([&] { status(first + matrix) = Status::ok; });
        const auto report = [lanes, first, matrix, all = status](Status result) {
          if (result != Status::ok) lanes.single([&] { all(first + matrix) = result; });
        };
        // One lane's class has one size.
        const int rows = Shape::width == 1 ? Shape::size : active ? size : 0;
        const MatrixRef<T, int> own{tile + (matrix * matrix_pitch), Shape::row_pitch, 1};
        invert_matrix<T, Shape::size>(lanes, rows, own, own, check_condition, report);
      }
    });
    team.barrier();
    write(team, &to(first, 0, 0), tile, {count, size, size});
  }
};

/// Where threads copy one entry of many matrices, an odd pitch spreads them over all banks.
template <class Shape>
constexpr int tile_pitch(bool interleaved) {
  return Shape::matrix_pitch | (interleaved ? 1 : 0);
}

template <class T, class Shape>
BatchLaunch size_tiles(std::int64_t count) {
  return {Shape::matrices, divide_up(count, Shape::matrices),
          Scratch::bytes<T>(Shape::matrices * tile_pitch<Shape>(true))};
}

template <class Shape, class Exec, class T>
void invert_tiles(const Exec& exec, const Strided<const T, 3>& matrices,
                  const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                  bool check_condition) {
  const BatchLaunch launch = size_tiles<T, Shape>(matrices.extent[0]);
  const auto size = static_cast<int>(matrices.extent[1]);
  const int pitch = tile_pitch<Shape>(is_interleaved(matrices));
  const Box most{Shape::matrices, size, size}, pitches{pitch, Shape::row_pitch, 1};
  launch_teams<Shape>("spikelet::inverse::gauss_jordan", exec, launch.teams, launch.scratch_bytes,
                      InvertTiles<T, Shape>{matrices, inverses, status,
                                            TileCopy(matrices, most, pitches, Shape::threads),
                                            TileCopy(inverses, most, pitches, Shape::threads), size,
                                            pitch, check_condition});
}

}  // namespace spikelet::detail::inverse

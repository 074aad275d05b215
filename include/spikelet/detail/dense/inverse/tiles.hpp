// The batch kernel of a GPU: a lane group inverts a matrix, which its team moves through scratch.
#pragma once

#include <spikelet/detail/dense/inverse/inversion.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::inverse {

template <class T, class Shape>
struct InvertTiles {
  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;
  int size;
  bool check_condition;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    T* tile = team.scratch().template take<T>();
    if constexpr (Shape::staged) {
      transfer(team, from, tile);
      team.barrier();
    }
    team.each_group([&](const typename Team::Group& lanes) {
      const std::int64_t first = team.index() * Shape::groups;
      const std::int64_t matrix = first + lanes.rank();
      const bool active = matrix < status.extent[0];
      // Written now and mended on failure, so that no register holds its address meanwhile.
      if (active) lanes.single([&] { status(matrix) = Status::ok; });
      const auto report = [lanes, first, all = status](Status result) {
        if (result != Status::ok) lanes.single([&] { all(first + lanes.rank()) = result; });
      };
      invert(lanes, active ? size : 0, active ? matrix : 0,
             tile + (lanes.rank() * Shape::matrix_pitch), report);
    });
    if constexpr (Shape::staged) {
      team.barrier();
      transfer(team, to, tile);
    }
  }

 private:
  template <class Group, class Report>
  KOKKOS_FORCEINLINE_FUNCTION void invert(const Group& lanes, int rows,
                                          [[maybe_unused]] std::int64_t matrix,
                                          [[maybe_unused]] T* staged, const Report& report) const {
    if constexpr (Shape::staged) {
      const MatrixRef<T, int> own{staged, Shape::row_pitch, 1};
      invert_matrix<T, Shape::size>(lanes, rows, own, own, check_condition, report);
    } else {
      invert_matrix<T, Shape::size>(lanes, rows, matrix_of(from, matrix), matrix_of(to, matrix),
                                    check_condition, report);
    }
  }

  /// Copies the team's matrices to its tile if `Item` is const, and back if it is not.
  template <class Team, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void transfer(const Team& team, const Strided<Item, 3>& batch,
                                            T* tile) const {
    if (is_interleaved(batch)) {
      transfer_in_order<true>(team, batch, tile);
    } else {
      transfer_in_order<false>(team, batch, tile);
    }
  }

  struct Place {
    int matrix, inner, outer;
  };

  template <bool Interleaved>
  KOKKOS_FORCEINLINE_FUNCTION static Place place_of(unsigned element) {
    constexpr unsigned n = Shape::size;
    constexpr unsigned groups = Shape::groups;
    const unsigned entry = Interleaved ? element / groups : element % (n * n);
    return {static_cast<int>(Interleaved ? element % groups : element / (n * n)),
            static_cast<int>(entry % n), static_cast<int>(entry / n)};
  }

  template <bool Interleaved, class Team, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void transfer_in_order(const Team& team,
                                                     const Strided<Item, 3>& batch, T* tile) const {
    const std::int64_t first = team.index() * Shape::groups;
    const std::int64_t left = status.extent[0] - first;
    const int matrices = left < Shape::groups ? static_cast<int>(left) : Shape::groups;
    const bool by_column = batch.stride[1] <= batch.stride[2];
    const std::int64_t inner_stride = by_column ? batch.stride[1] : batch.stride[2];
    const std::int64_t outer_stride = by_column ? batch.stride[2] : batch.stride[1];
    const auto in_batch = [&](Place at) {
      return (at.matrix * batch.stride[0]) + (at.inner * inner_stride) + (at.outer * outer_stride);
    };
    const auto in_tile = [&](Place at) {
      return (at.matrix * Shape::matrix_pitch) + (at.inner * (by_column ? Shape::row_pitch : 1)) +
             (at.outer * (by_column ? 1 : Shape::row_pitch));
    };

    constexpr int trips = Shape::size * Shape::size / Shape::width;
    static_assert(trips % Shape::loads == 0);
    SPIKELET_NO_UNROLL
    for (int trip = 0; trip < trips; trip += Shape::loads) {
      team.each_thread([&](int thread) {
        // All counts are powers of two, so a constant step adds to a place without a carry.
        const Place start = place_of<Interleaved>(thread + (trip * Shape::threads));
        Item* const items = batch.data + (first * batch.stride[0]) + in_batch(start);
        T* const staged = tile + in_tile(start);
        const auto each_step = [&](const auto& body) {
          SPIKELET_UNROLL
          for (int i = 0; i < Shape::loads; ++i) {
            const Place step = place_of<Interleaved>(i * Shape::threads);
            body(i, step,
                 start.matrix + step.matrix < matrices && start.inner + step.inner < size &&
                     start.outer + step.outer < size);
          }
        };
        T held[Shape::loads];
        if constexpr (std::is_const_v<Item>) {
          each_step(
              [&](int i, Place at, bool inside) { held[i] = inside ? items[in_batch(at)] : T{}; });
          each_step([&](int i, Place at, bool) { staged[in_tile(at)] = held[i]; });
        } else {
          each_step([&](int i, Place at, bool) { held[i] = staged[in_tile(at)]; });
          each_step([&](int i, Place at, bool inside) {
            if (inside) items[in_batch(at)] = held[i];
          });
        }
      });
    }
  }
};

template <class T, class Shape>
BatchLaunch size_tiles(std::int64_t count) {
  return {Shape::groups, divide_up(count, Shape::groups),
          Scratch::bytes<T>(Shape::groups * Shape::matrix_pitch)};
}

template <class Shape, class Exec, class T>
void invert_tiles(const Exec& exec, const Strided<const T, 3>& matrices,
                  const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                  bool check_condition) {
  const BatchLaunch launch = size_tiles<T, Shape>(matrices.extent[0]);
  launch_teams<Shape>("spikelet::inverse::gauss_jordan", exec, launch.teams, launch.scratch_bytes,
                      InvertTiles<T, Shape>{matrices, inverses, status,
                                            static_cast<int>(matrices.extent[1]), check_condition});
}

}  // namespace spikelet::detail::inverse

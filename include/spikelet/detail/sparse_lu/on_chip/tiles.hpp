// The factorization of a system too large for scratch memory, in the registers of a square team.
// Lane i of group j holds the entries whose row is i and whose column is j, modulo the team's edge.
// A pivot's row passes by shuffle, and its column through scratch memory.
#pragma once

#include <spikelet/detail/sparse_lu/on_chip/index.hpp>

#include <cstdint>
#include <vector>

namespace spikelet::detail::lu {

/// For each thread's items in turn, the entry that goes there, or -1.
template <class Shape>
std::vector<std::int16_t> tile_sources(const Placement& placement, int height) {
  constexpr int edge = Shape::width;
  std::vector<std::int16_t> sources(Shape::most_rows * Shape::most_rows, -1);
  for (int entry = 0; entry < std::ssize(placement.destinations); ++entry) {
    const int row = placement.destinations[entry] % height;
    const int column = placement.destinations[entry] / height;
    const int item = (row / edge * Shape::tiers) + (column / edge);
    sources[(((item * edge) + (column % edge)) * edge) + (row % edge)] =
        static_cast<std::int16_t>(entry);
  }
  return sources;
}

template <class T, class Shape>
struct FactorInTiles {
  using Real = RealOf<T>;
  static constexpr int edge = Shape::width;
  static constexpr int tiers = Shape::tiers;
  static constexpr int most_rows = Shape::most_rows;
  static_assert(Shape::groups == edge && most_rows <= Shape::threads &&
                most_rows * most_rows <= INT16_MAX);

  struct Shared {
    T columns[2][most_rows];  ///< of even and odd pivots
    T inverses[most_rows];
    PivotRow<Real> rows[most_rows];
    unsigned largest[edge][most_rows];
    FactorState state;
  };

  DenseBatch<T> batch;
  const std::int16_t* sources;
  Operand<const T> values;
  Selection selection;
  Results<Real> results;
  int teams;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int count = selection.size();
    for (auto turn = static_cast<int>(team.index()); turn < count; turn += teams)
      factor(team, selection[turn]);
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const TeamType& team, int system) const {
    const int rows = batch.index.matrix.rows;
    Shared& shared = *team.scratch().template take<Shared>();
    PerGroup<TeamType, Tile<typename TeamType::Group>> tiles;
    team.each_group([&](const auto& lanes) { read(lanes, tiles[lanes], shared, system); });
    team.barrier();
    team.each_thread([&](int row) { survey(shared, system, row); });
    team.barrier();
    team.each_group([&](const auto& lanes) {
      each_item(lanes, [&](int lane, int i, int j) {
        tiles[lanes].at[i][j][lane] *= shared.rows[(i * edge) + lane].scale;
      });
    });
    SPIKELET_UNROLL
    for (int tier = 0; tier < tiers; ++tier) {
      const int count = Kokkos::min(+edge, rows - (tier * edge));
      if (count <= 0) break;
      team.each_group([&](const auto& lanes) { tiles[lanes].pending = {}; });
      SPIKELET_NO_UNROLL
      for (int k = 0; k < count; ++k) {
        team.each_group([&](const auto& lanes) { offer(lanes, tiles[lanes], shared, tier, k); });
        team.barrier();
        team.each_group(
            [&](const auto& lanes) { eliminate(lanes, tiles[lanes], shared, tier, k); });
      }
      team.each_group([&](const auto& lanes) { catch_up(lanes, tiles[lanes], tier); });
    }
    team.barrier();
    team.each_group([&](const auto& lanes) { write(lanes, tiles[lanes], shared, system); });
    team.each_thread([&](int row) {
      if (row >= rows) return;
      const FactorState own = shared.rows[row].state();
      if (own.status != Status::ok) worsen_atomically(shared.state.status, own.status);
      if (own.small_pivots > 0) Kokkos::atomic_inc(&shared.state.small_pivots);
      if (own.replaced_pivots > 0) Kokkos::atomic_inc(&shared.state.replaced_pivots);
    });
    team.barrier();
    team.each_thread([&](int thread) {
      if (thread != 0) return;
      batch.states[system] = shared.state;
      results.set(system, shared.state.status, 0, shared.state.replaced_pivots);
    });
  }

  template <class Group>
  struct Tile {
    /// The last pivot's product, which the columns past its tier have yet to lose.
    struct Pending {
      PerLane<Group, T> lower[tiers];
      T upper[tiers];
    };

    PerLane<Group, T> at[tiers][tiers];  ///< L is not yet divided by the pivots
    Pending pending;
  };

  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_item(const Group& lanes, const Body& body) {
    SPIKELET_UNROLL
    for (int i = 0; i < tiers; ++i) {
      SPIKELET_UNROLL
      for (int j = 0; j < tiers; ++j) lanes.each([&](int lane) { body(lane, i, j); });
    }
  }

  // Until it is a pivot, a row's `pivot_size` is that of its diagonal entry.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Group& lanes, Tile<Group>& tile, Shared& shared,
                                        int system) const {
    const auto entries = Seat{system}.entries(values);
    each_item(lanes, [&](int lane, int i, int j) {
      const int entry = load<Reuse::read_only>(sources + (lanes.rank() * edge) + lane +
                                               (((i * tiers) + j) * Shape::threads));
      tile.at[i][j][lane] = entry >= 0 ? entries[entry] : T{};
    });
    SPIKELET_UNROLL
    for (int i = 0; i < tiers; ++i) {
      lanes.each([&](int lane) {
        unsigned largest = 0;
        SPIKELET_UNROLL
        for (int j = 0; j < tiers; ++j) {
          const T entry = tile.at[i][j][lane];
          largest = Kokkos::max(largest, size_bits(entry) | (entry != T{} ? 1U : 0U));
        }
        shared.largest[lanes.rank()][(i * edge) + lane] = largest;
        if (lane == lanes.rank())
          shared.rows[(i * edge) + lane].pivot_size = magnitude(tile.at[i][i][lane]);
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void survey(Shared& shared, int system, int row) const {
    const DenseIndex& index = batch.index;
    if (row == 0) shared.state = FactorState{Status::ok, 0, 0};
    if (row >= most_rows) return;
    PivotRow<Real> found;
    if (row < index.matrix.rows) {
      unsigned largest = 0;
      for (int group = 0; group < edge; ++group)
        largest = Kokkos::max(largest, shared.largest[group][row]);
      const int given_row = index.pivot_rows[row];
      found = PivotRow<Real>(index.matrix.source, index.matrix.pivot_deficits[given_row], largest,
                             shared.rows[row].pivot_size);
      batch.items_of(system)[index.matrix_items() + given_row] = T(found.scale);
    }
    shared.rows[row] = found;
  }

  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const Group& lanes, int tier, const Body& body) {
    SPIKELET_UNROLL
    for (int i = 0; i < tiers; ++i) {
      if (i >= tier) lanes.each([&](int lane) { body(lane, i); });
    }
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION static void offer(const Group& lanes, const Tile<Group>& tile,
                                                Shared& shared, int tier, int k) {
    if (lanes.rank() != k) return;
    each_row(lanes, tier, [&](int lane, int i) {
      shared.columns[k % 2][(i * edge) + lane] = tile.at[i][tier][lane];
    });
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION static void catch_up(const Group& lanes, Tile<Group>& tile,
                                                   int tier) {
    each_row(lanes, tier, [&](int lane, int i) {
      SPIKELET_UNROLL
      for (int j = 0; j < tiers; ++j) {
        if (j > tier) tile.at[i][j][lane] -= tile.pending.lower[i][lane] * tile.pending.upper[j];
      }
    });
  }

  /// Brings only the pivot's own tier of columns up to date. The rest of the product waits for the
  /// next step, where it fills the time that the division takes.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION static void eliminate(const Group& lanes, Tile<Group>& tile,
                                                    Shared& shared, int tier, int k) {
    const int position = (tier * edge) + k;
    const T* const column = shared.columns[k % 2];
    const T pivot = column[position];
    const T inverse = shared.rows[position].invert(pivot);
    catch_up(lanes, tile, tier);
    SPIKELET_UNROLL
    for (int j = 0; j < tiers; ++j) {
      if (j >= tier) tile.pending.upper[j] = lanes.broadcast(tile.at[tier][j], k);
    }
    const T upper = lanes.rank() > k ? tile.pending.upper[tier] : T{};
    each_row(lanes, tier, [&](int lane, int i) {
      const T lower = select(i > tier || lane > k, column[(i * edge) + lane] * inverse, T{});
      tile.pending.lower[i][lane] = lower;
      tile.at[i][tier][lane] -= lower * upper;
    });
    if (lanes.rank() != 0) return;
    lanes.single([&] {
      shared.inverses[position] = inverse;
      shared.rows[position].pivot_size = magnitude(pivot);
    });
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void write(const Group& lanes, const Tile<Group>& tile,
                                         const Shared& shared, int system) const {
    const int size = batch.index.matrix.padded_rows;
    T* const factors = batch.items_of(system);
    SPIKELET_UNROLL
    for (int j = 0; j < tiers; ++j) {
      const int column = (j * edge) + lanes.rank();
      if (column >= size) break;
      const T inverse = column < batch.index.matrix.rows ? shared.inverses[column] : T{};
      each_row(lanes, 0, [&](int lane, int i) {
        const int row = (i * edge) + lane;
        T entry = tile.at[i][j][lane];
        if (i > j || (i == j && lane > lanes.rank())) entry *= inverse;
        if (i == j && lane == lanes.rank()) entry = inverse;
        if (row < size) factors[(column * batch.index.height) + row] = entry;
      });
    }
  }
};

}  // namespace spikelet::detail::lu

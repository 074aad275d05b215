// The sparse LU's tuning constants, by back end.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <tuple>

namespace spikelet::detail::lu {

/// A team interleaves `Packs` packs of systems, and `RowLanes` lanes share a row of a matrix.
template <class TeamShapeType, int Packs, int RowLanes, int Depth>
struct InterleavedShape : TeamShapeType {
  using Team = TeamShapeType;
  static constexpr int packs = Packs;
  static constexpr int row_lanes = RowLanes;
  static constexpr int depth = Depth;  ///< see `pipelined_for`
  static constexpr int workers_per_group = TeamShapeType::width / Packs;
};

/// Where a residual finds the matrix that the factors have overwritten.
enum class RowHome : std::uint8_t {
  registers,
  stack,  ///< a lane's own memory, which the second cache holds
  values,
};

/// One warp, in which `Workers` lanes share a system of up to `MostRows` rows, and factor `Panel`
/// columns at a time.
template <int Width, int Workers, int MostRows, int Panel, int Resident,
          RowHome Home = RowHome::registers>
struct OnChipShape : InterleavedShape<TeamShape<Width, 1, Flow::lockstep, Resident * 32 / Width>,
                                      Width / Workers, 4, 8> {
  static constexpr bool in_scratch = true;
  static constexpr bool holds_rows = Home != RowHome::values;
  static constexpr RowHome row_home = Home;
  static constexpr int tiers = (MostRows + Workers - 1) / Workers;
  static constexpr int panel = Panel;
  static constexpr int most_rows = MostRows;
};

/// One warp with one system, whose factors may lie in any memory.
template <int Width, int MostRows, int Resident = 0>
struct WarpShapeInMemory : OnChipShape<Width, Width, MostRows, 4, Resident, RowHome::values> {
  static constexpr bool in_scratch = false;
};

/// A square team, whose threads each hold `Tiers` by `Tiers` entries.
template <int Tiers, int Resident>
struct TileShape : TeamShape<16, 16, Flow::lockstep, Resident> {
  static constexpr int tiers = Tiers;
  static constexpr int most_rows = 16 * Tiers;
};

/// A team factors a system in tiles, and a warp solves it from device memory.
template <int Width, class TileShapeType, int Resident>
struct TiledShape : WarpShapeInMemory<Width, TileShapeType::most_rows, Resident> {
  using Tiles = TileShapeType;
};

/// The most rows that one warp factors.
inline constexpr int most_warp_rows = 64;

/// For complex numbers.
template <class T, int Width>
struct OnChipTable {
  using Shapes = std::tuple<OnChipShape<Width, 8, 16, 4, 8>,
                            OnChipShape<Width, Width, most_warp_rows, 4, 8, RowHome::values>>;
};

template <int Width>
struct OnChipTable<double, Width> {
  using Shapes = std::tuple<OnChipShape<Width, 4, 12, 4, 16>, OnChipShape<Width, 8, 16, 4, 16>,
                            OnChipShape<Width, 8, 24, 4, 8>, OnChipShape<Width, 16, 32, 8, 8>,
                            OnChipShape<Width, Width, most_warp_rows, 8, 12, RowHome::stack>,
                            TiledShape<Width, TileShape<9, 1>, 16>>;
};

template <int Width>
struct OnChipTable<float, Width> {
  using Shapes =
      std::tuple<OnChipShape<Width, 4, 12, 4, 16>, OnChipShape<Width, 8, 16, 4, 20>,
                 OnChipShape<Width, 8, 24, 4, 12>, OnChipShape<Width, 16, 32, 8, 16>,
                 OnChipShape<Width, 16, 48, 8, 8>, OnChipShape<Width, Width, most_warp_rows, 8, 8>,
                 TiledShape<Width, TileShape<9, 2>, 24>>;
};

template <class T, int Width>
struct DeviceTuning {
  static constexpr int wanted_sides = 1024;  ///< of all systems together, to fill the device

  // The one-pattern engine.
  using Pack = T;
  using NarrowPack = T;
  using OnePatternTeam =
      InterleavedShape<TeamShape<Width, 512 / Width, Flow::lockstep, 1>, 8, 1, 4>;
  static constexpr int run = 4;  ///< see `plan_microblocks`
  /// A microblock's rows in registers at once.
  static constexpr int rows_at_once = sizeof(T) > 8 ? 2 : 4;
  static constexpr int fewest_systems = 4;          ///< for which `automatic` takes this engine...
  static constexpr bool takes_few_if_light = true;  ///< ...and fewer, if they are quick to plan
  /// The first that holds a system is taken.
  using OnChipShapes = typename OnChipTable<T, Width>::Shapes;
  static constexpr int resident_threads = 64 * 1024;  ///< about what a large card holds

  // The supernodal engine.
  using SystemTeam = InterleavedShape<TeamShape<Width, 512 / Width, Flow::lockstep, 1>, 1, 4, 4>;
  using DiagonalShape = TeamShape<Width, 64 / Width, Flow::independent>;
  using PanelTeam = InterleavedShape<TeamShape<Width, 256 / Width>, 1, 1, 4>;
  static constexpr int teams_to_fill = 2048;  ///< a level with fewer supernodes splits them
  using UpdateTeam = InterleavedShape<TeamShape<Width, 256 / Width, Flow::lockstep, 3>, 1, 1, 4>;
  static constexpr int scalar_products = 0;       ///< see `plan_supernodes`
  static constexpr int update_teams = 16 * 1024;  ///< past this many blocks, a team takes several
};

/// Named by its pack, so that the kernels of two SIMD widths never share a symbol.
template <class V>
struct HostTuning {
  static constexpr int wanted_sides = 0;  ///< a pack for each thread

  using Pack = V;
  /// For the last few right-hand sides, where the widest pack would be half empty.
  using NarrowPack = PackOf<Kokkos::DefaultHostExecutionSpace, ElementOf<V>, 32>;
  using OnePatternTeam = InterleavedShape<TeamShape<1, 1>, 1, 1, 1>;
  static constexpr int run = 0;
  static constexpr int rows_at_once = 2;
  static constexpr int fewest_systems = 5;
  static constexpr bool takes_few_if_light = false;
  using OnChipShapes = std::tuple<>;
  static constexpr int resident_threads = 1;

  using SystemTeam = OnePatternTeam;
  using DiagonalShape = TeamShape<1, 1>;
  using PanelTeam = OnePatternTeam;
  static constexpr int teams_to_fill = 64;
  using UpdateTeam = OnePatternTeam;
  static constexpr int scalar_products = 10;
  static constexpr int update_teams = 256;
};

template <class T, class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<T, max_width<Exec>>,
                                     HostTuning<PackOf<Exec, T>>>;

/// The most that `automatic` gives the one-pattern engine, in which one team works on a system.
inline constexpr double most_interleaved_multiplications = 4e6;

/// A system is light up to this many multiplications, or this many for each entry of its factors.
inline constexpr double light_multiplications = 1e5;
inline constexpr double light_products = 10;

/// Systems stay on chip if they have at most so many rows, or their factors are at least this full.
inline constexpr int always_dense_rows = 24;
inline constexpr double least_dense_fraction = 0.25;
/// One too large for a warp must take this many multiplications, or most of its team stands idle.
inline constexpr double least_tile_multiplications = 1.9e5;

/// The most memory for the vectors of right-hand sides that are solved at once.
inline constexpr std::int64_t most_side_bytes = std::int64_t{64} << 20;

}  // namespace spikelet::detail::lu

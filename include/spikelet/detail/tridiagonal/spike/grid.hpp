// How one level is cut into tiles. A team's tile is one segment of cells in each of several lines;
// a line is a system, times the slots of a pack, times the right-hand sides that share it.
#pragma once

#include <spikelet/detail/tridiagonal/spike/access.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Divides numbers under 2^15 by one multiplication.
class SmallDivisor {
 public:
  explicit SmallDivisor(int divisor = 1) : factor_(divide_up(std::uint32_t{1} << 31U, divisor)) {}
  KOKKOS_FORCEINLINE_FUNCTION int quotient(int number) const {
    const std::uint32_t twice = 2U * number;
    return static_cast<int>((std::uint64_t{twice} * factor_) >> 32U);
  }

 private:
  std::uint32_t factor_;
};

/// The same for any number, though only those under 2^31 are quick.
class Divisor {
 public:
  explicit Divisor(std::int64_t divisor = 1) : divisor_(divisor) {
    const auto quick = static_cast<std::uint32_t>(std::min<std::int64_t>(divisor, limit));
    shift_ = std::bit_width(quick - 1);
    factor_ = static_cast<std::uint32_t>(divide_up<std::uint64_t>(limit << shift_, quick));
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t quotient(std::int64_t number) const {
    if (number >= limit) [[unlikely]]
      return number / divisor_;
    const std::uint32_t twice = 2U * static_cast<std::uint32_t>(number);
    return static_cast<std::uint32_t>((std::uint64_t{twice} * factor_) >> 32U) >> shift_;
  }

 private:
  static constexpr std::int64_t limit = std::int64_t{1} << 31;

  std::int64_t divisor_;
  std::uint32_t shift_;
  std::uint32_t factor_;
};

/// A pack takes neighbouring systems, or, where there are too few, segments of one system. The
/// first segment and the last two differ from the rest, so each of those fills a pack alone.
inline constexpr int lone_segments = 3;

/// The interleaved lines that share one of a CPU's cache lines: a power of two.
template <class V>
inline constexpr int lines_in_cache_line = host_cache_line / sizeof(V);

struct Segmentation {
  int length = 1;  ///< the cells of every segment but the last
  std::int64_t segments = 1;
  bool packs_segments = false;
};

/// The lines that `systems` fill.
template <class Leaf>
std::int64_t count_lines(std::int64_t systems) {
  return divide_up(systems, Leaf::columns * pack_size<typename Leaf::Value>);
}

/// Whether a team takes whole systems, in one pass. Interleaved ones must come several at a time:
/// `abreast` of them lie side by side.
template <class Step>
bool fits_one_team(std::int64_t cells, std::int64_t abreast) {
  const std::int64_t lines = count_lines<typename Step::Leaf>(abreast);
  return cells * std::min<std::int64_t>(Step::least_lines, lines) <= Step::threads;
}

template <class Step>
Segmentation cut_into_segments(std::int64_t cells, std::int64_t systems, std::int64_t abreast) {
  using Leaf = typename Step::Leaf;
  if (2 * systems <= pack_size<typename Leaf::Value> &&
      cells > (lone_segments + 1) * Step::shortest_segment) {
    const auto length = static_cast<int>(std::clamp<std::int64_t>(
        cells / Step::packed_segments, Step::shortest_segment, Step::threads));
    return {length, divide_up(cells, length), true};
  }
  if (fits_one_team<Step>(cells, abreast)) return {static_cast<int>(cells), 1, false};
  const std::int64_t lines = std::min<std::int64_t>(
      abreast > 1 ? Step::streaming_lines : Step::contiguous_lines, count_lines<Leaf>(systems));
  const std::int64_t segments = divide_up(cells, Step::threads / lines);
  return {static_cast<int>(divide_up(cells, segments)), segments, false};
}

struct Seat {
  int line;
  int cell;
};

/// The lines and cells that one tile has.
struct TileExtent {
  int lines = 0;
  int cells = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool has(Seat seat) const {
    return seat.line < lines && seat.cell < cells;
  }
};

struct Grid : Segmentation {
  Batch batch;
  std::int64_t inner_packs = 0;  ///< packs do not straddle two outer indices
  std::int64_t packs = 0;
  std::int64_t teams_across = 0;  ///< teams that share a segment
  std::int64_t teams = 0;
  int lines = 1;
  int last_lines = 1;        ///< those of the last team across
  int last_length = 1;       ///< that of the last segment
  bool interleaved = false;  ///< neighbouring threads take neighbouring lines, not cells
  bool backwards = false;    ///< the first teams take the last tiles
  SmallDivisor by_lines;
  SmallDivisor by_faster;  ///< the lines if interleaved, else the length
  Divisor by_inner_packs;
  Divisor by_teams_across;

  KOKKOS_FORCEINLINE_FUNCTION int threads() const { return lines * length; }

  /// Threads take the cells in the order in which they lie in memory.
  KOKKOS_FORCEINLINE_FUNCTION Seat seat_of(int thread) const {
    const int slow = by_faster.quotient(thread);
    if (interleaved) return {thread - (slow * lines), slow};
    return {slow, thread - (slow * length)};
  }
  KOKKOS_FORCEINLINE_FUNCTION int thread_of(Seat seat) const {
    return interleaved ? (seat.cell * lines) + seat.line : (seat.line * length) + seat.cell;
  }
};

/// What a tile may be: at most `most_lines` wide, and on a CPU narrow enough for its `threads` to
/// get equal shares. `threads` is 0 on a device.
struct TileLimits {
  int most_lines;
  int threads;
};

template <class Leaf>
int lines_of_tile(const Grid& grid, TileLimits limits) {
  const std::int64_t all = divide_up(grid.packs, Leaf::columns);
  std::int64_t lines = std::min<std::int64_t>(limits.most_lines, all);
  if (limits.threads > 0) {
    const std::int64_t across = divide_up<std::int64_t>(limits.threads, grid.segments);
    const std::int64_t teams = divide_up(all, lines * across) * across;
    const int together = grid.interleaved ? lines_in_cache_line<typename Leaf::Value> : 1;
    lines = std::min(lines, divide_up(all, teams * together) * together);
  }
  return static_cast<int>(lines);
}

template <class Leaf>
Grid make_grid(std::int64_t cells, Segmentation cut, const Batch& batch, bool interleaved,
               TileLimits limits) {
  constexpr int slots = pack_size<typename Leaf::Value>;
  Grid grid;
  static_cast<Segmentation&>(grid) = cut;
  grid.batch = batch;
  grid.last_length = static_cast<int>(cells - ((grid.segments - 1) * grid.length));
  grid.inner_packs = divide_up(batch.inner, grid.packs_segments ? 1 : slots);
  grid.packs = grid.inner_packs * batch.outer;
  grid.interleaved = interleaved;
  grid.lines = lines_of_tile<Leaf>(grid, limits);
  grid.teams_across = divide_up(grid.packs, grid.lines * Leaf::columns);
  grid.last_lines = static_cast<int>(std::min<std::int64_t>(
      grid.lines, grid.packs - ((grid.teams_across - 1) * grid.lines * Leaf::columns)));
  grid.teams =
      grid.teams_across * (grid.packs_segments
                               ? lone_segments + divide_up(grid.segments - lone_segments, slots)
                               : grid.segments);
  grid.by_lines = SmallDivisor(grid.lines);
  grid.by_faster = SmallDivisor(interleaved ? grid.lines : grid.length);
  grid.by_inner_packs = Divisor(grid.inner_packs);
  grid.by_teams_across = Divisor(grid.teams_across);
  return grid;
}

template <class Leaf>
struct Tile : TileExtent {
  static constexpr int slots = pack_size<typename Leaf::Value>;
  static constexpr int columns = Leaf::columns;

  const Grid& grid;
  std::int64_t first_pack = 0;
  std::int64_t segment = 0;
  int segment_slots = 1;

  KOKKOS_FORCEINLINE_FUNCTION Tile(const Grid& level, std::int64_t team) : grid(level) {
    const auto index = static_cast<std::uint32_t>(grid.backwards ? grid.teams - 1 - team : team);
    const auto across = static_cast<std::uint32_t>(grid.teams_across);
    // Teams are fewer than 2^31, which the mask tells the compiler.
    const auto down =
        static_cast<std::uint32_t>(grid.by_teams_across.quotient(index & 0x7fffffffU));
    const std::uint32_t along = index - (down * across);
    segment = down;
    first_pack = std::int64_t{along} * (grid.lines * columns);
    if (packs_segments() && segment >= lone_segments) {
      segment = 1 + ((segment - lone_segments) * slots);
      segment_slots = at_most(slots, grid.segments - 2 - segment);
    } else if (packs_segments() && segment > 0) {
      segment = grid.segments - segment;
    }
    lines = along + 1 == across ? grid.last_lines : grid.lines;
    cells = static_cast<std::uint32_t>(segment + 1) == static_cast<std::uint32_t>(grid.segments)
                ? grid.last_length
                : grid.length;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t first_cell() const { return segment * grid.length; }

  /// A right-hand side past the last system repeats the line's first.
  KOKKOS_FORCEINLINE_FUNCTION PackPositions<columns> positions(int line) const {
    PackPositions<columns> result;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      std::int64_t pack = first_pack + line;
      if (pack + (column * grid.lines) < grid.packs) pack += column * grid.lines;
      const std::int64_t outer = grid.by_inner_packs.quotient(pack);
      pack -= outer * grid.inner_packs;
      if (packs_segments()) {
        result.of[column] = {pack, outer, segment_slots, grid.length * Leaf::cell_rows};
      } else {
        const std::int64_t inner = pack * slots;
        result.of[column] = {inner, outer, at_most(slots, grid.batch.inner - inner), 0};
      }
    }
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t system(const PackPosition& position, int slot) const {
    const bool steps = slots > 1 && !packs_segments();
    return grid.batch.number(position.inner + (steps ? position.live(slot) : 0), position.outer);
  }

  /// A slot's place in an array that is indexed (system, segment).
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(const PackPosition& position, int slot) const {
    const std::int64_t own = segment + (packs_segments() ? position.live(slot) : 0);
    return (system(position, slot) * grid.segments) + own;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool packs_segments() const {
    return slots > 1 && grid.packs_segments;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int at_most(int limit, std::int64_t count) {
    return count < limit ? static_cast<int>(count) : limit;
  }
};

}  // namespace spikelet::detail::tridiagonal

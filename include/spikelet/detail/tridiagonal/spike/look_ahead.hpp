// Prefetching for a CPU, whose one thread takes a team's cells in turn. Its own prefetchers follow
// neither the long strides of interleaved rows nor the many short streams of contiguous ones.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Asks for the cell whose turn comes a few after that of `seat`, in this team or the next. It must
/// be only a few: rows with a power-of-two stride share a cache set, and would evict each other.
template <class Leaf>
class LookAhead {
  using V = typename Leaf::Value;
  using T = ElementOf<V>;
  // Each is about as long as a miss takes.
  static constexpr int reducing_turns = 4;
  static constexpr int finishing_turns = 8;
  // A contiguous run of this many bytes needs no help.
  static constexpr std::size_t page = 4096;

 public:
  KOKKOS_FORCEINLINE_FUNCTION LookAhead(const Leaf& leaf, const Tile<Leaf>& tile, std::int64_t team)
      : problem_(leaf.problem),
        own_(tile),
        next_(tile.grid, team + 1 < tile.grid.teams ? team + 1 : team) {}

  KOKKOS_FORCEINLINE_FUNCTION void for_reducing(Seat seat) const {
    ahead_of(seat, reducing_turns, [&](int column, const auto& ask) {
      ask(problem_.b);
      if (column > 0) return;
      ask(problem_.lower);
      ask(problem_.diag);
      ask(problem_.upper);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void for_finishing(Seat seat) const {
    ahead_of(seat, finishing_turns, [&](int /*column*/, const auto& ask) { ask(problem_.x); });
  }

 private:
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void ahead_of(Seat seat, int turns, const Body& body) const {
    const Grid& grid = own_.grid;
    const bool streams = grid.segments > 1 || grid.length * partition_rows * sizeof(T) >= page;
    if (!grid.interleaved && streams) return;
    const int thread = turns + grid.thread_of(seat);
    const bool is_next = thread >= grid.threads();
    const Tile<Leaf>& tile = is_next ? next_ : own_;
    seat = grid.seat_of(is_next ? thread - grid.threads() : thread);
    const std::int64_t row = (tile.first_cell() + seat.cell) * partition_rows;
    if (!tile.has(seat) || row + partition_rows > problem_.rows()) return;

    // Interleaved lines that have a cache line in common share out its rows.
    const int sharers = grid.lines < lines_in_cache_line<V> ? 1 : lines_in_cache_line<V>;
    const PackPositions<Leaf::columns> positions = tile.positions(seat.line);
    for (int column = 0; column < Leaf::columns; ++column) {
      body(column, [&]<class Item>(const Strided<Item, 3>& array) {
        const Run<V, Item> run(array, positions.of[column], row);
        if (grid.interleaved) {
          run.prefetch_rows(seat.line & (sharers - 1), sharers);
        } else {
          run.prefetch_rows(0, host_cache_line / sizeof(T));
        }
      });
    }
  }

  const Problem<T>& problem_;
  const Tile<Leaf>& own_;
  Tile<Leaf> next_;
};

/// For a device, and for levels of interfaces.
template <class Leaf>
struct NoLookAhead {
  KOKKOS_FORCEINLINE_FUNCTION NoLookAhead(const Leaf& /*leaf*/, const Tile<Leaf>& /*tile*/,
                                          std::int64_t /*team*/) {}
  KOKKOS_FORCEINLINE_FUNCTION void for_reducing(Seat /*seat*/) const {}
  KOKKOS_FORCEINLINE_FUNCTION void for_finishing(Seat /*seat*/) const {}
};

}  // namespace spikelet::detail::tridiagonal

// A doubled leaf in which two neighbouring threads take their four halves alternately. Each load
// then touches half as many cache lines, which is what limits a team that has a multiprocessor to
// itself. The threads trade one pair on the way up, and one set of ends on the way down.
#pragma once

#include <spikelet/tridiagonal/leaves.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// For tiles of whole systems, so that a cell's partner is in its team.
template <class Half>
struct Traded : Doubled<Half> {
  using Doubled<Half>::half;
  using Value = typename Half::Value;
  using Input = typename Doubled<Half>::Input;
  static constexpr int columns = Half::columns;

  struct Memory : Doubled<Half>::Memory {
    Pair<Value, columns> kept_pair;
    Ends<Value, columns> kept_ends;
  };

  /// The last cells, short of four halves, trade with themselves.
  KOKKOS_FORCEINLINE_FUNCTION int partner(int cell) const {
    return ((2 * cell) | 3) < half.cells() ? cell ^ 1 : cell;
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const Spots<columns>& spots, int cell, Input& input) const {
    half.read(spots, first_half(cell), input.left);
    half.read(spots, is_single(cell) ? first_half(cell) : second_half(cell), input.right);
  }

  /// Returns the pair for the partner.
  KOKKOS_FORCEINLINE_FUNCTION Pair<Value, columns> reduce(Input& input, int cell, Memory& memory,
                                                          Trouble<Value>& trouble) const {
    auto kept = half.reduce(input.left, first_half(cell), memory.left, trouble);
    auto given = kept;
    if (!is_single(cell))
      given = half.reduce(input.right, second_half(cell), memory.right, trouble);
    swap_pairs_if(is_later(cell), kept, given);
    memory.kept_pair = kept;
    return given;
  }

  /// The cell's own pair, from the one that its partner gave.
  KOKKOS_FORCEINLINE_FUNCTION Pair<Value, columns> join(Pair<Value, columns> taken, int cell,
                                                        Memory& memory,
                                                        Trouble<Value>& trouble) const {
    auto kept = memory.kept_pair;
    if (is_single(cell)) return kept;
    swap_pairs_if(is_later(cell), kept, taken);
    return merge(kept, taken, memory.joint, trouble);
  }

  /// Returns the ends for the partner.
  KOKKOS_FORCEINLINE_FUNCTION Ends<Value, columns> part(const Ends<Value, columns>& ends, int cell,
                                                        Memory& memory) const {
    auto kept = ends;
    auto given = ends;
    if (!is_single(cell)) split(memory.joint, ends, kept, given);
    swap_ends_if(is_later(cell), kept, given);
    memory.kept_ends = kept;
    return given;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Spots<columns>& spots, int cell,
                                          const Memory& memory, Ends<Value, columns> taken,
                                          Findings<Value, columns>& findings) const {
    auto kept = memory.kept_ends;
    swap_ends_if(is_later(cell), kept, taken);
    half.finish(spots, first_half(cell), memory.left, kept, findings);
    if (!is_single(cell)) half.finish(spots, second_half(cell), memory.right, taken, findings);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool is_later(int cell) const { return partner(cell) < cell; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_single(int cell) const {
    return (2 * cell) + 1 == half.cells();
  }
  KOKKOS_FORCEINLINE_FUNCTION int first_half(int cell) const {
    return (2 * cell) - (is_later(cell) ? 1 : 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION int second_half(int cell) const {
    return first_half(cell) + (partner(cell) == cell ? 1 : 2);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void swap_pairs_if(bool condition, Pair<Value, columns>& p,
                                                        Pair<Value, columns>& q) {
    swap_if(condition, p.rows[0], q.rows[0]);
    swap_if(condition, p.rows[1], q.rows[1]);
  }
  KOKKOS_FORCEINLINE_FUNCTION static void swap_ends_if(bool condition, Ends<Value, columns>& p,
                                                       Ends<Value, columns>& q) {
    SPIKELET_UNROLL
    for (int i = 0; i < 4 * columns; ++i) {
      swap_values_if(condition, p.x[i / 4][i % 4], q.x[i / 4][i % 4]);
    }
  }
};

template <class Leaf>
inline constexpr bool is_traded = false;
template <class Half>
inline constexpr bool is_traded<Traded<Half>> = true;
template <class Half>
inline constexpr bool is_doubled<Traded<Half>> = true;

}  // namespace spikelet::detail::tridiagonal

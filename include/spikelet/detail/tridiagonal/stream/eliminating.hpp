// A streamed line that is eliminated as it passes, with the sweep's exchanges.
#pragma once

#include <spikelet/detail/tridiagonal/stream/diagonals.hpp>
#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// One elimination serves `Planes` layers, whose items have `Parts` parts.
template <class T, int Planes, int Parts, class BlockType,
          template <class, class> class Diagonals = OwnDiagonals>
struct Eliminating {
  using Value = T;
  using Block = BlockType;
  using Item = Chunk<T, Parts>;
  using Matrix = Diagonals<T, Block>;
  static constexpr int planes = Planes;
  static constexpr int columns = Planes * Parts;
  static constexpr int ends = 1;
  static constexpr bool takes_lengths = std::is_same_v<Matrix, OwnDiagonals<T, Block>>;
  using L = Log<RealOf<T>>;
  using Sweep = SweepLine<T, columns>;
  using Carry = typename Sweep::Formula;

  struct Line : LineMatrix<T> {
    Sweep sweep{};
    Carry carry{};
    typename L::Value largest_x[columns] = {};
    bool anchored = false;  ///< false proves nothing
  };

  KOKKOS_FORCEINLINE_FUNCTION static Carry first_carry() { return Sweep().carried; }

  template <class Origins>
  KOKKOS_FORCEINLINE_FUNCTION static Line start(const Problem<T>& problem, const StreamGrid& grid,
                                                const Origins& origins) {
    return Line{LineMatrix<T>(problem, grid, origins)};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void visit(const Problem<T>& problem, const Visit& visit,
                                                Line& line, Matrix& matrix,
                                                Item (&sides)[Planes][Block::rows]) {
    const auto each_side = [&](int k, const auto& body) {
      SPIKELET_UNROLL
      for (int i = 0; i < columns; ++i) body(i, sides[i / Parts][k].items[i % Parts]);
    };
    const std::uint32_t held = line.template held_rows<Block>(visit.range);
    matrix.edit(problem, line, visit, held);
    if (held != 0) {
      each_row<Block>([&](int k) {
        each_side(k, [&](int /*i*/, T& b) { b = (held & (1U << k)) != 0 ? T(0) : b; });
      });
    }
    const auto take = [&](Sweep& sweep, int k) {
      const RowEntries<T> entries = matrix.entries(line, visit, k);
      Equation<T, 3, columns> row{{entries.upper, entries.diag, entries.lower}, {}};
      each_side(k, [&](int i, const T& b) { row.rhs[i] = b; });
      return sweep.template take<exchanges>(row);
    };
    // Both ways must round alike, and two loops may fuse a complex product differently.
    if (!is_complex<T> && !visit.goes_up) {
      Sweep unwatched;
      unwatched.carried = line.carry;
      each_row<Block>([&](int k) { take(unwatched, k); });
      line.carry = unwatched.carried;
      return;
    }

    Sweep& sweep = line.sweep;
    sweep.carried = line.carry;
    const RowEntries<T> first = matrix.entries(line, visit, 0);
    line.anchored |=
        line.length > visit.range.first && anchors(first.lower, first.diag, first.upper);
    // A formula's right-hand sides take the place of the row's.
    T coefficients[Block::rows][2] = {};
    each_row<Block>(visit.range.count, [&](int k) {
      const Carry formula = take(sweep, k);
      coefficients[k][0] = formula.a[0];
      coefficients[k][1] = formula.a[1];
      each_side(k, [&](int i, T& side) { side = formula.rhs[i]; });
    });
    line.carry = sweep.carried;
    if (!visit.goes_up) return;
    if (visit.is_last) sweep.solve_carried();
    each_row<Block, true>(visit.range.count, [&](int k) {
      Carry formula{{coefficients[k][0], coefficients[k][1]}, {}};
      each_side(k, [&](int i, T& side) {
        formula.rhs[i] = side;
        side = sweep.leave(formula, i);
        line.largest_x[i] = L::max(line.largest_x[i], L::of(signed_size(side)));
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Finding<T> finding(const Problem<T>& problem, const Line& line,
                                                        int column) {
    SweepLine<T> one = line.sweep.of_slot(0, column);
    one.flags.overflow |=
        L::is_not_finite(one.largest_row) || L::is_not_finite(one.sides[0].load.plain);
    Finding<T> found{one.status(0, false), false, one.profile(0)};
    found.whole.anchored = line.anchored;
    const auto x_bound = line.largest_x[column];
    found.is_suspect = found.status == Status::ok && !L::vanishes(x_bound) &&
                       ConditionTest<T>(found.whole, 0, problem.whole_rows).suspects_log(x_bound);
    return found;
  }

 private:
  /// Only doubles gain much by blending, and only they have the range for it.
  static constexpr Exchanges exchanges =
      std::is_same_v<T, double> ? Exchanges::blended : Exchanges::swapped;
};

}  // namespace spikelet::detail::tridiagonal

// A call's arrays with no View types, their checks, and the problem that they make.
#pragma once

#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/tridiagonal/problem.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace spikelet::detail::tridiagonal {

/// Axes past `rank` have extent 1.
template <class T>
struct Operand {
  Strided<T, 3> array;
  int rank;
};

/// A diagonal of rank 1 is shared by all systems.
template <class T>
struct Arguments {
  Operand<const T> lower;
  Operand<const T> diag;
  Operand<const T> upper;
  Operand<const T> b;
  Operand<T> x;
  Op op;
};

/// Where a slab lies in its whole system.
struct SlabPosition {
  bool follows_another = false;
  bool precedes_another = false;
  std::int64_t other_rows = 0;
};

template <class View>
Operand<typename View::const_value_type> input_of(const View& view) {
  return {as_input<3>(view), static_cast<int>(View::rank)};
}

template <class Lower, class Diag, class Upper, class B, class X>
Arguments<typename X::value_type> arguments_of(const Lower& lower, const Diag& diag,
                                               const Upper& upper, const B& b, const X& x, Op op) {
  return {input_of(lower),
          input_of(diag),
          input_of(upper),
          input_of(b),
          {as_output<3>(x), static_cast<int>(X::rank)},
          op};
}

template <class T>
TridiagonalShape shape_of(std::string_view call, const Operand<T>& x, int axis) {
  require_range(call, "axis", axis, 0, x.rank - 1);
  const auto& extent = x.array.extent;
  return {extent[axis], extent[(axis + 1) % 3] * extent[(axis + 2) % 3]};
}

template <class T>
Strided<T, 3> permuted(const Strided<T, 3>& array, int row, int inner, int outer) {
  return {array.data,
          {array.extent[row], array.extent[inner], array.extent[outer]},
          {array.stride[row], array.stride[inner], array.stride[outer]}};
}

template <class T>
bool moves_in_chunks(const Strided<T, 3>& array) {
  const auto keeps_alignment = [&](int axis) {
    return array.extent[axis] == 1 || array.stride[axis] % chunk_rows<T> == 0;
  };
  return array.stride[0] == 1 && is_aligned(array.data, 16) && keeps_alignment(1) &&
         keeps_alignment(2);
}

template <class T>
Footprint footprint_of_rows(std::string_view name, Strided<T, 3> array, std::int64_t first,
                            std::int64_t count) {
  array.data += first * array.stride[0];
  array.extent[0] = count;
  return {name, array};
}

/// A row is read before its unknown is written, so x[i] may lie on an entry that only row i reads.
/// Corners that are never read may lie anywhere.
template <class T>
void check_overlaps(std::string_view call, const Problem<T>& problem) {
  const std::int64_t rows = problem.rows();
  if (rows == 0 || problem.batch.systems() == 0) return;
  const Footprint x("x", problem.x);
  require_same_or_apart(call, x, {"diag", problem.diag});
  require_same_or_apart(call, x, {"b", problem.b});

  // `side` is -1 below the diagonal and 1 above. Row i reads entry i, or i + side if transposed.
  const auto check_band = [&](std::string_view name, const Strided<const T, 3>& band, int side,
                              bool has_corner) {
    if (has_corner && problem.transposed) {
      require_apart(call, x, {name, band});
      return;
    }
    const std::int64_t count = has_corner ? rows : rows - 1;
    if (count == 0) return;
    const std::int64_t first_row = side < 0 ? rows - count : 0;
    const Footprint read =
        footprint_of_rows(name, band, first_row + (problem.transposed ? side : 0), count);
    if (read.is_same_view(footprint_of_rows("x", problem.x, first_row, count))) return;
    require_apart(call, x, read);
  };
  check_band(problem.transposed ? "upper" : "lower", problem.lower, -1, problem.has_lower_corner);
  check_band(problem.transposed ? "lower" : "upper", problem.upper, 1, problem.has_upper_corner);
}

/// Checks the arguments against `x`, whose own axis must be valid.
template <class T>
Problem<T> make_problem(std::string_view call, const Arguments<T>& arguments,
                        const TridiagonalOptions& options, SlabPosition slab = {}) {
  const Strided<T, 3>& whole = arguments.x.array;
  const int axis = options.axis;
  int outer = axis == 0 ? 1 : 0;
  int inner = axis == 2 ? 1 : 2;
  Batch batch{whole.extent[inner], whole.extent[outer], 1, whole.extent[inner]};
  if (batch.inner == 1 || (batch.outer > 1 && whole.stride[outer] < whole.stride[inner])) {
    std::swap(inner, outer);
    batch = {batch.outer, batch.inner, batch.outer_step, batch.inner_step};
  }

  const auto arrange = [&](std::string_view name, const Operand<const T>& operand, bool is_shared) {
    const Strided<const T, 3>& array = operand.array;
    if (is_shared) {
      require_extent(call, name, "rows", array.extent[0], whole.extent[axis]);
      return Strided<const T, 3>{
          array.data, {array.extent[0], batch.inner, batch.outer}, {array.stride[0], 0, 0}};
    }
    require_extent(call, name, "axes", operand.rank, arguments.x.rank);
    constexpr std::string_view units[] = {"entries along axis 0", "entries along axis 1",
                                          "entries along axis 2"};
    for (int i = 0; i < 3; ++i) {
      require_extent(call, name, units[i], array.extent[i], whole.extent[i]);
    }
    return permuted(array, axis, inner, outer);
  };
  Problem<T> problem{arrange("lower", arguments.lower, arguments.lower.rank == 1),
                     arrange("diag", arguments.diag, arguments.diag.rank == 1),
                     arrange("upper", arguments.upper, arguments.upper.rank == 1),
                     arrange("b", arguments.b, arguments.b.rank == 1 && arguments.x.rank == 1),
                     permuted(whole, axis, inner, outer),
                     batch};

  problem.choose(options, arguments.op);
  problem.has_lower_corner = options.periodic || slab.follows_another;
  problem.has_upper_corner = options.periodic || slab.precedes_another;
  problem.whole_rows = static_cast<RealOf<T>>(problem.rows() + slab.other_rows);
  problem.chunked = !problem.transposed && moves_in_chunks(problem.lower) &&
                    moves_in_chunks(problem.diag) && moves_in_chunks(problem.upper) &&
                    moves_in_chunks(problem.b) && moves_in_chunks(problem.x);
  check_overlaps(call, problem);
  return problem;
}

}  // namespace spikelet::detail::tridiagonal

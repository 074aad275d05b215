// A call's arrays with no View types, their checks, and the problem that they make.
#pragma once

#include <spikelet/banded/options.hpp>
#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/banded/problem.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace spikelet::detail::banded {

/// A view's leading axes are the grid, whose points are the rows or block rows of all systems. Its
/// trailing axes count the entries at one point.
template <class T>
struct Operand {
  std::string_view name;
  Strided<T, 5> array;
  int grid_rank = 0;  ///< 0 where there is no such argument

  std::int64_t grid_extent(int axis) const { return axis < grid_rank ? array.extent[axis] : 1; }
  std::int64_t grid_stride(int axis) const {
    return grid_extent(axis) > 1 ? array.stride[axis] : 0;
  }
  std::int64_t entries(int axis) const { return array.extent[grid_rank + axis]; }
};

template <int EntryAxes, class View>
Operand<const ScalarOf<View>> input_of(std::string_view name, const View& view) {
  return {name, as_input<5>(view), static_cast<int>(View::rank) - EntryAxes};
}

template <class T>
struct Sides {
  Operand<const T> b;
  Operand<T> x;
};

template <int EntryAxes, class B, class X>
Sides<ScalarOf<X>> sides_of(const B& b, const X& x) {
  return {input_of<EntryAxes>("b", b),
          {"x", as_output<5>(x), static_cast<int>(X::rank) - EntryAxes}};
}

/// A band is one array, and a block-tridiagonal matrix three. All systems share one whose grid has
/// rank 1.
template <class T>
using Matrix = std::array<Operand<const T>, 3>;

template <class Bands>
Matrix<ScalarOf<Bands>> matrix_of(const Bands& bands) {
  return {input_of<1>("bands", bands)};
}

template <class Lower, class Diag, class Upper>
Matrix<ScalarOf<Diag>> matrix_of(const Lower& lower, const Diag& diag, const Upper& upper) {
  return {input_of<2>("lower", lower), input_of<2>("diag", diag), input_of<2>("upper", upper)};
}

/// What a driver is made for.
struct Shape {
  Structure structure;
  bool is_band = true;
  int axis = 0;
  int grid_rank = 1;
  std::array<std::int64_t, 3> grid{};
  bool checks_condition = true;

  /// The two axes that count systems.
  int earlier() const { return axis == 0 ? 1 : 0; }
  int later() const { return axis == 2 ? 1 : 2; }
  std::int64_t systems() const { return grid[earlier()] * grid[later()]; }
};

template <class T>
Shape shape_of(std::string_view call, const Operand<T>& x, Structure structure, bool is_band,
               const BandedOptions& options) {
  constexpr std::int64_t most_rows = std::int64_t{1} << 30;
  constexpr std::int64_t most_values = std::int64_t{1} << 48;
  require_range(call, "axis", options.axis, 0, x.grid_rank - 1);
  const std::int64_t rows = x.grid_extent(options.axis);
  require_range(call, is_band ? "the number of rows" : "the number of block rows", rows, 0,
                most_rows / structure.block_size);
  structure.block_rows = static_cast<int>(rows);
  structure.periodic = options.periodic;
  const Shape shape{structure,
                    is_band,
                    options.axis,
                    x.grid_rank,
                    {x.grid_extent(0), x.grid_extent(1), x.grid_extent(2)},
                    options.check_condition};
  require_range(call, "the number of systems", shape.systems(), 0,
                most_values / (rows > 0 ? rows * structure.block_size : 1));
  return shape;
}

template <class T>
Shape band_shape(std::string_view call, Bandwidths widths, const Operand<T>& x,
                 const BandedOptions& options) {
  require_range(call, "the lower bandwidth", widths.lower, 0, max_bandwidth);
  require_range(call, "the upper bandwidth", widths.upper, 0, max_bandwidth);
  return shape_of(call, x, Structure{.lower = widths.lower, .upper = widths.upper}, true, options);
}

template <class T>
Shape block_shape(std::string_view call, const Operand<T>& x, const BandedOptions& options) {
  require_range(call, options.periodic ? "the block size of a periodic matrix" : "the block size",
                x.entries(0), 1,
                options.periodic ? max_periodic_tridiagonal_block : max_tridiagonal_block);
  const Structure structure{.block_size = static_cast<int>(x.entries(0)), .lower = 1, .upper = 1};
  return shape_of(call, x, structure, false, options);
}

template <class X>
Shape band_shape(std::string_view call, Bandwidths widths, const X& x,
                 const BandedOptions& options) {
  return band_shape(call, widths, input_of<0>("x", x), options);
}

template <class X>
Shape block_shape(std::string_view call, const X& x, const BandedOptions& options) {
  return block_shape(call, input_of<1>("x", x), options);
}

template <class T>
void require_grid(std::string_view call, const Shape& shape, const Operand<T>& operand) {
  require_extent(call, operand.name, "grid axes", operand.grid_rank, shape.grid_rank);
  constexpr std::string_view units[] = {"entries along axis 0", "entries along axis 1",
                                        "entries along axis 2"};
  for (int axis = 0; axis < 3; ++axis) {
    require_extent(call, operand.name, units[axis], operand.grid_extent(axis), shape.grid[axis]);
  }
}

template <class T>
void check_sides(std::string_view call, const Shape& shape, const Sides<T>& sides) {
  const auto check = [&](const auto& vector) {
    require_grid(call, shape, vector);
    require_extent(call, vector.name, "entries in a block", vector.entries(0),
                   shape.structure.block_size);
  };
  check(sides.x);
  check(sides.b);
  require_same_or_apart(call, {"x", sides.x.array}, {"b", sides.b.array});
}

template <class T>
void check_matrix(std::string_view call, const Shape& shape, const Matrix<T>& matrix) {
  const Structure& structure = shape.structure;
  for (const Operand<const T>& part : matrix) {
    if (part.grid_rank == 0) continue;
    if (part.grid_rank == 1) {
      require_extent(call, part.name, shape.is_band ? "rows" : "block rows", part.grid_extent(0),
                     structure.block_rows);
    } else {
      require_grid(call, shape, part);
    }
    if (shape.is_band) {
      require_extent(call, part.name, "diagonals", part.entries(0), structure.diagonals());
    } else {
      require_extent(call, part.name, "rows in a block", part.entries(0), structure.block_size);
      require_extent(call, part.name, "columns in a block", part.entries(1), structure.block_size);
    }
  }
}

template <class T>
bool is_shared(const Matrix<T>& matrix) {
  return matrix[0].grid_rank <= 1 && matrix[1].grid_rank <= 1 && matrix[2].grid_rank <= 1;
}

/// The array that has most say in how the matrix lies in memory.
template <class T>
const Operand<const T>& leading_part(const Matrix<T>& matrix) {
  return matrix[1].grid_rank > 1 ? matrix[1] : (matrix[2].grid_rank > 1 ? matrix[2] : matrix[0]);
}

/// Counts systems in the order in which `operand` holds them.
template <class T>
Batch batch_of(const Shape& shape, const Operand<T>& operand) {
  const std::int64_t earlier = shape.grid[shape.earlier()];
  const std::int64_t later = shape.grid[shape.later()];
  const bool swaps = later == 1 || (earlier > 1 && operand.grid_stride(shape.earlier()) <
                                                       operand.grid_stride(shape.later()));
  return swaps ? Batch{earlier, later, true} : Batch{later, earlier, false};
}

/// The last axis of a band becomes `j`.
template <class T>
Array<T> array_of(const Shape& shape, const Batch& batch, const Operand<T>& operand) {
  if (operand.grid_rank == 0) return {};
  const std::int64_t* entry = operand.array.stride + operand.grid_rank;
  Array<T> array{operand.array.data, 0, 0, operand.array.stride[0], entry[0], entry[1]};
  if (shape.is_band) std::swap(array.i, array.j);
  if (operand.grid_rank == 1) return array;
  array.row = operand.array.stride[shape.axis];
  array.inner = operand.grid_stride(batch.is_swapped ? shape.earlier() : shape.later());
  array.outer = operand.grid_stride(batch.is_swapped ? shape.later() : shape.earlier());
  return array;
}

/// Of arguments that have been checked. Those that a kernel does not take are left empty.
template <class T>
Problem<T> make_problem(const Shape& shape, const Batch& batch, const Matrix<T>& matrix,
                        const Sides<T>& sides, Op op) {
  const auto is_interleaved = [&](const auto& array) {
    return batch.inner > 1 && array.inner > 0 && array.inner < array.row;
  };
  Problem<T> problem;
  problem.structure = shape.structure;
  problem.batch = batch;
  for (int k = 0; k < 3; ++k) problem.matrix[k] = array_of(shape, batch, matrix[k]);
  problem.b = array_of(shape, batch, sides.b);
  problem.x = array_of(shape, batch, sides.x);
  const auto is_even = [&](const auto& array) { return array.outer == batch.inner * array.inner; };
  const bool is_one_run = is_even(problem.matrix[0]) && is_even(problem.matrix[1]) &&
                          is_even(problem.matrix[2]) && is_even(problem.b) && is_even(problem.x);
  problem.batch.run = is_one_run ? batch.systems() : batch.inner;
  problem.is_band = shape.is_band;
  problem.checks_condition = shape.checks_condition;
  problem.transposed = op != Op::plain;
  problem.conjugated = op == Op::conjugate_transposed;
  // With no matrix, a transposed solve uses the plain factors.
  problem.stairs = shape.structure.staircase(problem.transposed && matrix[0].grid_rank > 0);
  problem.x_is_interleaved = is_interleaved(problem.x);
  problem.matrix_is_interleaved =
      is_shared(matrix) ? problem.x_is_interleaved
                        : is_interleaved(array_of(shape, batch, leading_part(matrix)));
  return problem;
}

}  // namespace spikelet::detail::banded

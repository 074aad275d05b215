// The one form that every call takes before a kernel.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/tridiagonal/spike/partition.hpp>
#include <spikelet/tridiagonal/options.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace spikelet::detail::tridiagonal {

/// How systems are counted: by an inner and an outer index, the inner one the closer in memory.
struct Batch {
  std::int64_t inner = 1;
  std::int64_t outer = 1;
  /// The steps of the number by which the caller knows a system.
  std::int64_t inner_step = 1;
  std::int64_t outer_step = 1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t systems() const { return inner * outer; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t number(std::int64_t i, std::int64_t o) const {
    return (i * inner_step) + (o * outer_step);
  }
};

template <class T>
inline constexpr int chunk_rows = 16 / sizeof(T);

/// Every array is indexed (row, inner, outer).
template <class T>
struct Problem {
  Strided<const T, 3> lower;
  Strided<const T, 3> diag;
  Strided<const T, 3> upper;
  Strided<const T, 3> b;
  Strided<T, 3> x;
  Batch batch{};
  Pivoting pivoting = Pivoting::partial;
  bool has_lower_corner = false;  ///< `lower[0]` counts: periodic, or a slab that follows another
  bool has_upper_corner = false;  ///< likewise `upper[m-1]`
  bool transposed = false;        ///< `lower` and `upper` have changed places, and lie one row off
  bool conjugated = false;
  bool checked = false;
  bool chunked = false;  ///< every system's rows can move 16 bytes at a time
  bool checks_condition = true;
  RealOf<T> whole_rows = 0;  ///< those of the system, of which a slab is a part

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t rows() const { return x.extent[0]; }

  KOKKOS_FORCEINLINE_FUNCTION void choose(const TridiagonalOptions& options, Op op) {
    pivoting = options.pivoting;
    has_lower_corner = has_upper_corner = options.periodic;
    transposed = op != Op::plain;
    conjugated = op == Op::conjugate_transposed;
    checked = options.check_residual || pivoting != Pivoting::partial;
    checks_condition = options.check_condition;
    whole_rows = static_cast<RealOf<T>>(rows());
    if (transposed) Kokkos::kokkos_swap(lower, upper);
  }

  /// Padding would come between the last row and its corner's unknown.
  bool needs_general_leaf() const {
    return checked || (has_upper_corner && rows() % partition_rows != 0);
  }
  bool is_interleaved() const { return batch.inner > 1 && x.stride[1] < x.stride[0]; }
  bool shares_matrix() const {
    const auto shared = [&](const Strided<const T, 3>& array) {
      return array.stride[1] == 0 && (batch.outer == 1 || array.stride[2] == 0);
    };
    return shared(lower) && shared(diag) && shared(upper);
  }
};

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

template <class View>
TridiagonalShape shape_of(std::string_view call, const View& x, int axis) {
  require_range(call, "axis", axis, 0, static_cast<int>(View::rank) - 1);
  const auto array = as_input<3>(x);
  return {array.extent[axis], array.extent[(axis + 1) % 3] * array.extent[(axis + 2) % 3]};
}

/// Checks the arguments against `x`, whose own axis must be valid. A diagonal of rank 1 is
/// shared by all systems.
template <class Lower, class Diag, class Upper, class B, class X>
auto make_problem(std::string_view call, const Lower& lower, const Diag& diag, const Upper& upper,
                  const B& b, const X& x, const TridiagonalOptions& options, Op op) {
  using T = typename X::value_type;
  const Strided<T, 3> whole = as_output<3>(x);
  const int axis = options.axis;
  int outer = axis == 0 ? 1 : 0;
  int inner = axis == 2 ? 1 : 2;
  Batch batch{whole.extent[inner], whole.extent[outer], 1, whole.extent[inner]};
  if (batch.inner == 1 || (batch.outer > 1 && whole.stride[outer] < whole.stride[inner])) {
    std::swap(inner, outer);
    batch = {batch.outer, batch.inner, batch.outer_step, batch.inner_step};
  }

  const auto arrange = [&](std::string_view name, const Strided<const T, 3>& array, int rank) {
    if (rank == 1) {
      require_extent(call, name, "rows", array.extent[0], whole.extent[axis]);
      return Strided<const T, 3>{
          array.data, {array.extent[0], batch.inner, batch.outer}, {array.stride[0], 0, 0}};
    }
    constexpr std::string_view units[] = {"entries along axis 0", "entries along axis 1",
                                          "entries along axis 2"};
    for (int i = 0; i < rank; ++i) {
      require_extent(call, name, units[i], array.extent[i], whole.extent[i]);
    }
    return permuted(array, axis, inner, outer);
  };
  Problem<T> problem{arrange("lower", as_input<3>(lower), Lower::rank),
                     arrange("diag", as_input<3>(diag), Diag::rank),
                     arrange("upper", as_input<3>(upper), Upper::rank),
                     arrange("b", as_input<3>(b), B::rank),
                     permuted(whole, axis, inner, outer),
                     batch};

  const auto refuse_overlap = [&](const char* name, const Strided<const T, 3>& array,
                                  bool read_aside) {
    if (array.data != whole.data || problem.rows() * batch.systems() == 0) return;
    bool differs = read_aside;
    for (int i = 0; i < 3; ++i) {
      differs = differs || (array.extent[i] > 1 && array.stride[i] != problem.x.stride[i]);
    }
    if (differs)
      throw_invalid(call, std::string("x would overwrite ") + name + " while it is being read");
  };
  refuse_overlap("lower", problem.lower, op != Op::plain);
  refuse_overlap("diag", problem.diag, false);
  refuse_overlap("upper", problem.upper, op != Op::plain);
  refuse_overlap("b", problem.b, false);

  problem.choose(options, op);
  problem.chunked = !problem.transposed && moves_in_chunks(problem.lower) &&
                    moves_in_chunks(problem.diag) && moves_in_chunks(problem.upper) &&
                    moves_in_chunks(problem.b) && moves_in_chunks(problem.x);
  return problem;
}

}  // namespace spikelet::detail::tridiagonal

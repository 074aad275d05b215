// What a caller chooses about a tridiagonal solve.
#pragma once

#include <cstdint>

namespace spikelet {

/// How the rows of one partition are eliminated.
enum class Pivoting : std::uint8_t {
  partial,   ///< row exchanges: for any regular matrix
  diagonal,  ///< 1x1 and 2x2 pivots: breaks down where a partition's own block is singular
  none,      ///< for diagonally dominant matrices
};

/// The choices of a solver, which hold for all of its solves.
struct TridiagonalOptions {
  /// The elimination inside a partition.
  Pivoting pivoting = Pivoting::partial;
  /// Whether `lower[0]` multiplies `x[m-1]` and `upper[m-1]` multiplies `x[0]`. If not, both are
  /// ignored.
  bool periodic = false;
  /// The axis of the views along which a system's rows lie. The other axes count systems.
  int axis = 0;
  /// Measures each backward error under partial pivoting too; the other two always do.
  bool check_residual = false;
  /// Gives `Status::singular` where x proves a condition number of about 0.25 / epsilon or more.
  /// Turn it off for inverse iteration, which wants such an x.
  bool check_condition = true;
  /// The axis of `x` that a diagonal with one axis fewer lacks, such as that of the tracers. -1
  /// means the last axis other than `axis`.
  int shared_axis = -1;
  /// In each system whose shift is zero or absent, this row becomes `x[row] = 0`, which makes a
  /// Neumann or periodic Laplacian regular. -1 pins nothing.
  std::int64_t pinned_row = -1;
  /// Each status is the worst since `reset_status`, and not that of the last solve.
  bool accumulate_status = false;
  /// A system's bits do not depend on the size, the layout or the other systems of its batch.
  bool reproducible = false;
};

/// The sizes that a solver is made for.
struct TridiagonalShape {
  std::int64_t rows = 0;     ///< of each system
  std::int64_t systems = 1;  ///< each right-hand side counts as a system
};

}  // namespace spikelet

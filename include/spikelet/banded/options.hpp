// What a caller chooses about a banded or block-tridiagonal solve.
#pragma once

namespace spikelet {

/// The most diagonals that a band may have on each side of the main one.
inline constexpr int max_bandwidth = 8;
/// The most rows that a block of a block-tridiagonal matrix may have.
inline constexpr int max_tridiagonal_block = 16;
/// The same where the matrix is periodic.
inline constexpr int max_periodic_tridiagonal_block = 8;

/// The diagonals of a band beside the main one: LAPACK's kl and ku. Pentadiagonal is `{2, 2}`.
struct Bandwidths {
  int lower = 0;  ///< below the main diagonal, 0 to `max_bandwidth`
  int upper = 0;  ///< above it, 0 to `max_bandwidth`
};

/// The choices of a solver, which hold for all of its solves.
struct BandedOptions {
  /// Whether entries that lie past the first or last column wrap around to the other end. If not,
  /// they are ignored.
  bool periodic = false;
  /// The axis of the views along which a system's rows, or block rows, lie.
  int axis = 0;
  /// Gives `Status::singular` where all rows sum to zero, or x proves a condition number of about
  /// 0.25 / epsilon or more. Turn it off for inverse iteration, which wants such an x.
  bool check_condition = true;
};

}  // namespace spikelet

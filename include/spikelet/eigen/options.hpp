// The options of the batched eigensolver.
#pragma once

#include <spikelet/dense/triangle.hpp>

#include <cstdint>
#include <optional>

namespace spikelet {

/// For the batched eigensolvers, standard and generalized.
struct EigenOptions {
  /// The half of each matrix that is read. The other half, and the imaginary parts of the diagonal,
  /// may hold anything.
  Triangle triangle = Triangle::lower;
  /// The first eigenpair to give, where 0 is the lowest.
  std::int64_t first = 0;
  /// How many to give from `first` on; by default, all. It is the last extent of `eigenvalues` and
  /// of `eigenvectors`. A smaller matrix of a mixed batch gives those that it has.
  std::optional<std::int64_t> count = std::nullopt;
};

}  // namespace spikelet

// The options of the batched eigensolver.
#pragma once

#include <spikelet/dense/triangle.hpp>

namespace spikelet {

/// For `symmetric_eigen`, `symmetric_eigenvalues` and `SymmetricEigenSolver`.
struct EigenOptions {
  /// The half of each matrix that is read. The other half, and the imaginary parts of the diagonal,
  /// may hold anything.
  Triangle triangle = Triangle::lower;
};

}  // namespace spikelet

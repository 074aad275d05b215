// The options of a `SpmvPlan`.
#pragma once

namespace spikelet {

/// What a `SpmvPlan` keeps beyond what plain products need.
struct SpmvOptions {
  /// Keep the index of the transpose, which a plan's transposed products need.
  bool transpose = false;
  /// On a GPU, keep 16-bit column indices where short, even rows touch few parts of x.
  bool narrow_indices = false;
};

}  // namespace spikelet

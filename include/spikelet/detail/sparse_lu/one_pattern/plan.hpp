// The one-pattern engine's plan. The factors are a sparse matrix of small dense microblocks, so
// that one pair of indices pays for a whole product of microblocks in registers.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

/// What a task does to its target once it has subtracted its products.
enum class Finish : std::uint8_t { nothing, diagonal, lower, upper };

/// Two microblocks; in a triangular sweep, a microblock and a piece of the vector.
struct alignas(8) Product {
  int left;
  int right;
};

struct alignas(16) Task {
  int target;
  int first_product;
  int diagonal;  ///< the diagonal microblock that finishes the target; for that one, its row
  unsigned products : 30;
  unsigned finish : 2;
};

/// The tasks of a phase have different targets, and read only what earlier phases finished.
struct TaskList {
  Lists<Task> phases;
  std::vector<Product> products;
};

struct MicroblockPlan {
  int microblock_size = 1;  ///< 1, 2 or 4
  int padded_rows = 0;
  Placement placement;
  std::vector<int> fill;         ///< the places in the factors that no entry of the matrix goes to
  std::vector<Product> corners;  ///< by microblock: its first row and its first column
  TaskList factor;
  TaskList solve;
  TaskList transposed_solve;
};

/// With `run` = 0 a task list is one phase, for one worker to do in order. Otherwise its phases
/// expose parallel work, and long sums are cut into runs of about that many products, each done as
/// early as it can be.
MicroblockPlan plan_microblocks(const Analysis& analysis, int run);

}  // namespace spikelet::detail::lu

// The one-pattern engine's schedule. The factors are a sparse matrix of small dense tiles, so
// that one pair of indices pays for a whole product of tiles in registers.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

/// What a task does to its target once it has subtracted its products.
enum class Finish : std::uint8_t { nothing, diagonal, lower, upper };

/// Two tiles; in a triangular sweep, a tile and a piece of the vector.
struct alignas(8) Product {
  int left;
  int right;
};

struct alignas(16) Task {
  int target;
  int first_product;
  int diagonal;  ///< the diagonal tile that finishes the target; for that tile itself, its row
  unsigned products : 30;
  unsigned finish : 2;
};

/// The tasks of a phase have different targets, and read only what earlier phases finished.
struct Schedule {
  Lists<Task> phases;
  std::vector<Product> products;
};

struct TilePlan {
  int tile_size = 1;  ///< 1, 2 or 4
  int padded_rows = 0;
  Placement placement;
  std::vector<int> fill;  ///< the places in the factors that no entry of the matrix goes to
  Schedule factor;
  Schedule solve;
  Schedule transposed_solve;
};

/// With `run` = 0 a schedule is one phase, for one worker to do in order. Otherwise they expose
/// parallel work, and cut long sums into runs of about that many products, each done as early as it
/// can be.
TilePlan plan_tiles(const Analysis& analysis, int run);

}  // namespace spikelet::detail::lu

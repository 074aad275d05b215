// What a caller may ask of a block-Jacobi preconditioner.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace spikelet {

/// How a block's inverse is stored. The narrow formats come with a power-of-two scale for the
/// block.
enum class BlockFormat : std::uint8_t {
  bits16,  ///< unit roundoff 2^-11
  bits32,  ///< unit roundoff 2^-24; in single precision this is `full`
  full,    ///< the working precision
};

/// How a `BlockJacobi` cuts the rows into blocks, stores their inverses and treats a failed one.
struct BlockJacobiOptions {
  /// Blocks are found: runs of rows with one pattern, joined up to this size. From 1 to 64.
  /// A block CSR matrix keeps its own blocks instead.
  int max_block_size = 32;

  /// If not 0, all blocks have this size, but for a shorter last one. Up to 64. With block CSR,
  /// it must divide the matrix's block size or be a multiple of it.
  int block_size = 0;

  /// A block takes the narrowest format with cond * roundoff < min(accuracy, 1).
  /// At 0, every block keeps the working precision.
  double accuracy = 0;

  /// Fixes the format of all blocks.
  std::optional<BlockFormat> format{};

  /// Fixes the format of each block. Not together with `format`.
  std::vector<BlockFormat> formats{};

  /// A singular or non-finite block acts as the identity, and set-up does not throw for it.
  bool identity_on_failure = false;

  /// Call a block `singular` if its inverse shows it to be so to working precision, however its
  /// rows and columns are scaled.
  bool check_condition = true;
};

}  // namespace spikelet

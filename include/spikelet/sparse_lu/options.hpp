// The options of the batched sparse LU, and the error of its analysis.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet {

/// The kernels that factor and solve.
enum class LuEngine : std::uint8_t {
  automatic,    ///< `one_pattern` for small systems with one pattern, else `supernodal`
  one_pattern,  ///< one kernel, with the systems interleaved or held on chip
  supernodal,   ///< variable-size batched kernels, level by level; on a CPU, scalar if sparse
};

/// How the columns are ordered to keep the fill low.
enum class LuOrdering : std::uint8_t {
  amd,    ///< approximate minimum degree
  metis,  ///< nested dissection; refused where Spikelet was built without METIS
};

/// What an analysis chooses by, and what the solves after it do.
struct SparseLuOptions {
  /// `one_pattern` is refused for a batch with several patterns.
  LuEngine engine = LuEngine::automatic;
  /// Orders each block of the block triangular form.
  LuOrdering ordering = LuOrdering::amd;
  /// If not empty, takes the place of `ordering`: item k is the column to eliminate k-th.
  /// Where patterns differ, the systems' permutations follow one another.
  std::vector<int> permutation{};
  /// The system whose values choose the pivots that all systems with one pattern share.
  std::int64_t representative = 0;
  /// At 0 the matching alone chooses the pivots. Above 0, up to 1, a factorization on the host
  /// exchanges each pivot that is under this fraction of the largest entry in its column.
  double pivot_threshold = 0;
  /// The most corrections that iterative refinement makes to one solution.
  int max_refinement_steps = 10;
  /// Flags a solution that is the noise of a singular matrix. Turn it off for inverse iteration.
  bool check_condition = true;
  /// The most right-hand sides of a system that a small batch solves at once. Each takes three
  /// vectors, up to 64 MB in all; 1 spares that memory.
  int max_concurrent_sides = 256;
};

/// No values can make a matrix with this pattern regular.
class StructurallySingular : public std::invalid_argument {
 public:
  /// The message names all three.
  StructurallySingular(std::int64_t system, std::int64_t rank, std::int64_t rows)
      : std::invalid_argument("spikelet::BatchedSparseLU: the pattern of system " +
                              std::to_string(system) + " is structurally singular: rank " +
                              std::to_string(rank) + " of " + std::to_string(rows)),
        system_(system),
        rank_(rank) {}

  /// The first system with such a pattern, from 0.
  std::int64_t system() const { return system_; }

  /// The structural rank of that pattern.
  std::int64_t rank() const { return rank_; }

 private:
  std::int64_t system_;
  std::int64_t rank_;
};

}  // namespace spikelet

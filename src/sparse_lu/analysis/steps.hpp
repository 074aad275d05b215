// The steps of the analysis, one to a file.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

namespace spikelet::detail::lu {

/// A matrix's entries with each row's largest magnitude scaled to 1. NaN and Inf count as 0.
std::vector<double> equilibrated_sizes(const Pattern& pattern, HostValues values);

/// The row matched to each column, or -1: as many as can be, with the largest product of sizes.
std::vector<int> match(const Pattern& pattern, const std::vector<double>& sizes);

/// A block number for each column, such that the matched matrix is block upper triangular.
std::vector<int> find_blocks(const Pattern& pattern, const std::vector<int>& matched_rows);

/// The columns, block by block, in an order that keeps the fill low once the matched rows stand on
/// the diagonal.
std::vector<int> order_for_fill(const Pattern& pattern, const std::vector<int>& matched_rows,
                                const std::vector<int>& blocks, LuOrdering ordering);

/// Factors the matrix with threshold pivoting, and keeps only its choice of rows.
void exchange_pivots(Analysis& analysis, HostValues values, double threshold);

/// The nodes in each subtree of a tree whose parents follow their children.
std::vector<int> subtree_sizes(const std::vector<int>& parents);

/// Finds the elimination tree and the column counts, and puts the pivots in postorder.
void build_tree(Analysis& analysis, const std::vector<int>& blocks);

/// The factors' entries if only the matrix's entries with a mirror image were kept. That is all of
/// them for a symmetric pattern, and too few otherwise.
std::int64_t least_factor_entries(const Analysis& analysis);

}  // namespace spikelet::detail::lu

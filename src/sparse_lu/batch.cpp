#include <spikelet/detail/sparse_lu/batch.hpp>

#include <spikelet/detail/common/arithmetic.hpp>

#include <algorithm>

namespace spikelet::detail::lu {

void Batch::add(Lists<> rows) {
  patterns.push_back(std::make_shared<const Pattern>(std::move(rows), std::ssize(patterns)));
  first_entries.push_back(first_entries.back() + patterns.back()->entries());
  first_rows.push_back(first_rows.back() + patterns.back()->size());
}

void Batch::check_options(const SparseLuOptions& options) const {
  const char* call = "BatchedSparseLU";
  require_range(call, "representative", options.representative, 0,
                has_one_pattern() ? std::max(0, systems - 1) : 0);
  require_range(call, "max_refinement_steps", options.max_refinement_steps, 0, 1000);
  require_range(call, "max_concurrent_sides", options.max_concurrent_sides, 1, most_entries);
  if (!is_finite(options.pivot_threshold) || options.pivot_threshold < 0 ||
      options.pivot_threshold > 1) {
    throw_invalid(call, "pivot_threshold is " + std::to_string(options.pivot_threshold) +
                            ", but must be from 0 to 1");
  }
  if (!options.permutation.empty()) {
    require_extent(call, "permutation", "items", options.permutation.size(), first_rows.back());
  }
  if (options.engine == LuEngine::one_pattern) {
    require_extent(call, "a batch for the one-pattern engine", "patterns", patterns.size(), 1);
  }
}

}  // namespace spikelet::detail::lu

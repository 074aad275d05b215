// Fill-reducing orders, from AMD and METIS.
#include "lists.hpp"
#include "steps.hpp"

#include <spikelet/core/checks.hpp>

#include <amd.h>
#ifdef SPIKELET_HAS_METIS
#include <metis.h>
#endif

#include <new>
#include <utility>

namespace spikelet::detail::lu {
namespace {

std::vector<int> minimum_degree(const Pattern& pattern, const std::vector<int>& matched_rows) {
  Lists<> matched;
  matched.items.reserve(pattern.entries());
  for (const int row : matched_rows) {
    const auto columns = pattern.rows[row];
    matched.items.insert(matched.items.end(), columns.begin(), columns.end());
    matched.end_list();
  }
  std::vector<int> order(pattern.size());
  // The pattern is valid, so only memory can fail.
  if (amd_order(pattern.size(), matched.offsets.data(), matched.items.data(), order.data(), nullptr,
                nullptr) < AMD_OK) {
    throw std::bad_alloc();
  }
  return order;
}

#ifdef SPIKELET_HAS_METIS
std::vector<int> nested_dissection(const Pattern& pattern, const std::vector<int>& matched_rows) {
  const std::vector<int> matched_columns = inverse(matched_rows);
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
  std::vector<int> seen_by(pattern.size(), -1);
  for (int vertex = 0; vertex < pattern.size(); ++vertex) {
    const auto add = [&](int other) {
      if (other != vertex && std::exchange(seen_by[other], vertex) != vertex) {
        neighbours.push_back(other);
      }
    };
    for (const int column : pattern.rows[matched_rows[vertex]]) add(column);
    for (const int row : pattern.columns[vertex]) add(matched_columns[row]);
    offsets.push_back(narrow(std::ssize(neighbours), "graph edges"));
  }
  if (neighbours.empty()) return identity(pattern.size());
  idx_t size = pattern.size();
  std::vector<idx_t> order(size);
  std::vector<idx_t> places(size);
  if (METIS_NodeND(&size, offsets.data(), neighbours.data(), nullptr, nullptr, order.data(),
                   places.data()) != METIS_OK) {
    throw std::runtime_error("spikelet::BatchedSparseLU: METIS could not order the pattern");
  }
  return {order.begin(), order.end()};
}
#else
std::vector<int> nested_dissection(const Pattern& /*pattern*/, const std::vector<int>& /*rows*/) {
  refuse("BatchedSparseLU", "the ordering is metis, but Spikelet was built without METIS");
}
#endif

}  // namespace

std::vector<int> order_for_fill(const Pattern& pattern, const std::vector<int>& matched_rows,
                                LuOrdering ordering) {
  if (pattern.size() == 0) return {};
  return ordering == LuOrdering::metis ? nested_dissection(pattern, matched_rows)
                                       : minimum_degree(pattern, matched_rows);
}

}  // namespace spikelet::detail::lu

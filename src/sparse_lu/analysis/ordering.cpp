// Fill-reducing orders, from AMD and METIS.
#include "../lists.hpp"
#include "metis_guard.hpp"
#include "steps.hpp"

#include <spikelet/detail/common/arguments/checks.hpp>

#include <amd.h>
#ifdef SPIKELET_HAS_METIS
#include <metis.h>
#endif

#include <new>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// The matched matrix without the entries between blocks.
Lists<> within_blocks(const Pattern& pattern, const std::vector<int>& matched_rows,
                      const std::vector<int>& blocks) {
  Lists<> graph;
  graph.items.reserve(pattern.entries());
  graph.offsets.reserve(pattern.rows.offsets.size());
  for (int vertex = 0; vertex < pattern.size(); ++vertex) {
    for (const int column : pattern.rows[matched_rows[vertex]]) {
      if (blocks[column] == blocks[vertex]) graph.items.push_back(column);
    }
    graph.end_list();
  }
  return graph;
}

std::vector<int> minimum_degree(const Lists<>& graph) {
  std::vector<int> order(graph.size());
  // The graph is valid, so only memory can fail.
  if (amd_order(graph.size(), graph.offsets.data(), graph.items.data(), order.data(), nullptr,
                nullptr) < AMD_OK) {
    throw std::bad_alloc();
  }
  return order;
}

#ifdef SPIKELET_HAS_METIS
std::vector<int> nested_dissection(const Lists<>& graph) {
  const Lists<> reversed = group(graph.size(), [&](const auto& add) {
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
      for (const int other : graph[vertex]) add(other, vertex);
    }
  });
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
  std::vector<int> seen_by(graph.size(), -1);
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const auto add = [&](int other) {
      if (other != vertex && std::exchange(seen_by[other], vertex) != vertex) {
        neighbours.push_back(other);
      }
    };
    for (const int other : graph[vertex]) add(other);
    for (const int other : reversed[vertex]) add(other);
    offsets.push_back(narrow(std::ssize(neighbours), "graph edges"));
  }
  if (neighbours.empty()) return identity(graph.size());
  idx_t size = graph.size();
  std::vector<idx_t> order(size);
  std::vector<idx_t> places(size);
  const MetisGuard guard;
  if (METIS_NodeND(&size, offsets.data(), neighbours.data(), nullptr, nullptr, order.data(),
                   places.data()) != METIS_OK) {
    throw std::runtime_error("spikelet::BatchedSparseLU: METIS could not order the pattern");
  }
  return {order.begin(), order.end()};
}
#else
std::vector<int> nested_dissection(const Lists<>& /*graph*/) {
  throw_invalid("BatchedSparseLU", "the ordering is metis, but Spikelet was built without METIS");
}
#endif

}  // namespace

std::vector<int> order_for_fill(const Pattern& pattern, const std::vector<int>& matched_rows,
                                const std::vector<int>& blocks, LuOrdering ordering) {
  if (pattern.size() == 0) return {};
  const Lists<> graph = within_blocks(pattern, matched_rows, blocks);
  const std::vector<int> order =
      ordering == LuOrdering::metis ? nested_dissection(graph) : minimum_degree(graph);
  return pick(order, group_by(pick(blocks, order), pattern.size()).items);
}

}  // namespace spikelet::detail::lu

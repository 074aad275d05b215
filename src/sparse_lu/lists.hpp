// Small tools for index arrays.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

namespace spikelet::detail::lu {

/// Offsets within one system are 32 bits wide.
inline int narrow(std::int64_t count, const char* what) {
  if (count <= most_entries) return static_cast<int>(count);
  throw std::length_error("spikelet::BatchedSparseLU: one system needs " + std::to_string(count) +
                          " or more " + what + ", but the limit is " +
                          std::to_string(most_entries));
}

/// A stable counting sort. `each(add)` runs twice, and calls `add(list, item)` for every item.
template <class Item = int, class Each>
Lists<Item> group(int list_count, const Each& each) {
  Lists<Item> lists;
  lists.offsets.assign(static_cast<std::size_t>(list_count) + 2, 0);
  int* const offsets = lists.offsets.data();
  each([&](int list, const Item&) { ++offsets[list + 2]; });
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.items.resize(lists.offsets.back());
  each([&](int list, const Item& item) { lists.items[offsets[list + 1]++] = item; });
  lists.offsets.pop_back();
  return lists;
}

/// List v holds each i with `keys[i]` = v, in rising order.
inline Lists<> group_by(const std::vector<int>& keys, int key_count) {
  return group(key_count, [&](const auto& add) {
    for (int i = 0; i < std::ssize(keys); ++i) add(keys[i], i);
  });
}

inline std::vector<int> identity(int count) {
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

inline std::vector<int> inverse(const std::vector<int>& permutation) {
  std::vector<int> places(permutation.size());
  for (int i = 0; i < std::ssize(permutation); ++i) places[permutation[i]] = i;
  return places;
}

/// Item i is `items[indices[i]]`.
inline std::vector<int> pick(const std::vector<int>& items, const std::vector<int>& indices) {
  std::vector<int> picked(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) picked[i] = items[indices[i]];
  return picked;
}

}  // namespace spikelet::detail::lu

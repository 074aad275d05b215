// What the two engines have in common: their interface, and how they get their device memory.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/sparse_lu/bundle.hpp>

#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet::detail::lu {

/// Bytes of device memory.
struct Footprint {
  std::int64_t factors = 0;
  std::int64_t total = 0;
};

/// Lays out many arrays in one allocation, which it fills with one copy.
template <class Exec>
class Arena {
 public:
  /// `commit` will set `target`, which must stay where it is until then.
  template <class Item>
  void copy(const std::vector<Item>& items, const Item*& target) {
    const std::size_t offset = place(items.size() * sizeof(Item), target);
    host_.resize(used_);
    if (!items.empty()) std::memcpy(&host_[offset], items.data(), items.size() * sizeof(Item));
  }

  /// Copies two arrays, or one for both where they are equal, as for a symmetric pattern.
  void copy_twins(const std::vector<int>& first, const int*& first_target,
                  const std::vector<int>& second, const int*& second_target) {
    copy(first, first_target);
    if (second == first) {
      targets_.emplace_back([&](char*) { second_target = first_target; });
    } else {
      copy(second, second_target);
    }
  }

  /// Uninitialised. Comes after every `copy`.
  template <class Item>
  void reserve(std::int64_t count, Item*& target) {
    place(static_cast<std::size_t>(count) * sizeof(Item), target);
  }

  /// Fences.
  void commit(const Exec& exec, const std::string& label) {
    try {
      memory_ = allocate<char>(exec, label, bytes());
    } catch (const std::exception&) {
      throw std::length_error(
          "spikelet::BatchedSparseLU: the batch is too large for the memory of " +
          std::string(Exec::name()) + ": " + label + " needs " + std::to_string(used_) +
          " bytes. Split the batch.");
    }
    copy_bytes_and_wait<typename Exec::memory_space, Kokkos::HostSpace>(exec, memory_.data(),
                                                                        host_.data(), host_.size());
    for (const auto& set_target : targets_) set_target(memory_.data());
    host_ = std::vector<char>();
    targets_ = decltype(targets_)();
  }

  std::int64_t bytes() const { return static_cast<std::int64_t>(used_); }

 private:
  template <class Item>
  std::size_t place(std::size_t size, Item*& target) {
    constexpr std::size_t cache_line = 128;
    const std::size_t offset = used_;
    used_ += divide_up(size, cache_line) * cache_line;
    targets_.emplace_back(
        [&target, offset](char* start) { target = reinterpret_cast<Item*>(start + offset); });
    return offset;
  }

  std::vector<char> host_;
  std::vector<std::function<void(char*)>> targets_;
  std::size_t used_ = 0;
  Buffer<char, Exec> memory_;
};

template <class Exec>
void index_matrix(Arena<Exec>& arena, const Analysis& analysis, const Placement& placement,
                  int padded_rows, MatrixIndex& index) {
  const Pattern& pattern = *analysis.pattern;
  index.rows = pattern.size();
  index.entries = pattern.entries();
  index.padded_rows = padded_rows;
  index.factor_entries = placement.factor_entries;
  index.source = analysis.source;
  arena.copy_twins(pattern.rows.offsets, index.row_offsets, pattern.columns.offsets,
                   index.column_offsets);
  arena.copy_twins(pattern.rows.items, index.columns, pattern.columns.items, index.column_rows);
  arena.copy(pattern.column_entries, index.column_entries);
  arena.copy_twins(placement.row_positions, index.row_positions, placement.column_positions,
                   index.column_positions);
  arena.copy(placement.destinations, index.destinations);
  arena.copy(analysis.pivot_entries, index.pivot_entries);
  arena.copy(analysis.pivot_exponents, index.pivot_exponents);
}

template <class T, class Exec>
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual void factor(const Exec& exec, const Operand<const T>& values,
                      const Results<RealOf<T>>& results) const = 0;
  virtual void solve(const Exec& exec, const Problem<T>& problem, int max_steps,
                     const Results<RealOf<T>>& results) const = 0;
  virtual Footprint footprint() const = 0;
};

}  // namespace spikelet::detail::lu

// The shape of a batch, and the checks of a call's arguments against it.
#pragma once

#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/sparse_lu/analysis.hpp>
#include <spikelet/detail/sparse_lu/operand.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::detail::lu {

/// The caller's values, not yet checked. A rank of 1 makes the batch stacked.
template <class T>
struct ValuesRef {
  Strided<const T, 3> view;
  int rank;
};

/// The arguments of a solve, not yet checked.
template <class T>
struct ProblemRef {
  ValuesRef<T> values;
  Strided<const T, 3> b;
  Strided<T, 3> x;
  Op op;
  int rank;  ///< of b and x
  bool has_matrix = true;
};

template <class Index, class Offset>
using PatternRefs = std::vector<PatternRef<Index, Offset>>;

struct Batch {
  bool stacked = false;
  int systems = 0;
  std::vector<std::shared_ptr<const Pattern>> patterns;  ///< one, or one for each system
  std::vector<std::int64_t> first_entries{0};            ///< by pattern, and the end
  std::vector<std::int64_t> first_rows{0};

  bool has_one_pattern() const { return patterns.size() == 1; }
  int pattern_of(int system) const { return has_one_pattern() ? 0 : system; }
  Place place(int system) const {
    return {system, first_entries[pattern_of(system)], first_rows[pattern_of(system)]};
  }

  /// Copies the pattern to the host, and checks it there. Fences.
  template <class Exec, class Index, class Offset>
  void add_pattern(const Exec& exec, PatternRef<Index, Offset> pattern) {
    const char* call = "BatchedSparseLU";
    const std::string name = "the pattern of system " + std::to_string(patterns.size());
    require_extent(call, name, "columns", pattern.columns, pattern.rows);
    require_range(call, "the row count of " + name, pattern.rows, 0, most_entries);
    require_range(call, "the entry count of " + name, pattern.entries, 0, most_entries);
    auto offsets = download(exec, pattern.row_offsets, pattern.rows > 0 ? pattern.rows + 1 : 0);
    auto indices = download(exec, pattern.column_indices, pattern.entries);
    pattern.row_offsets = offsets.data();
    pattern.column_indices = indices.data();
    try {
      check_pattern(ThisThread{}, pattern);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(error.what() + (", in " + name));
    }
    Lists<> rows;
    if (pattern.rows > 0) rows.offsets = as_int(std::move(offsets));
    rows.items = as_int(std::move(indices));
    add(std::move(rows));
  }

  void check_options(const SparseLuOptions& options) const;

  template <class T>
  Operand<const T> checked(const char* call, const ValuesRef<T>& values) const {
    require_extent(call, "values", "axes", values.rank, stacked ? 1 : 2);
    return operand(call, "values", "entries", values.view, first_entries.back());
  }

  template <class T>
  Problem<T> checked(const char* call, const ProblemRef<T>& given) const {
    const Operand<const T> values =
        given.has_matrix ? checked(call, given.values) : Operand<const T>{};
    require_range(call, "the rank of b", given.rank, stacked ? 1 : 2, stacked ? 2 : 3);
    const int column_axis = stacked ? 1 : 2;
    const std::int64_t columns = given.b.extent[column_axis];
    require_extent(call, "x", "right-hand sides", given.x.extent[column_axis], columns);
    const Problem<T> problem{values, operand(call, "b", "rows", given.b, first_rows.back()),
                             operand(call, "x", "rows", given.x, first_rows.back()), columns,
                             given.op};
    require_apart(call, Footprint("x", given.x), Footprint("values", given.values.view));
    require_same_or_apart(call, Footprint("x", given.x), Footprint("b", given.b));
    return problem;
  }

  /// For an output with an item for each system.
  template <class Item>
  void check_results(const char* call, const char* name, const Strided<Item, 1>& view) const {
    require_extent(call, name, "items", view.extent[0], systems);
  }

 private:
  void add(Lists<> rows);

  template <class Item>
  static std::vector<int> as_int(std::vector<Item> items) {
    if constexpr (std::same_as<Item, int>) {
      return items;
    } else {
      return {items.begin(), items.end()};
    }
  }

  template <class T>
  Operand<T> operand(const char* call, const char* name, const char* unit,
                     const Strided<T, 3>& view, std::int64_t length) const {
    if (!stacked) require_extent(call, name, "systems", view.extent[0], systems);
    const int axis = stacked ? 0 : 1;
    require_extent(call, name, unit, view.extent[axis], length);
    return {view.data, stacked ? 0 : view.stride[0], view.stride[axis], view.stride[axis + 1]};
  }
};

/// Fences.
template <class Exec, class Index, class Offset, class T>
Batch describe_batch(const Exec& exec, const PatternRefs<Index, Offset>& patterns,
                     const ValuesRef<T>& values) {
  const Region region("spikelet::sparse_lu::copy_patterns");
  Batch batch;
  batch.stacked = values.rank == 1;
  if (!batch.stacked) {
    require_extent("BatchedSparseLU", "a batch with values of rank 2", "patterns", patterns.size(),
                   1);
  }
  for (const auto& pattern : patterns) batch.add_pattern(exec, pattern);
  const std::int64_t systems = batch.stacked ? std::ssize(patterns) : values.view.extent[0];
  require_range("BatchedSparseLU", "the number of systems", systems, 0, most_entries);
  batch.systems = static_cast<int>(systems);
  return batch;
}

}  // namespace spikelet::detail::lu

// The caller's patterns and views: their concepts, their checks, and the form that engines take.
#pragma once

#include <spikelet/core/validate.hpp>
#include <spikelet/detail/sparse_lu/bundle.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace spikelet {
namespace detail::lu {

template <class Index, class Offset, class Space>
CsrPattern<Index, Offset, Space> pattern_of(const CsrPattern<Index, Offset, Space>& pattern) {
  return pattern;
}

template <CrsMatrixLike Matrix>
auto pattern_of(const Matrix& matrix) {
  return CsrView(matrix).pattern();
}

template <class Given, class Exec>
concept PatternIn = requires(const Given& given) {
  requires static_cast<bool>(
      Kokkos::SpaceAccessibility<Exec, typename decltype(lu::pattern_of(
                                           given))::memory_space>::accessible);
};

}  // namespace detail::lu

/// One pattern, or for values of rank 1 a `std::vector` of patterns.
template <class Patterns, class Values, class Exec>
concept LuPatternsFor = ScalarType<ValueOf<Values>> &&
                        (detail::lu::PatternIn<Patterns, Exec> ||
                         (static_cast<int>(Values::rank) == 1 &&
                          std::same_as<Patterns, std::vector<typename Patterns::value_type>> &&
                          detail::lu::PatternIn<typename Patterns::value_type, Exec>));

/// Right-hand sides: the rank of `Values`, or one more.
template <class B, class Values, class Exec>
concept LuInputFor = InputView<B, ValueOf<Values>, Exec, static_cast<int>(Values::rank),
                               static_cast<int>(Values::rank) + 1>;

/// Solutions: the rank of `B`.
template <class X, class B, class Exec>
concept LuOutputFor = OutputView<X, ValueOf<B>, Exec, static_cast<int>(B::rank)>;

namespace detail::lu {

/// The shape of a batch.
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

  void add(Lists<> rows) {
    patterns.push_back(std::make_shared<const Pattern>(std::move(rows), std::ssize(patterns)));
    first_entries.push_back(first_entries.back() + patterns.back()->entries());
    first_rows.push_back(first_rows.back() + patterns.back()->size());
  }

  template <class Values>
  auto values(const char* call, const Values& view) const {
    constexpr int rank = Values::rank;
    require_extent(call, "values", "axes", rank, stacked ? 1 : 2);
    return operand(call, "values", "entries", as_input<3>(view), first_entries.back());
  }

  template <class Values, class B, class X>
  Problem<ValueOf<Values>> problem(const char* call, const Values& matrices, const B& b, const X& x,
                                   Op op) const {
    const auto checked_values = values(call, matrices);
    const auto given = as_input<3>(b);
    const auto wanted = as_output<3>(x);
    const int column_axis = stacked ? 1 : 2;
    require_extent(call, "x", "right-hand sides", wanted.extent[column_axis],
                   given.extent[column_axis]);
    return {checked_values, operand(call, "b", "rows", given, first_rows.back()),
            operand(call, "x", "rows", wanted, first_rows.back()), given.extent[column_axis], op};
  }

 private:
  template <class T>
  Operand<T> operand(const char* call, const char* name, const char* unit,
                     const Strided<T, 3>& view, std::int64_t length) const {
    if (!stacked) require_extent(call, name, "systems", view.extent[0], systems);
    const int axis = stacked ? 0 : 1;
    require_extent(call, name, unit, view.extent[axis], length);
    return {view.data, stacked ? 0 : view.stride[0], view.stride[axis], view.stride[axis + 1]};
  }
};

template <class Item>
std::vector<int> as_int(std::vector<Item> items) {
  if constexpr (std::same_as<Item, int>) {
    return items;
  } else {
    return {items.begin(), items.end()};
  }
}

template <class Test>
bool holds_for_any(std::int64_t count, const Test& test) {
  for (std::int64_t i = 0; i < count; ++i) {
    if (test(i)) return true;
  }
  return false;
}

template <class Exec, class Index, class Offset, class Space>
void add_pattern(const Exec& exec, const CsrPattern<Index, Offset, Space>& pattern, Batch& batch) {
  const std::string name = "the pattern of system " + std::to_string(batch.patterns.size());
  require_extent("BatchedSparseLU", name, "columns", pattern.columns, pattern.rows);
  require_range("BatchedSparseLU", "the row count of " + name, pattern.rows, 0, most_entries);
  require_range("BatchedSparseLU", "the entry count of " + name, pattern.entries, 0, most_entries);
  auto offsets = download(exec, pattern.row_offsets, pattern.rows > 0 ? pattern.rows + 1 : 0);
  auto indices = download(exec, pattern.column_indices, pattern.entries);
  // The host has the pattern anyway, so kernels are launched only to describe a fault.
  if (holds_for_any(std::ssize(offsets),
                    IsBadOffset<Offset>{offsets.data(), pattern.rows, pattern.entries}) ||
      holds_for_any(pattern.entries, IsBadColumn<Index>{indices.data(), pattern.columns})) {
    try {
      validate(exec, pattern);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(error.what() + (", in " + name));
    }
  }
  Lists<> rows;
  if (pattern.rows > 0) rows.offsets = as_int(std::move(offsets));
  rows.items = as_int(std::move(indices));
  batch.add(std::move(rows));
}

/// Fences.
template <class Exec, class Patterns, class Values>
Batch describe_batch(const Exec& exec, const Patterns& patterns, const Values& values) {
  Batch batch;
  batch.stacked = static_cast<int>(Values::rank) == 1;
  if constexpr (PatternIn<Patterns, Exec>) {
    add_pattern(exec, lu::pattern_of(patterns), batch);
  } else {
    for (const auto& pattern : patterns) add_pattern(exec, lu::pattern_of(pattern), batch);
  }
  const auto systems =
      static_cast<std::int64_t>(batch.stacked ? batch.patterns.size() : values.extent(0));
  require_range("BatchedSparseLU", "the number of systems", systems, 0, most_entries);
  batch.systems = static_cast<int>(systems);
  return batch;
}

}  // namespace detail::lu
}  // namespace spikelet

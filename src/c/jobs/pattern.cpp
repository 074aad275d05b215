#include "pattern.hpp"

#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/lanes/launch.hpp>

namespace spikelet::detail::c {

constexpr std::int64_t most_indices = std::numeric_limits<int>::max();

struct CopyIndices {
  Strided<const char, 1> from;
  bool is_wide;
  int base;
  int* to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const char* item = &from(i);
    const std::int64_t index = is_wide ? *reinterpret_cast<const std::int64_t*>(item)
                                       : *reinterpret_cast<const std::int32_t*>(item);
    to[i] = static_cast<int>(Kokkos::clamp(index, -most_indices, most_indices + base) - base);
  }
};

Buffer<int, Exec> indices_from_zero(const Exec& exec, std::string_view name,
                                    const spikelet_array& array, int base) {
  constexpr const char* label = "spikelet::c::indices";
  const int bytes = check_integers(name, array, 4, 1);
  require_range(call, "the length of " + std::string(name), array.extent[0], 0, most_indices);
  const auto copy = allocate<int>(exec, label, array.extent[0]);
  launch_range(label, exec, array.extent[0],
               CopyIndices{unchecked<const char, 1>(array, bytes), bytes == 8, base, copy.data()});
  return copy;
}

Pattern::Pattern(const Exec& instance, std::int64_t columns, const spikelet_array& row_offsets,
                 const spikelet_array& column_indices, const spikelet_pattern_options& options)
    : Object(instance) {
  require_range(call, "columns", columns, 0, most_indices);
  require_range(call, "block_size", options.block_size, 1, 32768);
  require_range(call, options.borrow != 0 ? "the index_base of borrowed arrays" : "index_base",
                options.index_base, 0, options.borrow != 0 ? 0 : 1);
  block_size = static_cast<int>(options.block_size);
  index_base = static_cast<int>(options.index_base);
  const auto take = [&](const char* name, const spikelet_array& array, Buffer<int, Exec>& own) {
    if (options.borrow != 0) return contiguous<int>(name, array, array.extent[0]);
    own = indices_from_zero(exec, name, array, index_base);
    return static_cast<const int*>(own.data());
  };
  blocks.row_offsets = take("row_offsets", row_offsets, own_offsets);
  blocks.column_indices = take("column_indices", column_indices, own_indices);
  blocks.rows = std::max<std::int64_t>(row_offsets.extent[0] - 1, 0);
  blocks.columns = columns;
  blocks.entries = column_indices.extent[0];
  check_pattern(exec, blocks);
  exec.fence("spikelet::c::pattern");
}

std::int64_t Pattern::bytes() const {
  return ((own_offsets.size() + own_indices.size()) * sizeof(int)) + (plan ? plan->bytes() : 0);
}

const PatternRef<int, int>& Pattern::entries() const {
  if (block_size > 1) refuse("the pattern has blocks, which this call does not take");
  return blocks;
}

}  // namespace spikelet::detail::c

using namespace spikelet::detail::c;

spikelet_error spikelet_pattern_create(spikelet_queue queue, int64_t columns,
                                       spikelet_array row_offsets, spikelet_array column_indices,
                                       const spikelet_pattern_options* options,
                                       spikelet_pattern* pattern) {
  return guarded(__func__, [&] {
    create("pattern", pattern, [&] {
      return std::make_shared<Pattern>(
          exec_of(queue), columns, row_offsets, column_indices,
          over_defaults<spikelet_pattern_options>(SPIKELET_PATTERN_DEFAULTS, options));
    });
  });
}

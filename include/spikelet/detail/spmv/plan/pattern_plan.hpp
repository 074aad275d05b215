// All that a `SpmvPlan` keeps. It does not depend on the values' type.
#pragma once

#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/spmv/plan/narrow_index.hpp>
#include <spikelet/detail/spmv/plan/tile_plan.hpp>
#include <spikelet/detail/spmv/plan/transposed_index.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tuning.hpp>
#include <spikelet/spmv/plan.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail {
namespace spmv_kernels {

template <class Exec, class Index, class Offset, class Tuning = DefaultTuning>
struct PatternPlan {
  using Table = TableOn<Tuning, Exec>;

  std::int64_t rows;
  std::int64_t columns;
  std::int64_t entries;
  TilePlan<Table, Exec> tiles;
  EvenTiles even;
  NarrowIndex<Exec, Index> narrow;
  TransposedIndex<Exec, Index, Offset, Tuning> transpose;
  TilePlan<Table, Exec> transposed_tiles;

  /// Validates the pattern, allocates and fences.
  PatternPlan(const Exec& exec, const PatternRef<Index, Offset>& matrix,
              const SpmvOptions& options);

  std::size_t bytes() const {
    return tiles.bytes() + narrow.bytes() + transpose.bytes() + transposed_tiles.bytes();
  }
};

template <class Exec, class Index, class Offset, class Tuning>
PatternPlan<Exec, Index, Offset, Tuning>::PatternPlan(const Exec& exec,
                                                      const PatternRef<Index, Offset>& matrix,
                                                      const SpmvOptions& options)
    : rows(matrix.rows), columns(matrix.columns), entries(matrix.entries) {
  check_pattern(exec, matrix);
  const auto path = merge_path(matrix);
  {
    const Region region("spikelet::spmv::cut_tiles");
    tiles = {exec, path, matrix.column_indices};
    even = choose_even_tiles<Table>(path, tiles.longest_row());
  }
  if (Table::narrows && options.narrow_indices && even.rows > 0) {
    const Region region("spikelet::spmv::narrow_indices");
    narrow = {exec, path, even.rows, matrix.column_indices};
  }
  if (options.transpose) {
    const Region region("spikelet::spmv::transpose");
    transpose = {"SpmvPlan", exec, matrix};
    transposed_tiles = {exec, transpose.path(), transpose.columns.data()};
  }
  exec.fence("spikelet::spmv::plan");
}

/// In place of a `PatternPlan`, for the one-call forms.
struct NoPlan {};

template <class Plan>
inline constexpr bool is_plan = !std::is_same_v<Plan, NoPlan>;

}  // namespace spmv_kernels

#define SPIKELET_SPMV_PLAN_INSTANCES(prefix, Exec)                      \
  prefix template struct spmv_kernels::TransposedIndex<Exec, int, int>; \
  prefix template struct spmv_kernels::PatternPlan<Exec, int, int>;
SPIKELET_EACH_SPACE(SPIKELET_SPMV_PLAN_INSTANCES, extern)

}  // namespace spikelet::detail

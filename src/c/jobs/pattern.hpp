// A checked CSR pattern, with the 32-bit indices from 0 that the compiled drivers take.
#pragma once

#include "../objects.hpp"

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>

#include <optional>

namespace spikelet::detail::c {

/// Copies a rank-1 array of integers, less `base`. Those past 32 bits become the nearest that fit.
Buffer<int, Exec> indices_from_zero(const Exec& exec, std::string_view name,
                                    const spikelet_array& array, int base);

struct Pattern : Object {
  static constexpr const char* kind = "a pattern";

  PatternRef<int, int> blocks;
  int block_size = 1;
  int index_base = 0;
  Buffer<int, Exec> own_offsets, own_indices;  ///< empty where they are borrowed
  std::optional<spmv_kernels::PatternPlan<Exec, int, int>> plan;

  /// Fences.
  Pattern(const Exec& instance, std::int64_t columns, const spikelet_array& row_offsets,
          const spikelet_array& column_indices, const spikelet_pattern_options& options);

  std::int64_t bytes() const override;

  /// Throws if the entries are blocks.
  const PatternRef<int, int>& entries() const;

  template <class T>
  BsrRef<T, int, int> with(const spikelet_array& values) const {
    return {blocks, block_size,
            contiguous<T>("values", values, blocks.entries * block_size * block_size)};
  }
};

}  // namespace spikelet::detail::c

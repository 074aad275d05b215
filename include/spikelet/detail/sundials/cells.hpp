// The shape of a batch of cells, and how an `N_Vector` holds them.
#pragma once

#include <spikelet/core/validate.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/lanes/arch/runtime/device.hpp>

#include <sundials/sundials_nvector.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace spikelet::detail::sundials {

inline constexpr const char* call = "SundialsMatrix";

/// What a matrix and its clones share.
template <class Exec>
struct Cells {
  using Memory = typename Exec::memory_space;
  using Vector = Kokkos::View<sunrealtype**, Kokkos::LayoutStride, Memory,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Exec exec;
  std::int64_t count;
  bool is_interleaved;
  CsrPattern<int, int, Memory> pattern;
  Buffer<int, Exec> diagonal;  ///< the entry of each row that lies on it

  /// Copies the pattern. Fences.
  template <class Index, class Offset, class Space>
  Cells(const Exec& instance, const CsrPattern<Index, Offset, Space>& given, std::int64_t cells,
        bool interleaved)
      : exec(instance), count(cells), is_interleaved(interleaved) {
    constexpr int most = std::numeric_limits<int>::max();
    require_range(call, "cells", cells, 0, most);
    require_range(call, "the entry count", given.entries, 0, most);
    require_extent(call, "the pattern", "columns", given.columns, given.rows);
    validate(exec, given);
    const auto copy = [&](const auto* items, std::int64_t length) {
      const auto wide = download(exec, items, length);
      return std::vector<int>(wide.begin(), wide.end());
    };
    const auto offsets = copy(given.row_offsets, given.rows > 0 ? given.rows + 1 : 0);
    const auto indices = copy(given.column_indices, given.entries);
    std::vector<int> on_diagonal;
    for (int row = 0; row < given.rows; ++row) {
      const auto end = indices.begin() + offsets[row + 1];
      const auto entry = std::find(indices.begin() + offsets[row], end, row);
      if (entry == end) {
        throw_invalid(call, "row " + std::to_string(row) +
                                " has no entry on the diagonal, which I - gamma J needs");
      }
      on_diagonal.push_back(static_cast<int>(entry - indices.begin()));
    }
    const char* label = "spikelet::sundials::pattern";
    pattern = CsrPattern<int, int, Memory>(given.rows, upload(exec, label, offsets),
                                           upload(exec, label, indices));
    diagonal = upload(exec, label, on_diagonal);
  }

  /// The vector's own data, as (cell, row). A vector with a device's data has only a stale mirror
  /// on the host.
  Vector of(const char* name, N_Vector vector) const {
    if (vector == nullptr || vector->ops->nvgetlength == nullptr) {
      throw_invalid(call, std::string(name) + " is null, or has no length");
    }
    require_extent(call, name, "items", N_VGetLength(vector), count * pattern.rows);
    sunrealtype* data = vector->ops->nvgetdevicearraypointer != nullptr
                            ? N_VGetDeviceArrayPointer(vector)
                            : N_VGetArrayPointer(vector);
    if (count * pattern.rows > 0 && (data == nullptr || !can_read(data))) {
      throw_invalid(call, std::string(name) + " has no array that " + Exec::name() + " can reach");
    }
    return Vector(data, Kokkos::LayoutStride(count, is_interleaved ? 1 : pattern.rows, pattern.rows,
                                             is_interleaved ? count : 1));
  }

  static bool can_read(const void* data) {
    const Reach reach = reach_of(data);
    return is_device<Exec> ? reach.by_back_end : reach.by_host;
  }
};

}  // namespace spikelet::detail::sundials

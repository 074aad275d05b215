// Set-up: the copy and the check of the caller's block offsets.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/block_jacobi/set_up/options.hpp>
#include <spikelet/detail/common/allocate.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace spikelet::detail::jacobi {

/// The caller's block offsets: 32- or 64-bit integers with any stride.
struct OffsetsRef {
  const void* data;
  std::int64_t count;
  std::int64_t stride;
  int item_bytes;
  bool is_signed;
  bool on_host;  ///< else in the memory of the build's one kind of device

  /// No offsets at all stand for the one offset 0.
  KOKKOS_FUNCTION std::int64_t operator[](std::int64_t i) const {
    if (count == 0) return 0;
    if (item_bytes == 8) return read<std::int64_t>(i);
    return is_signed ? std::int64_t{read<std::int32_t>(i)} : std::int64_t{read<std::uint32_t>(i)};
  }

 private:
  template <class Item>
  KOKKOS_FUNCTION Item read(std::int64_t i) const {
    Item item;
    __builtin_memcpy(&item, static_cast<const Item*>(data) + (i * stride), sizeof(item));
    return item;
  }
};

template <class View>
OffsetsRef offsets_ref(const View& view) {
  using Access = Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>;
  return {view.data(),
          static_cast<std::int64_t>(view.extent(0)),
          static_cast<std::int64_t>(view.stride(0)),
          sizeof(ValueOf<View>),
          std::is_signed_v<ValueOf<View>>,
          static_cast<bool>(Access::accessible)};
}

/// The least size of any block but the last, and the greatest of all.
struct SizeRange {
  int smallest;
  int largest;
};

/// Offsets that are wrong in any way show as a size over the limit.
struct CopyOffsets {
  using value_type = SizeRange;
  static constexpr int too_large = inverse::max_size + 1;

  OffsetsRef given;
  std::int64_t blocks;
  std::int64_t rows;
  std::int64_t* offsets;

  KOKKOS_FUNCTION static void init(SizeRange& range) { range = {too_large, 0}; }
  KOKKOS_FUNCTION static void join(SizeRange& range, const SizeRange& other) {
    range = {Kokkos::min(range.smallest, other.smallest),
             Kokkos::max(range.largest, other.largest)};
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, SizeRange& range) const {
    const std::int64_t end = offsets[i] = given[i];
    if ((i == 0 && end != 0) || (i == blocks && end != rows)) range.largest = too_large;
    if (i == 0) return;
    const auto length = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(given[i - 1]);
    const int size = length - 1 < inverse::max_size ? static_cast<int>(length) : too_large;
    join(range, {i == blocks ? too_large : size, size});
  }
};

/// Names the first cause.
inline void check_offsets(const std::vector<std::int64_t>& offsets, std::int64_t rows) {
  using std::to_string;
  if (offsets.front() != 0 || offsets.back() != rows) {
    throw_invalid(call, "block_offsets runs from " + to_string(offsets.front()) + " to " +
                            to_string(offsets.back()) + ", but must run from 0 to " +
                            to_string(rows));
  }
  for (std::size_t end = 1; end < offsets.size(); ++end) {
    if (offsets[end] > offsets[end - 1] && offsets[end] <= offsets[end - 1] + inverse::max_size) {
      continue;
    }
    throw_invalid(call, "block " + to_string(end - 1) + " has the offsets " +
                            to_string(offsets[end - 1]) + " and " + to_string(offsets[end]) +
                            ", but must have 1 to 64 rows");
  }
}

/// Fills `offsets`, or throws. Fences.
template <class Exec>
SizeRange copy_offsets(const Exec& exec, OffsetsRef given, std::int64_t rows,
                       const Buffer<std::int64_t, Exec>& offsets) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  using Other = std::conditional_t<is_device<Exec>, Kokkos::HostSpace,
                                   Kokkos::DefaultExecutionSpace::memory_space>;
  constexpr const char* label = "spikelet::block_jacobi::copy_offsets";
  Buffer<char, Exec> reachable;
  if (given.count > 0 && given.on_host == is_device<Exec>) {
    reachable =
        allocate<char>(exec, label, (((given.count - 1) * given.stride) + 1) * given.item_bytes);
    exec.fence(label);
    copy_bytes_and_wait<typename Exec::memory_space, Other>(exec, reachable.data(), given.data,
                                                            reachable.size());
    given.data = reachable.data();
  }
  const auto count = static_cast<std::int64_t>(offsets.size());
  SizeRange range{};
  Kokkos::parallel_reduce(label, Policy(exec, 0, count),
                          CopyOffsets{given, count - 1, rows, offsets.data()}, range);
  if (range.largest > inverse::max_size) check_offsets(download(exec, offsets.data(), count), rows);
  return range;
}

}  // namespace spikelet::detail::jacobi

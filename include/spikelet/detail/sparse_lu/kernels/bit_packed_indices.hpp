// Index arrays whose items are only as wide as their largest needs.
#pragma once

#include <spikelet/detail/lanes/arch/memory.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

/// Points to integers of 0 to 31 bits each. A stack holds thirty of these for each pattern, so the
/// address and the width share one word. Two words past the last item must be readable.
class BitPackedIndices {
 public:
  BitPackedIndices() = default;

  /// `rebase` must follow, with the address that `offset` counts from.
  BitPackedIndices(std::uint64_t offset, int width) : code_((offset << width_bits) + width) {}
  void rebase(const char* start) {
    code_ += std::uint64_t{reinterpret_cast<std::uintptr_t>(start)} << width_bits;
  }

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return code_ != 0; }

  KOKKOS_FORCEINLINE_FUNCTION int operator[](int i) const {
    const auto width = static_cast<unsigned>(code_) % (1U << width_bits);
    const std::uint64_t bit = std::uint64_t{static_cast<unsigned>(i)} * width;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* words = reinterpret_cast<const std::uint32_t*>(code_ >> width_bits) + (bit / 32);
    const std::uint64_t both =
        load<Reuse::read_only>(words) | (std::uint64_t{load<Reuse::read_only>(words + 1)} << 32);
    return static_cast<int>(static_cast<unsigned>(both >> (bit % 32)) & ((1U << width) - 1));
  }

 private:
  static constexpr int width_bits = 5;
  std::uint64_t code_ = 0;
};

/// The last of `count` places from `first` on whose item is at most `value`. Items must not fall,
/// and the first must be at most `value`.
KOKKOS_FORCEINLINE_FUNCTION int last_at_most(BitPackedIndices items, int first, int count,
                                             int value) {
  while (count > 1) {
    const int half = count / 2;
    first += items[first + half] <= value ? half : 0;
    count -= half;
  }
  return first;
}

}  // namespace spikelet::detail::lu

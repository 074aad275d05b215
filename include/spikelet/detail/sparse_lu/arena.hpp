// Many arrays in one device allocation, which one copy fills.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/lanes/launch.hpp>

#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet::detail::lu {

/// Kokkos rounds each allocation up.
inline std::int64_t allocated_bytes(std::int64_t wanted) { return divide_up(wanted, 8) * 8; }

/// Copies come first, then what is only reserved. `commit` sets each target, which must stay where
/// it is until then.
template <class Exec>
class Arena {
 public:
  /// `commit` reads the items once it has set all targets, so they may hold some.
  template <class Item>
  void copy(const std::vector<Item>& items, const Item*& target) {
    reserve(std::ssize(items), target);
    const std::size_t size = items.size() * sizeof(Item);
    if (size > 0) pieces_.push_back({items.data(), used_ - size, size});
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

  /// Uninitialised.
  template <class Item>
  void reserve(std::int64_t count, Item*& target) {
    constexpr std::size_t cache_line = 128;
    const std::size_t size = static_cast<std::size_t>(count) * sizeof(Item);
    const std::size_t alignment = size >= 16 * cache_line ? cache_line : alignof(Item);
    const std::size_t offset = divide_up(used_, alignment) * alignment;
    used_ = offset + size;
    targets_.emplace_back(
        [&target, offset](char* start) { target = reinterpret_cast<Item*>(start + offset); });
  }

  /// Fences a device.
  void commit(const Exec& exec, const std::string& label) {
    try {
      memory_ = allocate<char>(exec, label, bytes());
    } catch (const std::exception&) {
      throw std::length_error(
          "spikelet::BatchedSparseLU: the batch is too large for the memory of " +
          std::string(Exec::name()) + ": " + label + " needs " + std::to_string(bytes()) +
          " bytes. Split the batch.");
    }
    for (const auto& set_target : targets_) set_target(memory_.data());
    if constexpr (is_device<Exec>) {
      const std::size_t size = pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size;
      const auto staged = std::make_unique_for_overwrite<char[]>(size);
      write_pieces(staged.get());
      copy_bytes_and_wait<typename Exec::memory_space, Kokkos::HostSpace>(exec, memory_.data(),
                                                                          staged.get(), size);
    } else {
      write_pieces(memory_.data());
    }
    targets_ = decltype(targets_)();
  }

  std::int64_t bytes() const { return allocated_bytes(static_cast<std::int64_t>(used_)); }
  const Buffer<char, Exec>& memory() const { return memory_; }

 private:
  struct Piece {
    const void* items;
    std::size_t offset;
    std::size_t size;
  };

  void write_pieces(char* start) const {
    for (const Piece& piece : pieces_) std::memcpy(start + piece.offset, piece.items, piece.size);
  }

  std::vector<Piece> pieces_;
  std::vector<std::function<void(char*)>> targets_;
  std::size_t used_ = 0;
  Buffer<char, Exec> memory_;
};

}  // namespace spikelet::detail::lu

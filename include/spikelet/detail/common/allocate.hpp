// Labelled, uninitialised memory for set-up calls.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::detail {

template <class T, class Exec>
using Buffer = Kokkos::View<T*, typename Exec::memory_space>;

template <class T, class Exec>
Buffer<T, Exec> allocate(const Exec& exec, const std::string& label, std::int64_t count) {
  return Buffer<T, Exec>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
                         static_cast<std::size_t>(count));
}

template <class T, class Space>
using Borrowed = Kokkos::View<T*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

// Copies go as bytes: one instantiation of deep_copy serves every type.
template <class To, class From, class Exec>
void copy_bytes_and_wait(const Exec& exec, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(exec, Borrowed<char, To>(static_cast<char*>(to), bytes),
                    Borrowed<const char, From>(static_cast<const char*>(from), bytes));
  exec.fence("spikelet::core::copy");
}

/// Fences.
template <class Exec, class T>
Buffer<T, Exec> upload(const Exec& exec, const std::string& label, const std::vector<T>& items) {
  auto buffer = allocate<T>(exec, label, static_cast<std::int64_t>(items.size()));
  copy_bytes_and_wait<typename Exec::memory_space, Kokkos::HostSpace>(
      exec, buffer.data(), items.data(), items.size() * sizeof(T));
  return buffer;
}

/// Fences.
template <class Exec, class T>
std::vector<T> download(const Exec& exec, const T* items, std::int64_t count) {
  std::vector<T> copy(static_cast<std::size_t>(count));
  copy_bytes_and_wait<Kokkos::HostSpace, typename Exec::memory_space>(exec, copy.data(), items,
                                                                      copy.size() * sizeof(T));
  return copy;
}

}  // namespace spikelet::detail

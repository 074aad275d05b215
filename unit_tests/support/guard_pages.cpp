// Kokkos takes host memory from the aligned forms of operator new, which this file replaces.
#include <support/guard_pages.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

namespace spikelet::test {
namespace {

/// Lies just before the memory that is handed out.
struct Block {
  char* start;
  std::size_t mapped_bytes;  ///< 0 for a block with no guards
  std::size_t bytes;
};

constexpr char unwritten = '\xff';
std::atomic<bool> guarding = false;
std::atomic<int> overruns = 0;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t round_up(std::size_t bytes, std::size_t step) {
  return (bytes + step - 1) / step * step;
}

[[maybe_unused]] void* take_block(std::size_t bytes, std::align_val_t align) {
  const auto alignment = static_cast<std::size_t>(align);
  const std::size_t lead = round_up(sizeof(Block), alignment);
  const std::size_t body = round_up(bytes, alignment);
  Block block{nullptr, 0, bytes};
  char* memory = nullptr;
  if (guarding) {
    const std::size_t usable = round_up(lead + body, page_bytes());
    block.mapped_bytes = usable + page_bytes();
    void* pages = mmap(nullptr, block.mapped_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    block.start = static_cast<char*>(pages);
    mprotect(block.start + usable, page_bytes(), PROT_NONE);
    memory = block.start + usable - body;
    std::memset(memory, unwritten, body);
  } else {
    block.start = static_cast<char*>(std::aligned_alloc(alignment, lead + body));
    if (block.start == nullptr) return nullptr;
    memory = block.start + lead;
  }
  std::memcpy(memory - sizeof(Block), &block, sizeof(Block));
  return memory;
}

[[maybe_unused]] void free_block(void* address) {
  if (address == nullptr) return;
  char* memory = static_cast<char*>(address);
  Block block{};
  std::memcpy(&block, memory - sizeof(Block), sizeof(Block));
  if (block.mapped_bytes == 0) return std::free(block.start);
  char* guard_page = block.start + block.mapped_bytes - page_bytes();
  if (std::any_of(memory + block.bytes, guard_page, [](char c) { return c != unwritten; })) {
    ++overruns;
  }
  munmap(block.start, block.mapped_bytes);
}

struct Guarding {
  Guarding() { guarding = true; }
  Guarding(const Guarding&) = delete;
  Guarding& operator=(const Guarding&) = delete;
  ~Guarding() { guarding = false; }
};

}  // namespace

int count_overruns(const std::function<void()>& calls) {
  const Guarding scope;
  calls();
  return overruns.exchange(0);
}

}  // namespace spikelet::test

// The address sanitizer has guards of its own, and nvcc would make device functions of these.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__CUDA_ARCH__)
void* operator new(std::size_t bytes, std::align_val_t align, const std::nothrow_t&) noexcept {
  return spikelet::test::take_block(bytes, align);
}
void* operator new(std::size_t bytes, std::align_val_t align) {
  if (void* memory = spikelet::test::take_block(bytes, align)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory, std::align_val_t) noexcept {
  spikelet::test::free_block(memory);
}
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  spikelet::test::free_block(memory);
}
#endif

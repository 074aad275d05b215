// Writes the arrays that `BitPackedIndices` reads.
#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <bit>
#include <cstring>

namespace spikelet::detail::lu {

int append_packed(const std::vector<int>& items, std::vector<char>& bytes) {
  unsigned all = 0;
  for (const int item : items) all |= static_cast<unsigned>(item);
  const auto width = static_cast<unsigned>(std::bit_width(all));
  const std::size_t start = bytes.size();
  bytes.resize(start + (((items.size() * width) + 31) / 32 * sizeof(std::uint32_t)));
  char* next = bytes.data() + start;
  std::uint64_t waiting = 0;
  unsigned waiting_bits = 0;
  const auto write_word = [&] {
    const auto word = static_cast<std::uint32_t>(waiting);
    std::memcpy(next, &word, sizeof(word));
    next += sizeof(word);
  };
  for (const int item : items) {
    waiting |= static_cast<std::uint64_t>(item) << waiting_bits;
    waiting_bits += width;
    if (waiting_bits < 32) continue;
    write_word();
    waiting >>= 32;
    waiting_bits -= 32;
  }
  if (waiting_bits > 0) write_word();
  return static_cast<int>(width);
}

}  // namespace spikelet::detail::lu

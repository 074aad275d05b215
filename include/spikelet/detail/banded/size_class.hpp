// What a kernel knows of its sizes when it is compiled, and how it lays out its memory.
#pragma once

#include <spikelet/detail/banded/problem.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::banded {

enum class Loops : std::uint8_t {
  fixed,  ///< run to the class's limits, and unroll: the front stays in registers
  sized,  ///< run to the problem's sizes
};

/// A group of `Width` lanes solves one system, or with a pack `V` one in each slot. Each lane has
/// `Seats` rows of the front, of `Words` words: the columns, and last the right-hand side.
template <class V, int Width, int Seats, int Words, int Groups, Loops loops = Loops::fixed>
struct SizeClass {
  using Value = V;
  using Shape = TeamShape<Width, Groups>;
  static constexpr int width = Width;
  static constexpr int groups = Groups;
  static constexpr int systems = Groups * pack_size<V>;
  static constexpr int most_seats = Seats;
  static constexpr int most_words = Words;
  static constexpr bool is_fixed = loops == Loops::fixed;
  /// A team with less than a warp is one CPU thread.
  static constexpr bool is_serial = Shape::threads < 32;
  /// The groups whose words alternate in the workspace, so that a warp writes whole lines.
  static constexpr int word_stride = is_serial ? 1 : 32 / Width;
  /// The words of a tile's row that move in one instruction.
  static constexpr int chunk =
      is_serial || sizeof(V) == 16 ? 1 : (sizeof(V) == 4 && Words % 4 == 0 ? 4 : 2);
  static_assert(Words % chunk == 0 && (is_fixed || Width == 1) && Width * Seats <= 64);

  static bool holds(const Staircase& stairs) {
    return stairs.front_rows() <= Width * Seats && stairs.columns < Words;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int seats(const Staircase& stairs) {
    return is_fixed ? Seats : stairs.front_rows();
  }
  KOKKOS_FORCEINLINE_FUNCTION static int words(const Staircase& stairs) {
    return is_fixed ? Words : stairs.columns + 1;
  }
};

/// A team works through its systems a tile of rows at a time.
struct Tiling {
  int rows = 0;     ///< whole steps
  int pitch = 0;    ///< the words of the buffer that each group has
  int entries = 0;  ///< of the table that says where each word of a tile comes from

  template <class Class>
  std::size_t scratch_bytes() const {
    return Scratch::bytes<typename Class::Value>(std::size_t{Class::groups} * pitch) +
           Scratch::bytes<void*>(4 * Class::systems) + Scratch::bytes<void*>(Class::systems) +
           Scratch::bytes<bool>(Class::systems) + Scratch::bytes<std::int64_t>(entries);
  }

  /// An odd number of chunks keeps the groups in different banks. There is a word to spare.
  template <class Class>
  static Tiling of_matrix(const Staircase& stairs, int steps) {
    const int rows = steps * stairs.step;
    const int words = rows * Class::words(stairs);
    return {rows, (((words / Class::chunk) + 1) | 1) * Class::chunk, words};
  }
};

/// The words that groups write to global memory, interleaved over `word_stride` groups.
template <class V>
struct Words {
  V* data = nullptr;
  std::int64_t of_group = 0;
  int word_stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION Words from_group(std::int64_t group) const {
    const int place = static_cast<int>(group % word_stride);
    return {data + ((group - place) * of_group) + place, of_group, word_stride};
  }
  KOKKOS_FORCEINLINE_FUNCTION V& operator[](std::int64_t word) const {
    return data[word * word_stride];
  }
};

}  // namespace spikelet::detail::banded

// The kernel in which a lane group gathers a block, inverts it, and stores it in its format.
#pragma once

#include <spikelet/detail/block_jacobi/generate/gather.hpp>
#include <spikelet/detail/block_jacobi/generate/generation.hpp>
#include <spikelet/detail/block_jacobi/sizing.hpp>
#include <spikelet/detail/block_jacobi/tuning.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

/// The dense rows of one block, in memory that a run-time column can index: here, the lanes' own.
template <class T, class Shape, class Group, bool InScratch = Shape::staged>
struct DenseRows {
  using Held = inverse::Holding<Shape::size, Shape::width>;
  struct Rows {
    T entries[Held::max_tiers * Shape::size];
  };
  using Room = PerLane<Group, Rows>;  ///< held by the caller, so that a second run can reuse it
  Room* room;
  int pitch;

  KOKKOS_FORCEINLINE_FUNCTION void place(Room& own, Scratch /*unused*/, int size) {
    room = &own;
    pitch = Held::columns(size);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int tier) const {
    return (*room)[lane].entries + (tier * pitch);
  }
};

template <class T, class Shape, class Group>
struct DenseRows<T, Shape, Group, true> {
  struct Room {};
  T* entries;

  KOKKOS_FORCEINLINE_FUNCTION void place(Room& /*unused*/, Scratch scratch, int /*size*/) {
    entries = scratch.take<T>();
  }
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int tier) const {
    return entries + ((lane + (tier * Shape::width)) * Shape::row_pitch);
  }
};

/// A group takes one block for each slot of `V`.
template <class Matrix, class V, class Shape, int ChunkBytes>
struct GenerateBlocks {
  using T = ElementOf<V>;
  using Real = RealOf<T>;
  using Held = inverse::Holding<Shape::size, Shape::width>;
  static constexpr int slots = pack_size<V>;

  Matrix matrix;
  Generation<T> generation;
  std::int64_t first_place;
  std::int64_t end_place;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    Numbers numbers;
    for (int slot = 0; slot < slots; ++slot) {
      const std::int64_t place = first_place + (task.index * slots) + slot;
      numbers[slot] = task.active && place < end_place ? generation.classes.block(place) : no_block;
    }
    Room<Group> rooms[slots];
    if (!run<false>(lanes, numbers, task.scratch, rooms)) [[unlikely]] {
      const GenerateBlocks copy = *this;  // or every thread would copy the kernel's arguments
      run_checked(copy, lanes, numbers, task.scratch, rooms);
    }
  }

  /// For a block that another kernel has given up on.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void examine(const Group& lanes, std::int64_t number,
                                           Scratch scratch) const {
    Room<Group> room;
    run<true>(lanes, Numbers{number}, scratch, &room);
  }

 private:
  using Numbers = Kokkos::Array<std::int64_t, slots>;
  static constexpr std::int64_t no_block = -1;
  template <class Group>
  using Room = typename DenseRows<T, Shape, Group>::Room;

  /// Starts again from the matrix, so that its caller keeps nothing in memory for it.
  template <class Group>
  SPIKELET_RARE_FUNCTION static void run_checked(const GenerateBlocks& self, Group lanes,
                                                 Numbers numbers, Scratch scratch,
                                                 Room<Group>* rooms) {
    self.template run<true>(lanes, numbers, scratch, rooms);
  }

  KOKKOS_FORCEINLINE_FUNCTION Block find_block(std::int64_t number) const {
    return number == no_block ? Block{} : generation.block(number);
  }

  /// Unless `Checked`, it may give up, having written no result, and then gives false.
  template <bool Checked, class Group>
  KOKKOS_FORCEINLINE_FUNCTION bool run(const Group& lanes, Numbers numbers, Scratch scratch,
                                       Room<Group>* rooms) const {
    Block blocks[slots];
    int size = 0;
    for (int slot = 0; slot < slots; ++slot) {
      blocks[slot] = find_block(numbers[slot]);
      size = blocks[slot].size > size ? blocks[slot].size : size;
    }

    DenseRows<T, Shape, Group> dense[slots];
    Real norms[slots];
    for (int slot = 0; slot < slots; ++slot) {
      dense[slot].place(rooms[slot], scratch, size);
      gather(lanes, blocks[slot], size, dense[slot]);
      norms[slot] = infinity_norm(lanes, blocks[slot].size, dense[slot]);
      if (slots > 1 && blocks[slot].size < size)
        pad(lanes, blocks[slot], size, norms[slot], dense[slot]);
    }
    const auto own = [&](int slot, int lane, int tier, int column) {
      return dense[slot](lane, tier)[column];
    };
    const auto finish_all = [&](const auto& held, const auto& outcome) {
      for (int slot = 0; slot < slots; ++slot) {
        held.each_entry(slot, [&](int lane, int tier, int column, const T& value) {
          dense[slot](lane, tier)[column] = value;
        });
        // Found again: to hold the block through the elimination would spill registers.
        finish(lanes, find_block(numbers[slot]), outcome(slot), norms[slot], dense[slot],
               [&](int lane, int tier) { return held.inverse_row(slot, lane, tier); });
      }
    };
    if constexpr (Checked) {
      lanes.barrier();
      const inverse::CheckedInverse<V, Shape::size, Group> inverted(
          lanes, size, own, [&](int slot, int row, int column) {
            // A lane cannot read the rows in another's own memory.
            if (Shape::staged || Shape::width == 1)
              return own(slot, row % Shape::width, row / Shape::width, column);
            T entry{};
            const std::int64_t first = blocks[slot].first_row;
            gather_row(matrix, first + row, {first + column, 1}, &entry);
            return entry;
          });
      lanes.barrier();
      finish_all(inverted.held,
                 [&](int slot) { return inverted.outcome(slot, generation.check_condition); });
    } else {
      inverse::GaussJordan<V, Shape::size, Group> held(lanes, size);
      held.load(own);
      if (!held.try_to_invert()) return false;
      finish_all(held, [](int) { return inverse::Outcome{}; });
    }
    return true;
  }

  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const Group& lanes, int size, const Body& body) {
    Held::each_row(lanes, size, [&](int lane, int tier, int row) {
      if (row < size) body(lane, tier, row);
    });
  }

  /// A diagonal pads a block to the `size` of the largest in its pack. At the block's own scale, it
  /// leaves the condition number as it is.
  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void pad(const Group& lanes, const Block& block, int size,
                                              Real norm, Rows& rows) {
    each_row(lanes, size, [&](int lane, int tier, int row) {
      if (row >= block.size) rows(lane, tier)[row] = power_of_two<Real>(scale_exponent(norm));
    });
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Group& lanes, const Block& block, int size,
                                          Rows& rows) const {
    each_row(lanes, size, [&](int lane, int tier, int) {
      SPIKELET_UNROLL
      for (int column = 0; column < Held::columns(size); ++column) rows(lane, tier)[column] = T{};
    });
    const Window window{block.first_row, block.size};
    if constexpr (Shape::staged) {
      if (!generation.gathers_by_row) {
        lanes.barrier();
        lanes.each([&](int lane) {
          gather_share<Shape::width, gather_loads<Shape::size>>(
              matrix, block, window, lane, MatrixRef<T, int>{rows.entries, Shape::row_pitch, 1});
        });
        lanes.barrier();
        return;
      }
    }
    each_row(lanes, block.size, [&](int lane, int tier, int row) {
      gather_row(matrix, block.first_row + row, window, rows(lane, tier));
    });
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static Real infinity_norm(const Group& lanes, int size, Rows& rows) {
    auto largest = lanes.map([](int) { return Real{0}; });
    each_row(lanes, size, [&](int lane, int tier, int) {
      const T* entries = rows(lane, tier);
      Real sum = 0;
      if constexpr (is_complex<T> || !Shape::staged) {
        SPIKELET_NO_UNROLL
        for (int column = 0; column < size; ++column) sum += Kokkos::abs(entries[column]);
      } else {
        SPIKELET_UNROLL
        for (int column = 0; column < Shape::size; ++column) sum += Kokkos::abs(entries[column]);
      }
      if (sum > largest[lane]) largest[lane] = sum;
    });
    return lanes.reduce(largest, [](Real a, Real b) { return a < b ? b : a; });
  }

  /// Reports a block and stores its inverse, whose row `inverse_row(lane, tier)` is in `rows`.
  template <class Group, class Rows, class InverseRow>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Group& lanes, const Block& block,
                                          inverse::Outcome outcome, Real norm, Rows& rows,
                                          const InverseRow& inverse_row) const {
    const Real inverse_norm = infinity_norm(lanes, block.size, rows);
    if (block.size == 0) return;

    lanes.single([&] { generation.report(block, outcome, norm, inverse_norm); });
    if (block.data == nullptr) return;

    const bool replaced = generation.replaces(outcome);
    const int exponent = generation.exponent(block, outcome, inverse_norm);
    each_row(lanes, block.size, [&](int lane, int tier, int row) {
      T* entries = rows(lane, tier);
      if (replaced) {
        const bool poisoned = !generation.identity_on_failure && block.format == BlockFormat::full;
        const Real filler = poisoned ? make_nan<Real>() : Real{0};
        SPIKELET_NO_UNROLL
        for (int j = 0; j < block.size; ++j) entries[j] = filler + (j == row ? Real{1} : Real{0});
      }
      with_codec<T>(block.format, [&](auto codec) {
        store_row<decltype(codec)>(block, replaced ? row : inverse_row(lane, tier), entries,
                                   power_of_two<Real>(-exponent));
      });
    });
  }

  template <class Codec>
  KOKKOS_FORCEINLINE_FUNCTION static void store_row(const Block& block, int row, const T* entries,
                                                    Real scale) {
    using Stored = typename Codec::Stored;
    using Layout = Panels<Stored, ChunkBytes>;
    auto* stored = reinterpret_cast<Stored*>(block.data);
    int column = 0;
    SPIKELET_NO_UNROLL
    for (; column < Layout::columns(block.size); column += Layout::width) {
      Chunk<Stored, Layout::width> chunk;
      SPIKELET_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        chunk.items[i] = Codec::encode(entries[column + i] * scale);
      }
      store_chunk(stored + ((column * block.size) + (row * Layout::width)), chunk);
    }
    SPIKELET_NO_UNROLL
    for (; column < block.size; ++column) {
      stored[(column * block.size) + row] = Codec::encode(entries[column] * scale);
    }
  }
};

template <class V, class Shape, int ChunkBytes, class Exec, class Matrix>
void generate_in_groups(const Exec& exec, const Matrix& matrix,
                        const Generation<ElementOf<V>>& generation, int size_class) {
  const std::int64_t first = generation.classes.starts[size_class];
  const std::int64_t end = generation.classes.starts[size_class + 1];
  const GroupLaunch launch = size_generate<V, Shape>(end - first);
  launch_groups<Shape>(
      "spikelet::block_jacobi::generate", exec, launch.groups, launch.group_bytes,
      GenerateBlocks<Matrix, V, Shape, ChunkBytes>{matrix, generation, first, end});
}

}  // namespace spikelet::detail::jacobi

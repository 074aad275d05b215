// The kernel that gathers each block, inverts it, and stores the inverse in its format.
#pragma once

#include <spikelet/detail/block_jacobi/gather.hpp>
#include <spikelet/detail/block_jacobi/sizing.hpp>
#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/dense/inverse/condition.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

template <class T>
struct Generation {
  Inverses<T> inverses;  ///< with no data, the kernel only measures the blocks
  Schedule schedule;
  RealOf<T>* conditions;
  Status* statuses;
  double limit;  ///< of cond * roundoff
  bool identity_on_failure;
  bool check_condition;
  bool has_repeats;
};

/// The dense rows of one block, in memory that a run-time column can index: here, the lanes' own.
template <class T, class Shape, class Group, bool InScratch = Shape::staged>
struct DenseRows {
  using Held = inverse::Holding<Shape::size, Shape::width>;
  struct Rows {
    T entries[Held::max_slots * Shape::size];
  };
  using Room = PerLane<Group, Rows>;  ///< held by the caller, so that a second run can reuse it
  Room* room;
  int pitch;

  KOKKOS_FORCEINLINE_FUNCTION void place(Room& own, Scratch /*unused*/, int size) {
    room = &own;
    pitch = Held::columns(size);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int slot) const {
    return (*room)[lane].entries + (slot * pitch);
  }
};

template <class T, class Shape, class Group>
struct DenseRows<T, Shape, Group, true> {
  struct Room {};
  T* tile;

  KOKKOS_FORCEINLINE_FUNCTION void place(Room& /*unused*/, Scratch scratch, int /*size*/) {
    tile = scratch.take<T>();
  }
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int slot) const {
    return tile + ((lane + (slot * Shape::width)) * Shape::tile_pitch);
  }
};

/// A group takes one block for each member of `V`.
template <class Matrix, class V, class Shape, int ChunkBytes>
struct GenerateBlocks {
  using T = typename Matrix::value_type;
  using Real = RealOf<T>;
  using Held = inverse::Holding<Shape::size, Shape::width>;
  static constexpr int members = pack_size<V>;

  Matrix matrix;
  Generation<T> job;
  std::int64_t first_place;
  std::int64_t end_place;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    Numbers numbers;
    for (int member = 0; member < members; ++member) {
      const std::int64_t place = first_place + (task.index * members) + member;
      numbers[member] = task.active && place < end_place ? job.schedule.block(place) : no_block;
    }
    Room<Group> rooms[members];
    if (!run<false>(lanes, numbers, task.scratch, rooms)) [[unlikely]] {
      const GenerateBlocks copy = *this;  // or every thread would copy the kernel's arguments
      run_checked(copy, lanes, numbers, task.scratch, rooms);
    }
  }

 private:
  using Numbers = Kokkos::Array<std::int64_t, members>;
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
    if (number == no_block) return {};
    return job.inverses.data != nullptr ? job.inverses.block(number) : job.inverses.rows_of(number);
  }

  /// Unless `Checked`, it may give up, having written no result, and then gives false.
  template <bool Checked, class Group>
  KOKKOS_FORCEINLINE_FUNCTION bool run(const Group& lanes, Numbers numbers, Scratch scratch,
                                       Room<Group>* rooms) const {
    Block blocks[members];
    int size = 0;
    for (int member = 0; member < members; ++member) {
      blocks[member] = find_block(numbers[member]);
      size = blocks[member].size > size ? blocks[member].size : size;
    }

    DenseRows<T, Shape, Group> dense[members];
    Real norms[members];
    for (int member = 0; member < members; ++member) {
      dense[member].place(rooms[member], scratch, size);
      gather(lanes, blocks[member], size, dense[member]);
      norms[member] = infinity_norm(lanes, blocks[member].size, dense[member]);
      if (members > 1 && blocks[member].size < size)
        pad(lanes, blocks[member], size, norms[member], dense[member]);
    }
    const auto own = [&](int member, int lane, int slot, int column) {
      return dense[member](lane, slot)[column];
    };
    const auto finish_all = [&](const auto& held, const auto& outcome) {
      for (int member = 0; member < members; ++member) {
        held.each_entry(member, [&](int lane, int slot, int column, const T& value) {
          dense[member](lane, slot)[column] = value;
        });
        // Found again: to hold the block through the elimination would spill registers.
        finish(lanes, find_block(numbers[member]), outcome(member), norms[member], dense[member],
               [&](int lane, int slot) { return held.inverse_row(member, lane, slot); });
      }
    };
    if constexpr (Checked) {
      lanes.barrier();
      const inverse::CheckedInverse<V, Shape::size, Group> inverted(
          lanes, size, own, [&](int member, int row, int column) {
            // A lane cannot read the rows in another's own memory.
            return Shape::staged || Shape::width == 1
                       ? own(member, row % Shape::width, row / Shape::width, column)
                       : find_entry(matrix, blocks[member], row, column);
          });
      lanes.barrier();
      finish_all(inverted.held,
                 [&](int member) { return inverted.outcome(member, job.check_condition); });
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
    Held::each_row(lanes, size, [&](int lane, int slot, int row) {
      if (row < size) body(lane, slot, row);
    });
  }

  /// A diagonal pads a block to the `size` of the largest in its pack. At the block's own scale, it
  /// leaves the condition number as it is.
  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void pad(const Group& lanes, const Block& block, int size,
                                              Real norm, Rows& rows) {
    each_row(lanes, size, [&](int lane, int slot, int row) {
      if (row >= block.size) rows(lane, slot)[row] = power_of_two<Real>(scale_exponent(norm));
    });
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Group& lanes, const Block& block, int size,
                                          Rows& rows) const {
    each_row(lanes, size, [&](int lane, int slot, int) {
      SPIKELET_UNROLL
      for (int column = 0; column < Held::columns(size); ++column) rows(lane, slot)[column] = T{};
    });
    if constexpr (Shape::staged) {
      if (!job.has_repeats) {
        lanes.barrier();
        lanes.each([&](int lane) { gather_share<Shape>(matrix, block, lane, rows.tile); });
        lanes.barrier();
        return;
      }
    }
    each_row(lanes, block.size, [&](int lane, int slot, int row) {
      gather_row(matrix, block, row, rows(lane, slot));
    });
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static Real infinity_norm(const Group& lanes, int size, Rows& rows) {
    auto largest = lanes.map([](int) { return Real{0}; });
    each_row(lanes, size, [&](int lane, int slot, int) {
      const T* entries = rows(lane, slot);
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

  /// Reports a block and stores its inverse, whose row `inverse_row(lane, slot)` is in `rows`.
  template <class Group, class Rows, class InverseRow>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Group& lanes, const Block& block,
                                          inverse::Outcome outcome, Real norm, Rows& rows,
                                          const InverseRow& inverse_row) const {
    const Real inverse_norm = infinity_norm(lanes, block.size, rows);
    if (block.size == 0) return;

    const bool failed = outcome.status != Status::ok;
    const bool replaced = !outcome.has_inverse || (failed && job.identity_on_failure);
    const bool narrow = block.format != BlockFormat::full;
    const bool poisoned = replaced && !job.identity_on_failure;
    const Real condition = failed ? make_infinity<Real>() : norm * inverse_norm;
    const int exponent = narrow && !replaced ? scale_exponent(inverse_norm) : 0;
    lanes.single([&] {
      job.conditions[block.number] = condition;
      job.statuses[block.number] =
          failed || fits(block.format, condition, job.limit) ? outcome.status : Status::inaccurate;
      // The 16-bit format has no NaN, so a failed narrow block keeps it in its scale.
      if (narrow)
        job.inverses.scales[block.number] =
            poisoned ? make_nan<Real>() : power_of_two<Real>(exponent);
    });
    if (block.data == nullptr) return;

    each_row(lanes, block.size, [&](int lane, int slot, int row) {
      T* entries = rows(lane, slot);
      if (replaced) {
        const Real filler = poisoned && !narrow ? make_nan<Real>() : Real{0};
        SPIKELET_NO_UNROLL
        for (int j = 0; j < block.size; ++j) entries[j] = filler + (j == row ? Real{1} : Real{0});
      }
      with_codec<T>(block.format, [&](auto codec) {
        store_row<decltype(codec)>(block, replaced ? row : inverse_row(lane, slot), entries,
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

/// Takes the blocks at the places `first` to `end - 1` of the schedule.
template <class Shape, int ChunkBytes, class Exec, class Matrix>
void generate_as(const Exec& exec, const Matrix& matrix,
                 const Generation<typename Matrix::value_type>& job, std::int64_t first,
                 std::int64_t end) {
  using T = typename Matrix::value_type;
  using V = std::conditional_t<Shape::width == 1 && !Shape::staged, PackOf<Exec, T>, T>;
  const GroupLaunch launch = size_generate<V, Shape>(end - first);
  launch_groups<Shape>("spikelet::block_jacobi::generate", exec, launch.groups, launch.group_bytes,
                       GenerateBlocks<Matrix, V, Shape, ChunkBytes>{matrix, job, first, end});
}

template <class Tuning, class Exec, class Matrix>
void generate(const Exec& exec, const Matrix& matrix,
              const Generation<typename Matrix::value_type>& job) {
  for (int size_class = 0; size_class < Schedule::classes; ++size_class) {
    inverse::with_shape<typename Matrix::value_type, typename Tuning::Inverse>(
        1 << Schedule::log_width(size_class), [&](auto shape) {
          generate_as<decltype(shape), Tuning::chunk_bytes>(exec, matrix, job,
                                                            job.schedule.starts[size_class],
                                                            job.schedule.starts[size_class + 1]);
        });
  }
}

}  // namespace spikelet::detail::jacobi

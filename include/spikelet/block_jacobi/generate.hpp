// The kernel that gathers each block, inverts it, and stores the inverse in its format.
#pragma once

#include <spikelet/block_jacobi/gather.hpp>
#include <spikelet/block_jacobi/storage.hpp>
#include <spikelet/dense/gauss_jordan.hpp>
#include <spikelet/dense/inverse_tuning.hpp>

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
  bool has_repeats;
};

/// The dense rows of one block, in memory that a run-time column can index.
template <class T, class Shape, class Group,
          bool InScratch = Shape::staging == inverse::Staging::always>
struct DenseRows {
  T* tile;

  KOKKOS_FORCEINLINE_FUNCTION explicit DenseRows(Scratch scratch) : tile(scratch.take<T>()) {}
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int slot) const {
    return tile + ((lane + (slot * Shape::width)) * Shape::tile_pitch);
  }
};

template <class T, class Shape, class Group>
struct DenseRows<T, Shape, Group, false> {
  struct Row {
    T entries[Shape::size];
  };
  PerLane<Group, Row> rows[Shape::size / Shape::width];

  KOKKOS_FORCEINLINE_FUNCTION explicit DenseRows(Scratch /*unused*/) {}
  KOKKOS_FORCEINLINE_FUNCTION T* operator()(int lane, int slot) { return rows[slot][lane].entries; }
};

template <class Matrix, class Shape, int ChunkBytes>
struct GenerateBlocks {
  using T = typename Matrix::value_type;
  using Real = RealOf<T>;
  static constexpr int slots = Shape::size / Shape::width;
  static constexpr bool in_scratch = Shape::staging == inverse::Staging::always;

  Matrix matrix;
  Generation<T> job;
  std::int64_t first_place;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    const std::int64_t number = job.schedule.block(first_place + task.index);
    const bool stores = job.inverses.data != nullptr;
    Block block = stores ? job.inverses.block(number) : job.inverses.rows_of(number);
    if (!task.active) block.size = 0;

    DenseRows<T, Shape, Group> rows(task.scratch);
    gather(lanes, block, rows);
    const Real norm = infinity_norm(lanes, block.size, rows);
    inverse::GaussJordan<T, Shape::size, Group> held(
        lanes, block.size,
        [&](int lane, int slot, int column) { return rows(lane, slot)[column]; });
    Status status = held.invert();
    held.each_entry(
        [&](int lane, int slot, int column, const T& value) { rows(lane, slot)[column] = value; });
    const Real inverse_norm = infinity_norm(lanes, block.size, rows);
    if (!task.active) return;

    const bool failed = status != Status::ok;
    const Real condition = failed ? Real{infinity<T>} : norm * inverse_norm;
    if (!failed && !fits(block.format, condition, job.limit)) status = Status::inaccurate;
    lanes.once([&] {
      job.conditions[number] = condition;
      job.statuses[number] = status;
    });
    if (!stores) return;

    const bool narrow = block.format != BlockFormat::full;
    const int exponent = narrow && !failed ? scale_exponent(inverse_norm) : 0;
    // The 16-bit format has no NaN, so a failed narrow block keeps it in its scale.
    const bool poisoned = failed && !job.identity_on_failure;
    if (narrow) {
      lanes.once([&] {
        job.inverses.scales[number] =
            poisoned ? Real{not_a_number<T>} : power_of_two<Real>(exponent);
      });
    }
    each_row(lanes, block.size, [&](int lane, int slot) {
      const int row = held.inverse_row(lane, slot);
      T* entries = rows(lane, slot);
      if (failed) {
        const Real filler = poisoned && !narrow ? Real{not_a_number<T>} : Real{0};
        SPIKELET_NO_UNROLL
        for (int j = 0; j < block.size; ++j) entries[j] = filler + (j == row ? Real{1} : Real{0});
      }
      with_codec<T>(block.format, [&](auto codec) {
        store_row<decltype(codec)>(block, row, entries, power_of_two<Real>(-exponent));
      });
    });
  }

 private:
  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const Group& lanes, int size, const Body& body) {
    SPIKELET_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      lanes.each([&](int lane) {
        if (lane + (slot * Shape::width) < size) body(lane, slot);
      });
    }
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Group& lanes, const Block& block,
                                          Rows& rows) const {
    each_row(lanes, block.size, [&](int lane, int slot) {
      SPIKELET_UNROLL
      for (int column = 0; column < Shape::size; ++column) rows(lane, slot)[column] = T{};
    });
    if constexpr (in_scratch) {
      if (!job.has_repeats) {
        lanes.sync();
        lanes.each([&](int lane) { gather_share<Shape>(matrix, block, lane, rows.tile); });
        lanes.sync();
        return;
      }
    }
    each_row(lanes, block.size, [&](int lane, int slot) {
      gather_row(matrix, block, lane + (slot * Shape::width), rows(lane, slot));
    });
  }

  template <class Group, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static Real infinity_norm(const Group& lanes, int size, Rows& rows) {
    auto largest = lanes.map([](int) { return Real{0}; });
    each_row(lanes, size, [&](int lane, int slot) {
      const T* entries = rows(lane, slot);
      Real sum = 0;
      if constexpr (is_complex<T>) {
        SPIKELET_NO_UNROLL
        for (int column = 0; column < size; ++column) sum += Kokkos::abs(entries[column]);
      } else {
        SPIKELET_UNROLL
        for (int column = 0; column < Shape::size; ++column) sum += Kokkos::abs(entries[column]);
      }
      largest[lane] = sum > largest[lane] ? sum : Real{largest[lane]};
    });
    return lanes.reduce(largest, [](Real a, Real b) { return a < b ? b : a; });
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
  using Kernel = GenerateBlocks<Matrix, Shape, ChunkBytes>;
  launch_groups<Shape>("spikelet::block_jacobi::generate", exec, end - first,
                       Kernel::in_scratch ? Shape::tile * sizeof(typename Kernel::T) : 0,
                       Kernel{matrix, job, first});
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

// One team's part of a stream: its scratch memory, and the way of its right-hand sides between
// global memory and the registers.
#pragma once

#include <spikelet/detail/tridiagonal/factored/stream_grid.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// With `fused`, it is also the store of its lines' factored trees.
template <class T, int K, bool fused, bool staged, class TeamType>
class StreamTile {
 public:
  using Values = T[K][partition_rows];

  /// One right-hand side of a line. One past the last system or layer repeats the last.
  struct Column {
    PackPosition position;
    std::int64_t layer;
    int part;
    bool exists;
  };

  int cells;

  KOKKOS_FORCEINLINE_FUNCTION StreamTile(const Task<T>& task, const StreamGrid& grid,
                                         FactorNode<T>* stored_nodes, const TeamType& team)
      : cells(grid.cells), task_(task), grid_(grid), team_(team), stored_nodes_(stored_nodes) {
    const auto index = static_cast<std::uint32_t>(team.index());
    const std::uint32_t down = index < grid.teams_across ? 0 : index / grid.teams_across;
    first_system_ = (index - (down * grid.teams_across)) * grid.lines * (fused ? 1 : together());
    first_layer_ = static_cast<int>(down) * (fused ? grid.passes * together() : 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_pass(int pass) const {
    return fused ? pass < grid_.passes && first_layer_ + (pass * together()) < layers() : pass == 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION Column column_of(int line, int pass, int column) const {
    const int next = column >> (task_.parts - 1);
    const std::uint32_t wanted = first_system_ + line + (fused ? 0 : next * grid_.lines);
    const std::uint32_t system = Kokkos::min(wanted, grid_.systems - 1);
    const auto inner = static_cast<std::uint32_t>(task_.problem.batch.inner);
    const std::uint32_t outer = system < inner ? 0 : system / inner;
    const int layer = first_layer_ + (fused ? (pass * together()) + next : 0);
    return {{system - (outer * inner), outer},
            Kokkos::min(layer, layers() - 1),
            column & (task_.parts - 1),
            wanted == system && layer < layers()};
  }

  /// Works out where the lines start. A barrier must follow.
  KOKKOS_FORCEINLINE_FUNCTION void locate() const {
    const Problem<T>& problem = task_.problem;
    team_.each_thread([&](int thread) {
      SPIKELET_NO_UNROLL
      for (int i = thread; thread < grid_.threads() && i < grid_.lines * places; i += grid_.threads()) {
        const Column side = column_of(i / places, 0, i % places);
        const auto start = [&](const auto& array, std::int64_t layer_step) {
          return (side.position.inner * array.stride[1]) + (side.position.outer * array.stride[2]) +
                 (fused ? 0 : (side.layer * layer_step) + side.part);
        };
        in_scratch<LineStart>(grid_.starts_at)[i] =
            LineStart{{start(problem.b, task_.layers.b), start(problem.x, task_.layers.x)}};
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION RowRange range_of(int cell) const {
    return {std::int64_t{first_row(cell)}, count_of(cell)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Seat seat_of(int thread) const {
    const int slow = (staged ? grid_.by_cells : grid_.by_lines).quotient(thread);
    return staged ? Seat{slow, thread - (slow * cells)} : Seat{thread - (slow * grid_.lines), slow};
  }

  /// Starts a thread's loads. `length` is that of its own line.
  KOKKOS_FORCEINLINE_FUNCTION void read(Values& values, int thread, int length, int pass) const {
    const Share share = share_of(thread, length);
    SPIKELET_UNROLL
    for (int i = 0; i < K * partition_rows; ++i) values[i / partition_rows][i % partition_rows] = T(0);
    each_item<0>(task_.problem.b, task_.layers.b, share, pass,
                 [&](int column, int k, const T& item) { values[column][k] = item; });
    if constexpr (staged) {
      const int end = grid_.dense ? grid_.lines * rows() : rows();
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) {
        const int row = share.first + (k * share.step);
        if (row < end) put(values, k, stage(share.line, row));
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void ask_for(int thread, int length, int pass) const {
    each_item<0>(task_.problem.b, task_.layers.b, share_of(thread, length), pass,
                 [](int, int, const T& item) { prefetch(&item); });
  }

  /// Gives a thread the rows of its cell, after `read` and a barrier.
  KOKKOS_FORCEINLINE_FUNCTION void unstage(Values& values, Seat seat) const {
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      StagedRow<T, K> row{};
      if (k < count_of(seat.cell)) row = stage(seat.line, first_row(seat.cell) + k);
      take(row, values, k);
    }
  }

  /// The reverse, before a barrier and `write`.
  KOKKOS_FORCEINLINE_FUNCTION void restage(const Values& values, Seat seat) const {
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      if (k < count_of(seat.cell)) put(values, k, stage(seat.line, first_row(seat.cell) + k));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Values& values, int thread, int length, int pass) const {
    const Share share = share_of(thread, length);
    if constexpr (staged) {
      const int last = (grid_.dense ? grid_.lines * rows() : rows()) - 1;
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) {
        const int row = share.first + (k * share.step);
        StagedRow<T, K> items{};
        if (row <= last) items = stage(share.line, row);
        take(items, values, k);
      }
    }
    each_item<1>(task_.problem.x, task_.layers.x, share, pass,
                 [&](int column, int k, T& item) { item = values[column][k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION Edges<T, K>& edges(int line, int cell) const {
    return in_scratch<Edges<T, K>>(0)[place(line, cell)];
  }
  KOKKOS_FORCEINLINE_FUNCTION FactorNode<T>& node(int line, int cell) const {
    return fused ? in_scratch<FactorNode<T>>(grid_.nodes_at)[place(line, cell)] : stored_nodes_[cell];
  }
  KOKKOS_FORCEINLINE_FUNCTION Task<T>& task_copy() const { return *in_scratch<Task<T>>(grid_.task_at); }

  /// The lowest threads do all the merges, so the other warps cost nothing.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    team_.each_thread([&](int thread) {
      if (thread >= count * grid_.lines) return;
      const int i = grid_.by_lines.quotient(thread);
      body(thread - (i * grid_.lines), i);
    });
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_.barrier(); }

 private:
  /// The starts that each line has.
  static constexpr int places = fused ? 1 : K;

  /// The rows `first`, `first + step` and so on before `end`, which one thread moves. Neighbouring
  /// threads move neighbours in memory.
  struct Share {
    int line;
    int first;
    int step;
    int end;
  };

  KOKKOS_FORCEINLINE_FUNCTION Share share_of(int thread, int length) const {
    if (staged && grid_.dense) return {0, thread, grid_.threads(), 0};
    const Seat seat = seat_of(thread);
    if (staged) return {seat.line, seat.cell, cells, length};
    const int first = first_row(seat.cell);
    return {seat.line, first, 1, Kokkos::min(first + count_of(seat.cell), length)};
  }

  /// Calls `body(column, k, item)` for a share's rows in b or x, which are `which` 0 and 1.
  template <int which, class Item, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(const Strided<Item, 3>& array, std::int64_t layer_step,
                                             const Share& share, int pass, const Body& body) const {
    const auto stride = static_cast<int>(array.stride[0]);
    const int step = share.step * stride;
    Item* first = array.data + (std::int64_t{share.first} * stride);
    const LineStart* starts = in_scratch<LineStart>(grid_.starts_at) + (share.line * places);
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      const int next = column >> (task_.parts - 1);
      Item* start = first + starts[column % places].of[which];
      if constexpr (fused) {
        const int layer = Kokkos::min(first_layer_ + (pass * together()) + next, layers() - 1);
        start += (layer * layer_step) + (column & (task_.parts - 1));
      }
      int left = share.end - share.first;
      if (staged && grid_.dense) {
        const auto lines = static_cast<int>(grid_.systems - first_system_) - (fused ? 0 : next * grid_.lines);
        left = (rows() * Kokkos::min(grid_.lines, lines)) - share.first;
      }
      start = opaque(start);
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) {
        if (k * share.step < left) body(column, k, start[std::int64_t{step} * k]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void put(const Values& values, int k, StagedRow<T, K>& target) {
    StagedRow<T, K> row;
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) row.of[column] = values[column][k];
    target = row;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void take(const StagedRow<T, K>& row, Values& values, int k) {
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) values[column][k] = row.of[column];
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION Item* in_scratch(int offset) const {
    using Piece = Chunk<std::uint32_t, Scratch::alignment / 4>;
    return reinterpret_cast<Item*>(team_.scratch().template take<Piece>() + offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION StagedRow<T, K>& stage(int line, int row) const {
    return in_scratch<StagedRow<T, K>>(grid_.stage_at)[staged_slot<StagedRow<T, K>>((line * rows()) + row)];
  }
  KOKKOS_FORCEINLINE_FUNCTION int place(int line, int cell) const {
    return padded_node((cell * grid_.lines) + line);
  }

  /// As `rows_of_partition`, padded if `fused`, in 32 bits.
  KOKKOS_FORCEINLINE_FUNCTION int first_row(int cell) const {
    return fused ? cell * partition_rows : Kokkos::min(cell * partition_rows, rows() - 2);
  }
  KOKKOS_FORCEINLINE_FUNCTION int count_of(int cell) const {
    return (cell + 1 < cells ? first_row(cell + 1) : rows()) - first_row(cell);
  }
  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return static_cast<int>(task_.problem.rows()); }
  KOKKOS_FORCEINLINE_FUNCTION int layers() const { return static_cast<int>(task_.layers.count); }
  /// The systems or layers of one pass.
  KOKKOS_FORCEINLINE_FUNCTION int together() const { return K >> (task_.parts - 1); }

  const Task<T>& task_;
  const StreamGrid& grid_;
  const TeamType& team_;
  FactorNode<T>* stored_nodes_;
  std::uint32_t first_system_;
  int first_layer_;
};

}  // namespace spikelet::detail::tridiagonal

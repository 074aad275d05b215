// The marshall functors. Each fills, on the device, the argument arrays of a variable-size batched
// kernel for one level of supernodes. Run one in a `parallel_for` over the level's entries.
//
// Where a panel that it needs is absent, a functor writes null pointers, sizes 0 and leading
// dimensions 1.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace spikelet::marshall {

/// A supernode's two column-major panels.
struct PanelShape {
  int size;            ///< s: its columns
  int l_rows;          ///< r: the rows of its L panel, which has the s x s diagonal block on top
  int u_rows;          ///< h <= s: its U panel has the supernode's last h rows
  int u_columns;       ///< c: the columns of its U panel
  int l_blocks_begin;  ///< the first of L's off-diagonal blocks
  int l_blocks_end;    ///< one past the last of them
  int u_blocks_begin;  ///< the first of U's blocks
  int u_blocks_end;    ///< one past the last of them
};

/// Entry i of the level is supernode `order[first + i]`.
template <class T>
struct Level {
  const int* order;          ///< the supernodes, level by level
  std::int64_t first;        ///< where this level starts in `order`
  const PanelShape* shapes;  ///< by supernode
  T* const* l_panels;        ///< by supernode; null where it is absent
  T* const* u_panels;        ///< by supernode; null where it is absent

  /// The supernode of entry i.
  KOKKOS_FUNCTION int supernode(std::int64_t i) const { return order[first + i]; }
};

/// One matrix argument of a batched kernel, by entry.
template <class T>
struct Matrices {
  T** starts;               ///< each matrix's first item
  int* leading_dimensions;  ///< the distance between its columns

  /// Writes entry i, with a leading dimension of at least 1.
  KOKKOS_FUNCTION void set(std::int64_t i, T* start, int leading_dimension) const {
    starts[i] = start;
    leading_dimensions[i] = leading_dimension < 1 ? 1 : leading_dimension;
  }

  /// Marks entry i as absent.
  KOKKOS_FUNCTION void clear(std::int64_t i) const { set(i, nullptr, 1); }
};

/// The diagonal blocks, to be factored.
template <class T>
struct Lu {
  Level<T> level;      ///< the input
  Matrices<T> blocks;  ///< out: the diagonal blocks
  int* sizes;          ///< out: s

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int k = level.supernode(i);
    T* const l = level.l_panels[k];
    const PanelShape shape = l != nullptr ? level.shapes[k] : PanelShape{};
    blocks.set(i, l, shape.l_rows);
    sizes[i] = shape.size;
  }
};

/// The U panels, to be divided from the left by the last h x h of their diagonal blocks' L.
template <class T>
struct TrsmU {
  Level<T> level;         ///< the input
  Matrices<T> triangles;  ///< out: the diagonal blocks from (s - h, s - h) on
  Matrices<T> panels;     ///< out: the U panels
  int* sizes;             ///< out: h
  int* columns;           ///< out: c

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int k = level.supernode(i);
    T* const l = level.l_panels[k];
    T* const u = level.u_panels[k];
    if (l == nullptr || u == nullptr) {
      triangles.clear(i);
      panels.clear(i);
      sizes[i] = columns[i] = 0;
      return;
    }
    const PanelShape shape = level.shapes[k];
    const std::int64_t skipped = shape.size - shape.u_rows;
    triangles.set(i, l + skipped + (skipped * shape.l_rows), shape.l_rows);
    panels.set(i, u, shape.u_rows);
    sizes[i] = shape.u_rows;
    columns[i] = shape.u_columns;
  }
};

/// The rows below the diagonal blocks, to be divided from the right by those blocks' U.
template <class T>
struct TrsmL {
  Level<T> level;         ///< the input
  Matrices<T> triangles;  ///< out: the diagonal blocks
  Matrices<T> panels;     ///< out: the rows below them
  int* sizes;             ///< out: s
  int* rows;              ///< out: r - s

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int k = level.supernode(i);
    T* const l = level.l_panels[k];
    const PanelShape shape = l != nullptr ? level.shapes[k] : PanelShape{};
    triangles.set(i, l, shape.l_rows);
    panels.set(i, l + shape.size, shape.l_rows);
    sizes[i] = shape.size;
    rows[i] = shape.l_rows - shape.size;
  }
};

/// The Schur products C = A B, where C is m x n and k is the inner size, and the ranges of blocks
/// in which they are scattered.
template <class T>
struct SchurUpdate {
  Level<T> level;       ///< the input
  T* const* buffers;    ///< by entry: where its product goes
  Matrices<T> a;        ///< out: the last h columns of the rows below the diagonal blocks
  Matrices<T> b;        ///< out: the U panels
  Matrices<T> c;        ///< out: the buffers
  int* m;               ///< out: r - s
  int* n;               ///< out: c
  int* k;               ///< out: h
  int* l_blocks_begin;  ///< out: the first of L's off-diagonal blocks
  int* l_blocks_end;    ///< out: one past the last of them
  int* u_blocks_begin;  ///< out: the first of U's blocks
  int* u_blocks_end;    ///< out: one past the last of them

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int supernode = level.supernode(i);
    T* const l = level.l_panels[supernode];
    T* const u = level.u_panels[supernode];
    const bool present = l != nullptr && u != nullptr;
    const PanelShape shape = present ? level.shapes[supernode] : PanelShape{};
    const std::int64_t skipped = shape.size - shape.u_rows;
    m[i] = shape.l_rows - shape.size;
    n[i] = shape.u_columns;
    k[i] = shape.u_rows;
    a.set(i, present ? l + shape.size + (skipped * shape.l_rows) : nullptr, shape.l_rows);
    b.set(i, present ? u : nullptr, shape.u_rows);
    c.set(i, present ? buffers[i] : nullptr, m[i]);
    l_blocks_begin[i] = shape.l_blocks_begin;
    l_blocks_end[i] = shape.l_blocks_end;
    u_blocks_begin[i] = shape.u_blocks_begin;
    u_blocks_end[i] = shape.u_blocks_end;
  }
};

/// Base plus offset, by element. A negative offset gives a null pointer.
template <class T>
struct OffsetsToPointers {
  T* base;                      ///< what the offsets count from
  const std::int64_t* offsets;  ///< in items of `T`
  T** pointers;                 ///< out

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    pointers[i] = offsets[i] < 0 ? nullptr : base + offsets[i];
  }
};

/// End minus start, by element.
struct RangeLengths {
  const int* begins;  ///< each range's first
  const int* ends;    ///< one past its last
  int* lengths;       ///< out

  /// Writes item i of each output.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { lengths[i] = ends[i] - begins[i]; }
};

}  // namespace spikelet::marshall

// The product of some rows of one stored inverse with a few vectors.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::jacobi {

/// The neighbouring rows of a block that one thread takes.
template <int Most>
struct ThreadRows {
  static constexpr bool whole_block = Most == 64;

  int size = 0;  ///< of the block; 0 in a surplus thread
  int first = 0;

  /// A constant on a device, so that sums stay in registers. Rows past the end repeat the last.
  KOKKOS_FORCEINLINE_FUNCTION int count() const { return whole_block ? size : Most; }
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return whole_block || first + i < size; }
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int i) const {
    if constexpr (whole_block) {
      return i;
    } else {
      return has(i) ? first + i : size - 1;
    }
  }
};

template <class T, class Tuning, int Vectors>
class RowSums {
 public:
  using Rows = ThreadRows<Tuning::apply_rows>;

  /// `inputs[j * Vectors + v]` is the block's entry j of vector v.
  KOKKOS_FORCEINLINE_FUNCTION RowSums(const Inverses<T>& inverses, const Block& block, Rows rows,
                                      const T* inputs, bool transposed)
      : rows_(rows), inputs_(inputs) {
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      for (int i = 0; i < rows.count(); ++i) sums_[v][i] = T{};
    }
    with_codec<T>(block.format, [&](auto codec) {
      using Codec = decltype(codec);
      const auto* stored = reinterpret_cast<const typename Codec::Stored*>(block.data);
      constexpr bool narrow = sizeof(*stored) < sizeof(T);
      const RealOf<T> scale = narrow ? inverses.scales[block.number] : RealOf<T>{1};
      if (transposed) {
        this->template add_transposed<Codec>(stored);
      } else {
        this->template add_plain<Codec>(stored);
      }
      SPIKELET_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        for (int i = 0; i < rows.count(); ++i) sums_[v][i] *= scale;
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int i, int vector) const { return sums_[vector][i]; }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add(int i, int column, const T& entry) {
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) sums_[v][i] += entry * inputs_[(column * Vectors) + v];
  }

  /// Takes `Loads` panels at a time while they last, and then half as many.
  template <class Codec, int Loads>
  KOKKOS_FORCEINLINE_FUNCTION void add_panels(const typename Codec::Stored* stored, int column) {
    using Stored = typename Codec::Stored;
    constexpr int width = Panels<Stored, Tuning::chunk_bytes>::width;
    const int size = rows_.size;
    SPIKELET_NO_UNROLL
    for (; column + (Loads * width) <= size; column += Loads * width) {
      const Stored* panels = stored + (column * size);
      for (int i = 0; i < rows_.count(); ++i) {
        Chunk<Stored, width> chunks[Loads];
        SPIKELET_UNROLL
        for (int k = 0; k < Loads; ++k) {
          chunks[k] =
              load_chunk<width, Reuse::read_only>(panels + (((k * size) + rows_[i]) * width));
        }
        SPIKELET_UNROLL
        for (int j = 0; j < Loads * width; ++j) {
          add(i, column + j, Codec::decode(chunks[j / width].items[j % width]));
        }
      }
    }
    if constexpr (Loads > 1) add_panels<Codec, Loads / 2>(stored, column);
  }

  template <class Codec>
  KOKKOS_FORCEINLINE_FUNCTION void add_plain(const typename Codec::Stored* stored) {
    using Layout = Panels<typename Codec::Stored, Tuning::chunk_bytes>;
    add_panels<Codec, Vectors == 1 ? Tuning::apply_loads : 1>(stored, 0);
    SPIKELET_NO_UNROLL
    for (int column = Layout::columns(rows_.size); column < rows_.size; ++column) {
      for (int i = 0; i < rows_.count(); ++i) {
        add(i, column, Codec::decode(stored[(column * rows_.size) + rows_[i]]));
      }
    }
  }

  template <class Codec>
  KOKKOS_FORCEINLINE_FUNCTION void add_transposed(const typename Codec::Stored* stored) {
    using Layout = Panels<typename Codec::Stored, Tuning::chunk_bytes>;
    for (int j = 0; j < rows_.size; ++j) {
      for (int i = 0; i < rows_.count(); ++i) {
        add(i, j, Codec::decode(stored[Layout::position(rows_.size, j, rows_[i])]));
      }
    }
  }

  Rows rows_;
  const T* inputs_;
  T sums_[Vectors][Tuning::apply_rows];
};

}  // namespace spikelet::detail::jacobi

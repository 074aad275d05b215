// The product of some rows of one stored inverse with a few vectors.
#pragma once

#include <spikelet/block_jacobi/storage.hpp>
#include <spikelet/core/lanes.hpp>

namespace spikelet::detail::jacobi {

/// One thread's sums: all rows of a block if `Tuning::whole_blocks`, else one.
template <class T, class Tuning, int Vectors>
class RowSums {
 public:
  static constexpr int max_rows = Tuning::whole_blocks ? 64 : 1;

  /// `inputs[j * Vectors + v]` is the block's entry j of vector v.
  KOKKOS_FORCEINLINE_FUNCTION RowSums(const Block& block, int first_row, const T* inputs,
                                      bool transposed)
      : size_(block.size), first_row_(first_row), inputs_(inputs) {
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      for (int row = 0; row < rows(); ++row) sums_[v][row] = T{};
    }
    with_codec<T>(block.format, [&](auto codec) {
      using Codec = decltype(codec);
      const auto* stored = reinterpret_cast<const typename Codec::Stored*>(block.data);
      if (transposed) {
        this->template add_transposed<Codec>(stored);
      } else {
        this->template add_plain<Codec>(stored);
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return Tuning::whole_blocks ? size_ : 1; }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int row, int vector) const { return sums_[vector][row]; }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add(int row, int column, const T& entry) {
    SPIKELET_UNROLL
    for (int v = 0; v < Vectors; ++v) sums_[v][row] += entry * inputs_[(column * Vectors) + v];
  }

  /// Takes `Loads` panels at a time while they last, and then half as many.
  template <class Codec, int Loads>
  KOKKOS_FORCEINLINE_FUNCTION void add_panels(const typename Codec::Stored* stored, int column) {
    using Stored = typename Codec::Stored;
    constexpr int width = Panels<Stored, Tuning::chunk_bytes>::width;
    SPIKELET_NO_UNROLL
    for (; column + (Loads * width) <= size_; column += Loads * width) {
      const Stored* panels = stored + ((column * size_) + (first_row_ * width));
      for (int row = 0; row < rows(); ++row) {
        Chunk<Stored, width> chunks[Loads];
        SPIKELET_UNROLL
        for (int i = 0; i < Loads; ++i) {
          chunks[i] = load_chunk<width, Reuse::read_only>(panels + (((i * size_) + row) * width));
        }
        SPIKELET_UNROLL
        for (int i = 0; i < Loads * width; ++i) {
          add(row, column + i, Codec::decode(chunks[i / width].items[i % width]));
        }
      }
    }
    if constexpr (Loads > 1) add_panels<Codec, Loads / 2>(stored, column);
  }

  template <class Codec>
  KOKKOS_FORCEINLINE_FUNCTION void add_plain(const typename Codec::Stored* stored) {
    add_panels<Codec, Vectors == 1 ? Tuning::apply_loads : 1>(stored, 0);
    using Layout = Panels<typename Codec::Stored, Tuning::chunk_bytes>;
    for (int column = Layout::columns(size_); column < size_; ++column) {
      for (int row = 0; row < rows(); ++row) {
        add(row, column, Codec::decode(stored[(column * size_) + first_row_ + row]));
      }
    }
  }

  template <class Codec>
  KOKKOS_FORCEINLINE_FUNCTION void add_transposed(const typename Codec::Stored* stored) {
    using Layout = Panels<typename Codec::Stored, Tuning::chunk_bytes>;
    for (int row = 0; row < rows(); ++row) {
      const auto* column = stored + Layout::position(size_, 0, first_row_ + row);
      const int stride = first_row_ + row < Layout::columns(size_) ? Layout::width : 1;
      for (int i = 0; i < size_; ++i) add(row, i, Codec::decode(column[i * stride]));
    }
  }

  int size_;
  int first_row_;
  const T* inputs_;
  T sums_[Vectors][max_rows];
};

}  // namespace spikelet::detail::jacobi

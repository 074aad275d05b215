// A CPU's kernel for small blocks of one size in working precision: loops of constant length.
#pragma once

#include <spikelet/detail/block_jacobi/apply.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::jacobi {

/// Blocks are stored column by column. A task takes a run of them, which stays in the first cache
/// for all the vectors.
template <class T, int MostRows>
struct ApplyUniform {
  static constexpr int run_bytes = 16384;

  Inverses<T> inverses;
  Product<T> product;
  std::int64_t run = std::max(run_bytes / inverses.uniform.bytes, 1);

  void operator()(std::int64_t task) const {
    const std::int64_t first = task * run;
    const std::int64_t end = std::min(first + run, inverses.count);
    const std::int64_t whole = std::min(end, inverses.rows / inverses.uniform.size);
    for (std::int64_t vector = 0; vector < product.x.extent[1]; ++vector) {
      if (whole > first) with_size<1>(inverses.uniform.size, first, whole - first, vector);
      if (whole < end) with_size<1>(inverses.block(whole).size, whole, 1, vector);
    }
  }

 private:
  template <int Size>
  void with_size(int size, std::int64_t first, std::int64_t count, std::int64_t vector) const {
    if constexpr (Size < MostRows) {
      if (size > Size) return with_size<Size + 1>(size, first, count, vector);
    }
    const Block block = inverses.block(first);
    const T* entries = reinterpret_cast<const T*>(block.data);
    const T* b = &product.b(block.first_row, vector);
    T* x = &product.x(block.first_row, vector);
    if (product.b.stride[0] == 1 && product.x.stride[0] == 1 && !product.reads_x) {
      multiply<Size, true>(entries, count, b, x);
    } else {
      multiply<Size, false>(entries, count, b, x);
    }
  }

  /// `Simple` is for contiguous vectors and beta = 0.
  template <int Size, bool Simple>
  void multiply(const T* entries, std::int64_t count, const T* b, T* x) const {
    const std::int64_t b_stride = Simple ? 1 : product.b.stride[0];
    const std::int64_t x_stride = Simple ? 1 : product.x.stride[0];
    const T alpha = product.alpha, beta = product.beta;
    const bool reads_x = !Simple && product.reads_x;
    for (; count > 0; --count, entries += Size * Size, b += Size * b_stride, x += Size * x_stride) {
      T sums[Size] = {};
      for (int j = 0; j < Size; ++j) {
        const T input = b[j * b_stride];
        for (int i = 0; i < Size; ++i) sums[i] += entries[(j * Size) + i] * input;
      }
      for (int i = 0; i < Size; ++i) {
        x[i * x_stride] = reads_x ? (alpha * sums[i]) + (beta * x[i * x_stride]) : alpha * sums[i];
      }
    }
  }
};

template <int MostRows, class T>
bool suits_uniform(const Inverses<T>& inverses, const Product<T>& product) {
  return inverses.uniform.size > 0 && inverses.uniform.size <= MostRows &&
         inverses.uniform.format == BlockFormat::full && product.op == Op::plain && product.reads_b;
}

template <int MostRows, class Exec, class T>
void apply_uniform(const Exec& exec, const Inverses<T>& inverses, const Product<T>& product) {
  const ApplyUniform<T, MostRows> kernel{inverses, product};
  launch_range("spikelet::block_jacobi::apply", exec, divide_up(inverses.count, kernel.run),
               kernel);
}

}  // namespace spikelet::detail::jacobi

// Matrices whose blocks differ in scale, and a check of each block at its own.
#pragma once

#include <eigen/check.hpp>

#include <functional>
#include <map>
#include <utility>

namespace spikelet::test::eigen {

template <class T>
struct BlockBatch {
  HostBatch<T> batch;
  std::vector<std::vector<int>> block_of_row;  ///< for each matrix

  BlockBatch(std::int64_t count, int n) : batch(count, n), block_of_row(count) {}

  /// Gives matrix b random blocks: row i is in block `blocks[i]`, of size `scales[blocks[i]]`.
  void fill(std::int64_t b, std::vector<int> blocks, const std::vector<double>& scales,
            Random& random) {
    const auto size = static_cast<int>(blocks.size());
    for (int j = 0; j < size; ++j) {
      for (int i = j; i < size; ++i) {
        const auto scale = static_cast<RealOf<T>>(blocks[i] == blocks[j] ? scales[blocks[i]] : 0);
        batch.set(b, i, j, random.uniform<T>() * scale);
      }
    }
    batch.sizes[b] = size;
    block_of_row[b] = std::move(blocks);
  }

  /// Up to five blocks, of any scale or zero. If `scattered`, their rows are shuffled.
  void draw(std::int64_t b, int size, bool scattered, Random& random) {
    constexpr double decades = sizeof(RealOf<T>) == 8 ? 300 : 33;
    std::vector<double> scales(random.between(1, 5));
    for (double& scale : scales) {
      scale = random.below(8) == 0 ? 0 : std::pow(10.0, decades * random.uniform());
    }
    std::vector<int> blocks(size);
    for (int& block : blocks) block = static_cast<int>(random.below(std::ssize(scales)));
    if (!scattered) std::sort(blocks.begin(), blocks.end());
    fill(b, std::move(blocks), scales, random);
  }

  /// The worst `eigen_error` of matrix b's blocks, each as a matrix by itself, but with n epsilon
  /// for the whole. Infinite unless the values ascend and each vector lies in one block.
  double error(const Eigenpairs<T>& pairs, std::int64_t b) const {
    const int size = batch.sizes[b];
    const std::int64_t n = batch.n;
    const RealOf<T>* values = pairs.values.data() + (b * n);
    const auto vector_entry = [&](int row, int k) {
      return pairs.vectors[(((b * n) + k) * n) + row];
    };
    if (!std::is_sorted(values, values + size)) return detail::infinity<double>;
    std::map<int, std::vector<int>> rows_of;
    for (int row = 0; row < size; ++row) rows_of[block_of_row[b][row]].push_back(row);

    double worst = 0;
    for (const auto& block : rows_of) {
      const std::vector<int>& rows = block.second;
      HostBatch<T> alone(1, std::ssize(rows));
      for (int j = 0; j < alone.n; ++j) {
        for (int i = 0; i < alone.n; ++i) alone(0, i, j) = batch(b, rows[i], rows[j]);
      }
      Eigenpairs<T> own;
      for (int k = 0; k < size; ++k) {
        const auto is_zero = [&](int row) { return vector_entry(row, k) == T(0); };
        if (std::all_of(rows.begin(), rows.end(), is_zero)) continue;
        own.values.push_back(values[k]);
        for (const int row : rows) own.vectors.push_back(vector_entry(row, k));
      }
      if (own.values.size() != rows.size()) return detail::infinity<double>;
      worst = std::max(worst, eigen_error(alone, own, 0) * static_cast<double>(alone.n) / size);
    }
    return worst;
  }

  void check(const Eigenpairs<T>& pairs) const {
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      CAPTURE(b, block_of_row[b]);
      CHECK(pairs.status[b] == Status::ok);
      CHECK(error(pairs, b) < error_bound);
    }
  }
};

/// A block beside pads or masked rows that are far larger, far smaller or zero, in each position,
/// and then drawn blocks.
template <class T>
BlockBatch<T> scaled_blocks(int n, bool scattered) {
  constexpr double huge = sizeof(RealOf<T>) == 8 ? 1e300 : 1e36;
  const std::vector<std::vector<double>> scales{{1, 0},    {1, 1e-20}, {1, 1e10},    {1, 1e17},
                                                {1, 1e30}, {1, huge},  {1e-20, huge}};
  const std::vector<std::function<bool(int)>> is_pad{
      [&](int row) { return row == n - 1; }, [&](int row) { return row < (n + 1) / 2; },
      [&](int row) { return scattered ? row == n / 2 : row == 0; }};
  Random random(n);
  BlockBatch<T> blocks(std::ssize(scales) * (std::ssize(is_pad) + 1), n);
  std::int64_t b = 0;
  for (const auto& pair : scales) {
    for (const auto& pad : is_pad) {
      std::vector<int> of_row(n);
      for (int row = 0; row < n; ++row) of_row[row] = pad(row) ? 1 : 0;
      blocks.fill(b++, of_row, pair, random);
    }
    blocks.draw(b++, n, scattered, random);
  }
  return blocks;
}

}  // namespace spikelet::test::eigen

// Generated batches. The tests use them too.
#pragma once

#include "systems.hpp"

namespace spikelet::perf::lu {

/// Uniform values; then each diagonal entry becomes twice its row's absolute sum.
template <class T>
void draw_dominant_values(HostCsr<T>& matrix, Random& random) {
  for (int row = 0; row < matrix.rows; ++row) {
    RealOf<T> sum = 0;
    int diagonal = 0;
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      matrix.values[entry] = random.uniform<T>();
      sum += detail::magnitude(matrix.values[entry]);
      if (matrix.indices[entry] == row) diagonal = entry;
    }
    matrix.values[diagonal] = 2 * sum;
  }
}

/// A pattern with the diagonal, and about this share of all places. Its values are zero.
template <class T>
HostCsr<T> partly_full(int size, double share, Random& random) {
  HostCsr<T> matrix{.columns = size};
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      if (column == row || random.unit() * (size - 1) < (share * size) - 1) matrix.add(column, T{});
    }
    matrix.end_row();
  }
  return matrix;
}

template <class T>
HostCsr<T> nine_point_grid(int height, int width, Random& random) {
  HostCsr<T> matrix{.columns = std::int64_t{height} * width};
  for (int i = 0; i < height; ++i) {
    for (int j = 0; j < width; ++j) {
      for (int row = std::max(0, i - 1); row < std::min(height, i + 2); ++row) {
        for (int column = std::max(0, j - 1); column < std::min(width, j + 2); ++column) {
          matrix.add((row * width) + column, T{});
        }
      }
      matrix.end_row();
    }
  }
  draw_dominant_values(matrix, random);
  return matrix;
}

template <class T>
Systems<T> equal_grids(int edge, int count) {
  Random random(1);
  HostCsr<T> matrix = nine_point_grid<T>(edge, edge, random);
  Systems<T> systems;
  systems.values.reserve(matrix.values.size() * count);
  for (int system = 0; system < count; ++system) {
    draw_dominant_values(matrix, random);
    systems.add(matrix);
  }
  systems.draw_right_hand_sides(random);
  return systems;
}

/// Grids of different shapes, from square to 4 : 1, whose row counts are uniform in a range.
template <class T>
Systems<T> different_grids(int count, int least_rows, int most_rows) {
  Random random(2);
  Systems<T> systems;
  std::vector<std::pair<int, int>> shapes;
  while (systems.count() < count) {
    const double rows = least_rows + (random.unit() * (most_rows - least_rows));
    const int height = static_cast<int>(std::sqrt(rows / (1 + (3 * random.unit()))));
    const std::pair shape(height, static_cast<int>(rows / height));
    if (height * shape.second < least_rows || std::ranges::count(shapes, shape) > 0) continue;
    shapes.push_back(shape);
    systems.add(nine_point_grid<T>(height, shape.second, random));
  }
  systems.draw_right_hand_sides(random);
  return systems;
}

}  // namespace spikelet::perf::lu

// A batch of the public data. The tests use it too.
#pragma once

#include "systems.hpp"

#include <harness/files.hpp>

#include <filesystem>

namespace spikelet::perf::lu {

/// `count` systems that go round the folder's own; by default, each once.
inline Systems<double> read_batch(const std::filesystem::path& folder, std::size_t count = 0) {
  std::vector<std::filesystem::path> cells(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(cells);
  std::vector<HostCsr<double>> matrices;
  std::vector<std::vector<double>> right_hand_sides;
  for (const auto& cell : cells) {
    matrices.push_back(MatrixFile(cell / "A.mtx").csr<double>());
    right_hand_sides.push_back(MatrixFile(cell / "b.mtx").dense<double>());
  }
  if (count == 0) count = cells.size();
  Systems<double> systems;
  systems.values.reserve(matrices.at(0).values.size() * count);
  for (std::size_t i = 0; i < count; ++i) {
    systems.add(matrices[i % cells.size()]);
    const std::vector<double>& b = right_hand_sides[i % cells.size()];
    systems.b.insert(systems.b.end(), b.begin(), b.end());
  }
  return systems;
}

}  // namespace spikelet::perf::lu

// What a plan keeps for the tile kernels: its survey, the cuts, and its grid scratch.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/plan/survey.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tiles/spans.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace spikelet::detail::spmv_kernels {

template <class Tuning, class Offset>
struct StoreCut {
  MergePath<Offset> path;
  Cut* cuts;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    cuts[tile] = path.template cut<Tuning>(tile);
  }
};

template <class Tuning, class Exec>
class TilePlan {
 public:
  TilePlan() = default;

  template <class Offset, class Index>
  TilePlan(const Exec& exec, const MergePath<Offset>& path, const Index* columns)
      : longest_row_(find_longest_row(exec, path)),
        scattered_(is_scattered(exec, columns, path.entries)) {
    const GridScratchSize size = size_own_grid_scratch<Tuning>(path, longest_row_);
    if (size.counters > 0) {
      owner_ = exec;
      counters_ = Buffer<unsigned, Exec>(Kokkos::view_alloc(exec, "spikelet::spmv::counters"),
                                         size.counters);
      slots_ = allocate<char>(exec, "spikelet::spmv::slots", size.bytes);
    }

    const std::int64_t tiles = path.template tiles<Tuning>();
    if (tiles <= tiles_without_table) return;
    cuts_ = allocate<Cut>(exec, "spikelet::spmv::cuts", tiles + 1);
    launch_range("spikelet::spmv::find_cuts", exec, tiles + 1,
                 StoreCut<Tuning, Offset>{path, cuts_.data()});
  }

  std::int64_t longest_row() const { return longest_row_; }

  /// Kernels of one instance run in turn, so only the one that made the grid scratch may use it.
  template <class Offset>
  Tiling<Offset> tiling(const Exec& exec, const MergePath<Offset>& path) const {
    Tiling<Offset> result{path, cuts_.data(), longest_row_, scattered_};
    if (owner_ == exec) {
      result.grid_scratch = {counters_.data(), slots_.data()};
      result.grid_scratch_size = {static_cast<int>(counters_.size()), slots_.size()};
    }
    return result;
  }

  std::size_t bytes() const {
    return (cuts_.size() * sizeof(Cut)) + (counters_.size() * sizeof(unsigned)) + slots_.size();
  }

 private:
  /// A search among so few is short, and a table would be large beside the matrix.
  static constexpr int tiles_without_table = 2;

  std::int64_t longest_row_ = 0;
  bool scattered_ = false;

  Buffer<Cut, Exec> cuts_;

  std::optional<Exec> owner_;
  Buffer<unsigned, Exec> counters_;
  Buffer<char, Exec> slots_;
};

}  // namespace spikelet::detail::spmv_kernels

// The batch kernel of a CPU: each SIMD lane inverts its own matrix.
#pragma once

#include <spikelet/detail/dense/inverse/inversion.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::inverse {

template <class V, class Exec>
struct InvertPacks {
  using T = ElementOf<V>;
  static constexpr int slots = pack_size<V>;
  static constexpr int line_items = HostTuning::line_bytes / sizeof(T);

  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;
  int size;
  bool check_condition;
  /// An interleaved batch has each entry on another page, so a team copies a long run of each
  /// entry into a tile, which holds one pack of matrices after another.
  bool staged;
  int run;  ///< matrices for one team

  /// Odd, which spreads a run over the cache's sets; but the largest pack may fill the tile.
  static int pack_pitch(int size) { return ((size * size) | (size < max_size ? 1 : 0)) * slots; }

  static BatchLaunch size_launch(std::int64_t count, int size, bool staged) {
    if (!staged) return {slots, divide_up(count, slots), 0};
    const std::size_t pack_bytes = pack_pitch(size) * sizeof(T);
    const auto fit = static_cast<int>(fast_scratch_bytes<Exec> / pack_bytes) * slots;
    const int run = std::min(fit / line_items, HostTuning::run_lines) * line_items;
    return {run, divide_up(count, run), run / slots * pack_bytes};
  }

  template <class Team>
  void operator()(const Team& team) const {
    const std::int64_t first = team.index() * run;
    const auto count = static_cast<int>(std::min<std::int64_t>(run, status.extent[0] - first));
    T* tile = team.scratch().template take<T>();
    if (staged) transfer(from, first, count, tile);
    for (int start = 0; start < count; start += slots) {
      Inversion<V, max_size, MatrixRef<const T>, MatrixRef<T>> pack;
      pack.size = size;
      pack.check_condition = check_condition;
      for (int slot = 0; slot < slots; ++slot) {
        const int k = std::min(start + slot, count - 1);  // surplus slots repeat the last
        const MatrixRef<T> own{tile + (staged ? place_in_tile(k) : 0), slots, slots * size};
        pack.from[slot] = staged ? MatrixRef<const T>{own.data, own.row_stride, own.column_stride}
                                 : matrix_of(from, first + k);
        pack.to[slot] = staged ? own : matrix_of(to, first + k);
      }
      const auto statuses = pack.run(Lanes<Exec, 1>(), [](auto all) { return all; });
      for (int slot = 0; slot < slots && start + slot < count; ++slot) {
        status(first + start + slot) = statuses[slot];
      }
    }
    if (staged) transfer(to, first, count, tile);
  }

 private:
  int place_in_tile(int k) const { return (k / slots * pack_pitch(size)) + (k % slots); }

  /// Copies matrices to the tile if `Item` is const, and back if it is not.
  template <class Item>
  void transfer(const Strided<Item, 3>& batch, std::int64_t first, int count, T* tile) const {
    const auto run_of = [&](int entry) { return &batch(first, entry % size, entry / size); };
    const std::int64_t stride = batch.stride[0];
    const int packed = stride == 1 ? count / slots * slots : 0;
    for (int entry = 0; entry < size * size; ++entry) {
      if (entry + HostTuning::runs_ahead < size * size) {
        const T* ahead = run_of(entry + HostTuning::runs_ahead);
        for (int k = 0; k < count; k += line_items) prefetch(ahead + (k * stride));
      }
      Item* const items = run_of(entry);
      const auto move = [&]<class Unit>(int k, std::type_identity<Unit>) {
        T* const held = tile + place_in_tile(k) + (entry * slots);
        if constexpr (std::is_const_v<Item>) {
          store_pack(held, load_pack<Unit>(items + (k * stride)));
        } else {
          store_pack(items + (k * stride), load_pack<Unit>(held));
        }
      };
      for (int k = 0; k < packed; k += slots) move(k, std::type_identity<V>{});
      for (int k = packed; k < count; ++k) move(k, std::type_identity<T>{});
    }
  }
};

template <class V, class Exec, class T>
void invert_packs(const Exec& exec, const Strided<const T, 3>& matrices,
                  const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                  bool check_condition) {
  using Kernel = InvertPacks<V, Exec>;
  const auto size = static_cast<int>(matrices.extent[1]);
  const bool staged = size > 1 && (is_interleaved(matrices) || is_interleaved(inverses));
  const BatchLaunch launch = Kernel::size_launch(matrices.extent[0], size, staged);
  launch_teams<HostTuning::Packed>(
      "spikelet::inverse::gauss_jordan", exec, launch.teams, launch.scratch_bytes,
      Kernel{matrices, inverses, status, size, check_condition, staged, launch.matrices_per_team});
}

}  // namespace spikelet::detail::inverse

// The batch kernel of a CPU: each SIMD lane inverts its own matrix.
#pragma once

#include <spikelet/dense/inverse_matrix.hpp>
#include <spikelet/dense/inverse_tuning.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::inverse {

template <class T, class Exec>
struct InvertPacks {
  using V = PackOf<Exec, T>;
  static constexpr int members = pack_size<V>;

  Strided<const T, 3> from;
  Strided<T, 3> to;
  Strided<Status, 1> status;

  /// An interleaved batch has each entry on another page, so a team copies a long run of each.
  bool staged() const { return is_interleaved(from) || is_interleaved(to); }

  std::int64_t entries() const {
    return std::max<std::int64_t>(from.extent[1] * from.extent[1], 1);
  }

  /// A run is an odd number of cache lines, which spreads a matrix over the cache's sets.
  int matrices_per_team() const {
    if (!staged()) return members;
    const std::int64_t fit = max_scratch_bytes<Exec> / (entries() * HostTuning::line_bytes);
    const auto lines = static_cast<int>(std::min<std::int64_t>(fit, HostTuning::run_lines));
    return ((lines - 1) | 1) * (HostTuning::line_bytes / sizeof(T));
  }

  template <class Team>
  void operator()(const Team& team) const {
    const int run = matrices_per_team();
    const std::int64_t first = team.index() * run;
    const std::int64_t count = std::min<std::int64_t>(run, status.extent[0] - first);
    const std::int64_t n = from.extent[1];
    const auto part_of = [&]<class Item>(const Strided<Item, 3>& batch) {
      return Strided<Item, 3>{batch.data + (first * batch.stride[0]),
                              {count, n, n},
                              {batch.stride[0], batch.stride[1], batch.stride[2]}};
    };
    const Strided<T, 3> tile{team.scratch().template take<T>(), {count, n, n}, {1, run, run * n}};
    const Strided<const T, 3> const_tile{tile.data, {count, n, n}, {1, run, run * n}};
    if (staged()) copy(part_of(from), tile);
    invert(staged() ? const_tile : part_of(from), staged() ? tile : part_of(to), first);
    if (staged()) copy(const_tile, part_of(to));
  }

 private:
  static void copy(const Strided<const T, 3>& source, const Strided<T, 3>& target) {
    for (int column = 0; column < source.extent[2]; ++column) {
      for (int row = 0; row < source.extent[1]; ++row) {
        for (int k = 0; k < source.extent[0]; ++k) target(k, row, column) = source(k, row, column);
      }
    }
  }

  void invert(const Strided<const T, 3>& matrices, const Strided<T, 3>& inverses,
              std::int64_t first) const {
    const std::int64_t count = matrices.extent[0];
    for (std::int64_t start = 0; start < count; start += members) {
      // Surplus members repeat the last matrix.
      const auto number = [&](int member) { return std::min(start + member, count - 1); };
      MatrixAt<const T> in[members];
      MatrixAt<T> out[members];
      Status statuses[members];
      for (int member = 0; member < members; ++member) {
        in[member] = matrix_of(matrices, number(member));
        out[member] = matrix_of(inverses, number(member));
      }
      invert_matrices<V, max_size>(Lanes<Exec, 1>(), static_cast<int>(matrices.extent[1]), in, out,
                                   statuses);
      for (int member = 0; member < members; ++member)
        status(first + number(member)) = statuses[member];
    }
  }
};

template <class Exec, class T>
void invert_batch_as(HostTuning::Packed shape, const Exec& exec,
                     const Strided<const T, 3>& matrices, const Strided<T, 3>& inverses,
                     const Strided<Status, 1>& status) {
  const InvertPacks<T, Exec> kernel{matrices, inverses, status};
  const int run = kernel.matrices_per_team();
  launch_teams<decltype(shape)>("spikelet::inverse::gauss_jordan", exec,
                                divide_up(matrices.extent[0], run),
                                kernel.staged() ? run * kernel.entries() * sizeof(T) : 0, kernel);
}

}  // namespace spikelet::detail::inverse

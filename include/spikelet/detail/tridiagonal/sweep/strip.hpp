// The right-hand sides that one of a CPU's threads takes down and up together: a strip of packs,
// which stays in the second cache between the two passes.
#pragma once

#include <spikelet/detail/tridiagonal/spike/access.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// How a batch is cut. A strip has a share of the packs of one outer index, or all those of a few.
struct StripGrid {
  std::int64_t inner_packs;
  std::int64_t across;  ///< the strips of one outer index
  int outers;           ///< the outer indices of one strip
  std::int64_t strips;
};

template <class Shape, class T>
StripGrid make_strip_grid(const Problem<T>& problem, int threads) {
  const Batch& batch = problem.batch;
  const std::int64_t inner_packs = divide_up(batch.inner, pack_size<typename Shape::Value>);
  const std::int64_t most =
      std::min<std::int64_t>({std::max<std::int64_t>(Shape::cached_rows / problem.rows(), 1),
                              problem.is_interleaved() ? Shape::most_lines : Shape::least_lines,
                              divide_up(inner_packs * batch.outer, threads)});
  const std::int64_t across = divide_up(inner_packs, most);
  const auto outers = static_cast<int>(
      std::max<std::int64_t>(std::min<std::int64_t>(most, Shape::least_lines) / inner_packs, 1));
  return {inner_packs, across, outers, across * divide_up(batch.outer, outers)};
}

/// Prefetches runs of memory in the order of their addresses, whatever the order of the steps. Only
/// then does the hardware join in.
template <class T>
class Forerunner {
 public:
  Forerunner(const T* start, std::int64_t run, std::int64_t stride)
      : start_(start), run_(stride <= run ? std::int64_t{1} << 48 : run), stride_(stride) {}

  template <int words>
  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    constexpr int in_line = host_cache_line / sizeof(T);
    for (int word = 0; word < words; word += in_line) ask_for(done_ + word);
    done_ += words;
    if (done_ < run_) return;
    ask_for(run_ - 1);
    start_ += stride_;
    done_ = 0;
  }

 private:
  /// Into the second cache, which can wait for more lines at once than the first.
  KOKKOS_FORCEINLINE_FUNCTION void ask_for(std::int64_t word) const {
    __builtin_prefetch(start_ + word, 0, 2);
  }

  const T* start_;
  std::int64_t run_;
  std::int64_t stride_;
  std::int64_t done_ = 0;
};

/// Each entry of b and x has `parts` words. A line is the systems of one pack.
template <class Shape, int parts>
class Strip {
  using V = typename Shape::Value;
  using T = ElementOf<V>;
  static constexpr int slots = pack_size<V>;

 public:
  Strip(const StripGrid& grid, const Problem<T>& problem, std::int64_t index)
      : problem_(problem), rows_(static_cast<int>(problem.rows())) {
    const Batch& batch = problem.batch;
    const std::int64_t share = index % grid.across;
    const std::int64_t each = grid.inner_packs / grid.across;
    const std::int64_t longer = grid.inner_packs % grid.across;
    const std::int64_t begin = (share * each) + std::min(share, longer);
    const std::int64_t end = begin + each + (share < longer ? 1 : 0);
    const std::int64_t first_outer = index / grid.across * grid.outers;
    const std::int64_t end_outer = std::min(first_outer + grid.outers, batch.outer);
    is_direct_ = problem.b.stride[1] == parts && problem.x.stride[1] == parts;
    for (std::int64_t outer = first_outer; outer < end_outer; ++outer) {
      for (std::int64_t pack = begin; pack < end; ++pack, ++lines_) {
        // A short last pack steps back, and solves some of its neighbour's systems again.
        const std::int64_t inner =
            pack > begin ? std::min(pack * slots, batch.inner - slots) : pack * slots;
        const auto live = static_cast<int>(std::min<std::int64_t>(slots, batch.inner - inner));
        positions_[lines_] = {inner, outer, live};
        b_[lines_] = &problem.b(0, inner, outer);
        x_[lines_] = &problem.x(0, inner, outer);
        is_direct_ = is_direct_ && live == slots;
      }
    }
    to_next_ = grid.across > 1 ? (end - begin) * slots * problem.b.stride[1]
                               : grid.outers * problem.b.stride[2];
  }

  int lines() const { return lines_; }
  const PackPosition& position(int line) const { return positions_[line]; }

  /// Calls `pass(direct)`, which reads b and writes x itself if the slots of a row are neighbours
  /// in memory. Otherwise it finds b at `item(row, line)`, and leaves x there.
  template <class Item, class Pass>
  void solve(const Item& item, const Pass& pass) const {
    if (is_direct_) return pass(std::true_type());
    copy(problem_.b, b_, item);
    pass(std::false_type());
    copy(problem_.x, x_, item);
  }

  template <bool direct>
  KOKKOS_FORCEINLINE_FUNCTION void read(int line, int row, const V* item, V* b) const {
    const T* start = b_[line] + (row * problem_.b.stride[0]);
    if constexpr (!direct) {
      for (int part = 0; part < parts; ++part) b[part] = item[part];
    } else if constexpr (parts == 1) {
      b[0] = load_pack<V>(start);
    } else {
      unzip(load_pack<V>(start), load_pack<V>(start + slots), b);
    }
  }

  template <bool direct>
  KOKKOS_FORCEINLINE_FUNCTION void write(int line, int row, V* item, const V* x) const {
    T* start = x_[line] + (row * problem_.x.stride[0]);
    if constexpr (!direct) {
      for (int part = 0; part < parts; ++part) item[part] = x[part];
    } else if constexpr (parts == 1) {
      store_pack(start, x[0]);
    } else {
      V halves[2];
      zip(x[0], x[1], halves);
      store_pack(start, halves[0]);
      store_pack(start + slots, halves[1]);
    }
  }

  /// For the memory that this strip will write, and that the next one will read.
  Forerunner<T> ahead_of_x() const { return ahead_of(problem_.x, x_[0]); }
  Forerunner<T> ahead_of_next_b() const { return ahead_of(problem_.b, b_[0] + to_next_); }

 private:
  template <class Word>
  Forerunner<T> ahead_of(const Strided<Word, 3>& array, const T* start) const {
    const bool by_rows = problem_.is_interleaved();
    const std::int64_t run = by_rows ? std::int64_t{lines_} * slots : rows_;
    return {start, run * parts, array.stride[by_rows ? 0 : 1]};
  }

  /// From b to the items, or from those to x. Contiguous lines are turned over in squares, of which
  /// the last steps back.
  template <class Word, class Item>
  void copy(const Strided<Word, 3>& array, Word* const* starts, const Item& item) const {
    constexpr int block = slots / parts;
    if constexpr (slots > 1) {
      if (array.stride[0] == parts && rows_ >= block) {
        for (int line = 0; line < lines_; ++line) {
          Word* at[slots];
          for (int slot = 0; slot < slots; ++slot)
            at[slot] = starts[line] + (positions_[line].live(slot) * array.stride[1]);
          for (int row = 0; row < rows_; row += block) {
            const int top = std::min(row, rows_ - block);
            copy_square(at, top * parts, [&](int word) -> V& {
              return item(top + (word / parts), line)[word % parts];
            });
          }
        }
        return;
      }
    }
    for (int row = 0; row < rows_; ++row) {
      for (int line = 0; line < lines_; ++line) {
        for (int part = 0; part < parts; ++part) {
          Word* start = starts[line] + (row * array.stride[0]) + part;
          V& own = item(row, line)[part];
          if constexpr (std::is_const_v<Word>) {
            own = make_pack<V>(
                [&](int slot) { return start[positions_[line].live(slot) * array.stride[1]]; });
          } else {
            for (int slot = 0; slot < positions_[line].slots; ++slot)
              start[slot * array.stride[1]] = element(own, slot);
          }
        }
      }
    }
  }

  template <class Word, class Packs>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_square(Word* const* at, int first,
                                                      const Packs& pack) {
    constexpr bool reads = std::is_const_v<Word>;
    V square[slots];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < slots; ++i) square[i] = reads ? load_pack<V>(at[i] + first) : pack(i);
    transpose(square, square);
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < slots; ++i) {
      if constexpr (reads) {
        pack(i) = square[i];
      } else {
        store_pack(at[i] + first, square[i]);
      }
    }
  }

  Problem<T> problem_;
  int rows_;
  int lines_ = 0;
  bool is_direct_;
  std::int64_t to_next_;  ///< from this strip's b to the next one's
  PackPosition positions_[Shape::most_lines];
  const T* b_[Shape::most_lines];
  T* x_[Shape::most_lines];
};

/// Calls `body(first, count)` for blocks of `block` steps and then for single ones, or for the same
/// in reverse. `count` is a constant.
template <int block, bool forwards, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_block(int steps, const Body& body) {
  const int whole = steps / block * block;
  if constexpr (forwards) {
    for (int first = 0; first < whole; first += block)
      body(first, std::integral_constant<int, block>());
    for (int step = whole; step < steps; ++step) body(step, std::integral_constant<int, 1>());
  } else {
    for (int step = steps - 1; step >= whole; --step) body(step, std::integral_constant<int, 1>());
    for (int first = whole - block; first >= 0; first -= block)
      body(first, std::integral_constant<int, block>());
  }
}

}  // namespace spikelet::detail::tridiagonal

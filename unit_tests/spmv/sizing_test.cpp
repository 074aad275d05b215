// Memory against launches, with no kernel run. Neither depends on the count of multiprocessors.
#include <spmv/kernels.hpp>

#include <limits>

namespace spikelet::test::spmv_tests {
namespace {

using Path = steps::MergePath<std::int64_t>;

/// Two blocks stand for one vector whose tiles gather their values.
template <class Tuning>
bool tiles_fit(const Path& path, bool splits_rows, int blocks, std::size_t sum_bytes,
               detail::GridScratchSize grid_scratch) {
  const bool gathers_values = blocks == 2;
  const auto launch = steps::size_tiles<Tuning>(
      path, splits_rows, gathers_values, gathers_values ? 1 : blocks, sum_bytes, grid_scratch);
  const std::int64_t span_length = std::int64_t{launch.span_tiles} * steps::TileSize<Tuning>::step;
  const bool covers = launch.spans * span_length >= path.length() &&
                      (launch.spans - 1) * span_length < path.length();
  const bool teams_meet = splits_rows && span_length < path.length();
  const bool has_room = launch.posts() <= grid_scratch.counters &&
                        2 * launch.posts() * sum_bytes <= grid_scratch.bytes;
  return covers && launch.uses_grid_scratch == teams_meet && (!teams_meet || has_room) &&
         launch.posts() <= std::numeric_limits<int>::max();
}

constexpr std::size_t line = detail::stream_in_alignment;

/// What `StreamIn` takes for an array that starts at the worst place in a line.
std::size_t streamed(std::size_t count, std::size_t bytes) {
  return detail::divide_up((count * bytes) + line - std::min<std::size_t>(bytes, 16), line) * line;
}

template <class Index>
bool even_tiles_fit(const steps::EvenTiles& tiles, std::int64_t longest_row,
                    std::size_t value_bytes, bool all_narrow) {
  const std::size_t entries = tiles.rows * longest_row;
  const std::size_t narrow =
      streamed(entries, 2) + streamed(steps::NarrowCode::pages, sizeof(Index));
  const std::size_t needed = line + streamed(entries, value_bytes) + streamed(tiles.rows + 1, 8) +
                             std::max(narrow, all_narrow ? 0 : streamed(entries, sizeof(Index)));
  return needed <= tiles.scratch_bytes<Index, std::int64_t>(value_bytes, all_narrow);
}

/// The sets cover the blocks, and the threads of a team have a place for each sum.
template <class Tuning>
bool vectors_fit(const Path& path, int blocks, bool flag) {
  const auto covers = [&](const steps::VectorLaunch& launch) {
    return launch.sets * launch.set_blocks >= blocks &&
           (launch.sets - 1) * launch.set_blocks < blocks &&
           std::int64_t{launch.spans.spans} * launch.spans.span_tiles >= launch.spans.tiles;
  };
  const int threads = flag ? Tuning::Vectors::threads : Tuning::ManyVectors::threads;
  const auto in_short = steps::size_short_rows<Tuning>(path, flag, blocks, threads);
  const auto in_long =
      steps::size_long_rows<Tuning>(path, blocks, flag, 8, detail::borrowed_grid_scratch);
  const int pieces = detail::divide_up(Tuning::tile_entries, in_short.piece);
  return covers(in_short) && covers(in_long) && in_short.whole_row >= in_short.piece &&
         (threads == 1 || pieces * in_short.set_blocks <= threads) &&
         in_long.set_blocks <= Tuning::LongVectors::threads;
}

template <class Tuning>
bool block_tiles_fit(const Path& path, int size, std::size_t value_bytes) {
  constexpr std::size_t largest_partial_sums = 64 * Tuning::Blocks::threads;
  const auto tiles = steps::size_block_tiles<Tuning, std::int64_t>(path, size, value_bytes);
  const std::size_t items = std::size_t{1} * tiles.blocks * size * size;
  const std::size_t needed =
      line + streamed(items, value_bytes) + streamed(tiles.blocks, 8) + streamed(tiles.rows + 1, 8);
  return tiles.rows > 0 && items <= std::numeric_limits<int>::max() &&
         tiles.scratch_bytes + largest_partial_sums <= detail::device_scratch_bytes &&
         (Tuning::Blocks::threads == 1 ? line : needed) <= tiles.scratch_bytes;
}

TEMPLATE_TEST_CASE("spmv: every launch fits its memory", "[spmv][sizing]", steps::DeviceTuning<32>,
                   steps::DeviceTuning<64>, steps::HostTuning) {
  using Tuning = TestType;
  Random random(1);
  for (int draw = 0; draw < 1000000; ++draw) {
    const Path path{nullptr, random.log_uniform(1, std::int64_t{1} << 33),
                    random.log_uniform(1, std::int64_t{1} << 36) - 1};
    const std::int64_t mean = detail::divide_up(path.entries, path.rows);
    const std::int64_t longest = std::min(path.entries, mean * random.log_uniform(1, 64));
    const bool splits_rows = longest > Tuning::whole_row;
    // No more vectors than would fit in memory.
    const auto blocks = static_cast<int>(
        std::min(random.log_uniform(1, 5000), 1 + ((std::int64_t{1} << 34) / path.length())));
    const auto sum_bytes = random.one_of<std::size_t>({1, 4, 8, 16, 24, 32, 64, 4096, 100000});
    const auto own = steps::size_own_grid_scratch<Tuning>(path, longest);
    const auto even = steps::choose_even_tiles<Tuning>(path, longest);

    const bool never_borrows = own.counters > 0 || !Tuning::owns_grid_scratch ||
                               !steps::size_tiles<Tuning>(path, splits_rows, true, 1, sum_bytes,
                                                          detail::borrowed_grid_scratch)
                                    .uses_grid_scratch;
    const std::size_t own_bytes = own.bytes + (own.counters * sizeof(unsigned));
    const std::size_t float_matrix_bytes = (4 * path.rows) + (8 * path.entries);
    if (!(tiles_fit<Tuning>(path, true, blocks, sum_bytes, detail::borrowed_grid_scratch) &&
          tiles_fit<Tuning>(path, splits_rows, blocks, sum_bytes, own) && never_borrows &&
          vectors_fit<Tuning>(path, blocks, random.coin()) &&
          block_tiles_fit<Tuning>(path, random.log_uniform(1, 32768), sum_bytes) &&
          50 * own_bytes <= float_matrix_bytes &&
          (even.rows == 0 || (even_tiles_fit<int>(even, longest, sum_bytes, random.coin()) &&
                              even_tiles_fit<std::int64_t>(even, longest, sum_bytes, false))))) {
      CAPTURE(path.rows, path.entries, longest, blocks, sum_bytes);
      FAIL("a launch does not fit");
    }
  }
  SUCCEED();
}

using WidestEntries = steps::PlainEntries<ComplexDouble, std::int64_t>;
using WidestForm = steps::ScaledForm<ComplexDouble, ComplexDouble, ComplexDouble>;
static_assert(steps::TileKernel<steps::DeviceTuning<32>, true, true, int, WidestEntries,
                                WidestForm>::scratch_bytes <= detail::device_scratch_bytes);
static_assert(steps::ShortRowsKernel<steps::DeviceTuning<32>, steps::DeviceTuning<32>::ManyVectors,
                                     steps::DeviceTuning<32>::block_bytes / 16, int, WidestEntries,
                                     WidestForm>::scratch_bytes <= detail::device_scratch_bytes);

}  // namespace
}  // namespace spikelet::test::spmv_tests

// Memory against launches, with no kernel run. Neither depends on the count of multiprocessors.
#include <spmv/kernels.hpp>

#include <limits>

namespace spikelet::test::spmv_tests {
namespace {

using Path = steps::MergePath<std::int64_t>;

template <class Tuning>
bool tiles_fit(const Path& path, bool splits_rows, int blocks, std::size_t sum_bytes,
               detail::GridScratchSize grid_scratch) {
  const auto launch = steps::size_tiles<Tuning>(path, splits_rows, blocks, sum_bytes, grid_scratch);
  const std::int64_t span_length = std::int64_t{launch.span_tiles} * steps::TileSize<Tuning>::step;
  const bool covers = launch.spans * span_length >= path.length() &&
                      (launch.spans - 1) * span_length < path.length();
  const bool teams_meet = splits_rows && span_length < path.length();
  const bool has_room = launch.teams() <= grid_scratch.counters &&
                        2 * launch.teams() * sum_bytes <= grid_scratch.bytes;
  return covers && launch.uses_grid_scratch == teams_meet && (!teams_meet || has_room) &&
         launch.teams() <= std::numeric_limits<int>::max();
}

/// Takes the pieces as `StreamIn` does, each array starting at the worst place in a line.
template <class Index>
bool even_tiles_fit(const steps::EvenTiles& tiles, std::int64_t longest_row,
                    std::size_t value_bytes, bool all_narrow) {
  constexpr std::size_t line = detail::stream_in_alignment;
  const auto piece = [](std::size_t count, std::size_t bytes) {
    return detail::divide_up((count * bytes) + line - std::min<std::size_t>(bytes, 16), line) *
           line;
  };
  const std::size_t entries = tiles.rows * longest_row;
  const std::size_t narrow = piece(entries, 2) + piece(steps::NarrowCode::pages, sizeof(Index));
  const std::size_t needed = line + piece(entries, value_bytes) + piece(tiles.rows + 1, 8) +
                             std::max(narrow, all_narrow ? 0 : piece(entries, sizeof(Index)));
  return needed <= tiles.scratch_bytes<Index, std::int64_t>(value_bytes, all_narrow);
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
    const auto own = steps::size_own_grid_scratch<Tuning>(path, splits_rows);
    const auto even = steps::choose_even_tiles<Tuning>(path, longest);

    const bool never_borrows = own.counters > 0 || Tuning::planned_teams == 0 ||
                               !steps::size_tiles<Tuning>(path, splits_rows, blocks, sum_bytes,
                                                          detail::borrowed_grid_scratch)
                                    .uses_grid_scratch;
    const std::size_t own_bytes = own.bytes + (own.counters * sizeof(unsigned));
    const std::size_t float_matrix_bytes = (4 * path.rows) + (8 * path.entries);
    if (!(tiles_fit<Tuning>(path, true, blocks, sum_bytes, detail::borrowed_grid_scratch) &&
          tiles_fit<Tuning>(path, splits_rows, blocks, sum_bytes, own) && never_borrows &&
          50 * own_bytes <= float_matrix_bytes &&
          (even.rows == 0 || (even_tiles_fit<int>(even, longest, sum_bytes, random.coin()) &&
                              even_tiles_fit<std::int64_t>(even, longest, sum_bytes, false))))) {
      CAPTURE(path.rows, path.entries, longest, blocks, sum_bytes);
      FAIL("a launch does not fit");
    }
  }
  SUCCEED();
}

template <bool Staged, int BlockSize>
constexpr std::size_t largest_scratch = steps::TileKernel<
    steps::DeviceTuning<32>, Staged, BlockSize, int, steps::PlainEntries<ComplexDouble, int>,
    steps::ScaledForm<ComplexDouble, ComplexDouble, ComplexDouble>>::scratch_bytes;
static_assert(largest_scratch<true, 1> <= detail::device_scratch_bytes);
static_assert(largest_scratch<false, steps::vectors_in_block> <= detail::device_scratch_bytes);

}  // namespace
}  // namespace spikelet::test::spmv_tests

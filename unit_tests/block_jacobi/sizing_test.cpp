// Memory against launches, with no kernel run. Neither depends on the count of multiprocessors.
#include "cases.hpp"

#include <limits>

namespace spikelet::test::block_jacobi {

namespace steps = detail::jacobi;
constexpr std::int64_t most_teams = std::numeric_limits<int>::max();

inline bool covers(const detail::inverse::BatchLaunch& launch, std::int64_t count) {
  return launch.matrices_per_team > 0 && launch.teams * launch.matrices_per_team >= count &&
         (launch.teams - 1) * launch.matrices_per_team < count && launch.teams <= most_teams;
}

template <class T, int Wave>
bool device_batch_fits(std::int64_t count, int size) {
  using namespace detail::inverse;
  bool fits = false;
  with_shape<T, DeviceTuning<Wave>>(size, [&]<class Chosen>(Chosen) {
    BatchLaunch launch{};
    if constexpr (Chosen::in_patches) {
      using Memory = PatchMemory<T, Chosen>;
      launch = size_patches<T, Chosen>(count);
      fits = size > Chosen::size - Chosen::row_lanes &&
             Memory::tile_columns * Memory::column_pitch <= Memory::matrix_pitch;
    } else {
      launch = size_tiles<T, Chosen>(count);
      const std::size_t last_entry = ((Chosen::matrices - 1) * tile_pitch<Chosen>(true)) +
                                     ((Chosen::size - 1) * Chosen::row_pitch) + Chosen::size;
      fits = last_entry * sizeof(T) <= launch.scratch_bytes &&
             (Chosen::width > 1 || size == Chosen::size);
    }
    fits = fits && covers(launch, count) && size <= Chosen::size && Chosen::threads % Wave == 0 &&
           launch.scratch_bytes <= detail::device_scratch_bytes;
  });
  return fits;
}

template <class T>
bool host_batch_fits(std::int64_t count, int size) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Kernel = detail::inverse::InvertPacks<detail::PackOf<Host, T>, Host>;
  const auto launch = Kernel::size_launch(count, size, true);
  const int packs = detail::divide_up(launch.matrices_per_team, Kernel::slots);
  const std::size_t last_entry =
      ((packs - 1) * Kernel::pack_pitch(size)) + (size * size * Kernel::slots);
  return covers(launch, count) && last_entry * sizeof(T) <= launch.scratch_bytes &&
         launch.scratch_bytes <= detail::max_scratch_bytes<Host>;
}

TEMPLATE_TEST_CASE("every batch of inverses fits its launch", "[sizing]", float, double,
                   ComplexFloat, ComplexDouble) {
  Random random(16);
  std::int64_t misfits = 0;
  for (int draw = 0; draw < 500000; ++draw) {
    const auto size = static_cast<int>(random.between(1, 64));
    const std::int64_t count = random.log_uniform(1, most_teams) - 1;
    const bool fits = device_batch_fits<TestType, 32>(count, size) &&
                      device_batch_fits<TestType, 64>(count, size) &&
                      host_batch_fits<TestType>(count, size);
    if (!fits) ++misfits;
  }
  CHECK(misfits == 0);
}

/// A block fits its room, which leaves the next block aligned: among any blocks, or equal ones.
template <class T, class Tuning>
bool storage_fits(int size, BlockFormat format, std::int64_t rows) {
  const int entry = steps::entry_bytes<T>(format);
  const int mixed = steps::room_in_bytes<T>(Tuning::chunk_bytes)(size, format);
  const auto uniform = steps::lay_out_uniform<T>(size, format, Tuning::chunk_bytes);
  const bool loads_chunks = size * entry >= Tuning::chunk_bytes;
  const std::int64_t last = ((rows - 1) % size) + 1;
  return std::min(mixed, uniform.bytes) >= size * size * entry && mixed % sizeof(T) == 0 &&
         mixed % Tuning::chunk_bytes == 0 && uniform.bytes % entry == 0 &&
         (!loads_chunks || uniform.bytes % Tuning::chunk_bytes == 0) &&
         ((rows - last) / size * uniform.bytes) + (last * last * entry) <=
             steps::uniform_bytes<T>(uniform, rows);
}

/// Each level of the tree lies behind the one above it, and the top has one stretch.
inline bool tree_fits(std::int64_t rows, int max_size) {
  const steps::PassageTree tree(rows, max_size);
  bool fits = tree.top < steps::PassageTree::most_levels && tree.stretch_rows(tree.top) >= rows &&
              steps::mark_words(rows) * steps::mark_bits >= rows;
  for (int level = 0; level <= tree.top; ++level) {
    const std::int64_t end = level == 0 ? tree.words() : tree.starts[level - 1];
    fits = fits && tree.starts[level] + (tree.stretches(level) * max_size) <= end;
  }
  return fits;
}

/// Each block has threads for all its rows, in one group, whose scratch memory holds its inputs.
template <class T, class Tuning>
bool launches_fit(const steps::SizeClasses& classes, std::int64_t vectors) {
  constexpr int per_pass = steps::vectors_per_pass;
  const auto apply = steps::size_apply<T, Tuning, per_pass>(classes, vectors);
  constexpr int groups = Tuning::apply_threads / Tuning::apply_width;
  bool fits = apply.passes * per_pass >= vectors && apply.groups / groups < most_teams &&
              apply.groups * Tuning::apply_width >= apply.map.threads * apply.passes &&
              apply.group_bytes * groups <= detail::device_scratch_bytes;
  std::int64_t thread = 0;
  for (int c = 0; c < steps::SizeClasses::count; ++c) {
    const std::int64_t blocks = classes.starts[c + 1] - classes.starts[c];
    if (blocks == 0) continue;
    const int size = steps::SizeClasses::most_rows(c);
    const auto run = apply.map.run_of(thread);
    const int threads = 1 << run.log_threads;
    fits = fits && run.first_place + ((thread - run.first_thread) / threads) == classes.starts[c] &&
           thread % threads == 0 && threads <= Tuning::apply_width &&
           threads * Tuning::apply_rows >= size &&
           sizeof(T) * size * per_pass * (Tuning::apply_width / threads) <= apply.group_bytes;
    thread += blocks * threads;
    detail::inverse::with_shape<T, typename Tuning::Inverse>(size, [&]<class Chosen>(Chosen) {
      fits = fits && size <= Chosen::size;
      if constexpr (Chosen::in_patches) {
        fits = fits && Chosen::threads >= size &&
               sizeof(detail::inverse::PatchMemory<T, Chosen>) <= detail::device_scratch_bytes;
      } else {
        const auto generate = steps::size_generate<T, Chosen>(blocks);
        fits = fits && generate.groups >= blocks &&
               (!Chosen::staged || sizeof(T) * size * Chosen::row_pitch <= generate.group_bytes) &&
               detail::Scratch::bytes<char>(generate.group_bytes) * Chosen::groups <=
                   detail::device_scratch_bytes;
      }
    });
  }
  return fits && thread == apply.map.threads;
}

TEMPLATE_TEST_CASE("every preconditioner fits its storage and its launches", "[sizing]", float,
                   double, ComplexFloat, ComplexDouble) {
  using T = TestType;
  Random random(17);
  std::int64_t misfits = 0;
  for (int draw = 0; draw < 100000; ++draw) {
    steps::SizeClasses classes;
    for (int c = 0; c < steps::SizeClasses::count; ++c) {
      const std::int64_t blocks = random.coin() ? 0 : 1 + (random.bits() >> random.between(38, 63));
      classes.starts[c + 1] = classes.starts[c] + blocks;
    }
    const std::int64_t vectors = random.below(20);

    const auto format = steps::canonical<T>(static_cast<BlockFormat>(random.below(3)));
    const auto size = static_cast<int>(random.between(1, 64));
    const std::int64_t rows = random.log_uniform(1, std::int64_t{1} << 39);
    const auto fits = [&]<class Tuning>(Tuning) {
      return storage_fits<T, Tuning>(size, format, rows) &&
             launches_fit<T, Tuning>(classes, vectors);
    };
    if (!fits(steps::DeviceTuning<32>{}) || !fits(steps::DeviceTuning<64>{}) ||
        !fits(steps::HostTuning{}) || !tree_fits(rows, size)) {
      ++misfits;
    }
  }
  CHECK(misfits == 0);
}

}  // namespace spikelet::test::block_jacobi

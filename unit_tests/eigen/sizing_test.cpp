// The launch plan, against what the kernels carve from it. No kernel runs.
#include <spikelet/detail/eigen/tuning.hpp>
#include <support/support.hpp>

#include <limits>
#include <utility>

namespace spikelet::test::eigen {
namespace {

using detail::Scratch;
using detail::eigen::Plan;
using detail::eigen::Sizes;
using detail::eigen::Span;

/// From the start of a work's memory to the end of its last array.
template <class Work>
std::size_t used_bytes(int n) {
  using V = typename Work::V;
  using Blocks = typename Work::Blocks;
  constexpr std::size_t real = sizeof(RealOf<V>);
  const std::size_t rows = n;
  const std::size_t reduction = 4 * sizeof(V) * Work::padded(n);
  const std::size_t reflectors = sizeof(V) * Blocks::reflectors * (rows + Blocks::reflectors);
  const std::size_t rotations = 2 * real * Blocks::sweeps * (rows + Blocks::sweeps - 1);
  return std::max({reduction, reflectors, rotations}) + (2 * rows * real) +
         (rows * detail::pack_size<V> * sizeof(detail::eigen::RowOrigin));
}

std::int64_t factor_values(const Sizes& sizes) {
  return sizes.generalized
             ? std::max<std::int64_t>(std::int64_t{sizes.largest} * (sizes.largest + 1) / 2, 1)
             : 0;
}

template <class T, class Shape, class Blocks, detail::eigen::MatrixPlace Place>
bool suffices(const Plan& plan, const Sizes& sizes,
              const detail::eigen::BisectionKernel<T, Shape, Blocks, Place>* /*kernel*/) {
  using Kernel = detail::eigen::BisectionKernel<T, Shape, Blocks, Place>;
  const int n = sizes.largest;
  const std::size_t threads = plan.groups * Shape::width;
  const std::size_t matrix_bytes = sizeof(T) * plan.column_stride * n;
  const std::size_t vector_bytes = sizeof(RealOf<T>) * n * n;
  const std::size_t factor_bytes = sizeof(T) * factor_values(sizes);
  std::size_t taken =
      sizeof(Span) + sizeof(typename Kernel::Sums) + used_bytes<typename Kernel::WorkType>(n) +
      std::max(threads * sizeof(T),
               n * (sizeof(detail::eigen::RowState<std::int16_t>) + sizeof(RealOf<T>)));
  const auto placed = [&](std::int64_t in_workspace, std::size_t bytes) {
    if (in_workspace == 0) taken += bytes;
    return in_workspace == 0 || in_workspace * sizeof(T) >= bytes;
  };
  return placed(plan.matrix_size, matrix_bytes) && placed(plan.vector_size, vector_bytes) &&
         placed(plan.factor_size, factor_bytes) && taken <= plan.scratch_bytes &&
         (plan.matrix_size > 0) == (Place == detail::eigen::MatrixPlace::workspace) &&
         plan.column_stride >= n && std::cmp_greater_equal(threads, n) &&
         plan.groups <= Shape::groups && (plan.teams > 0 || sizes.count == 0);
}

template <class T, class V, class Shape, class Blocks>
bool suffices(const Plan& plan, const Sizes& sizes,
              const detail::eigen::ScratchKernel<T, V, Shape, Blocks>* /*kernel*/) {
  using Kernel = detail::eigen::ScratchKernel<T, V, Shape, Blocks>;
  const int n = sizes.largest;
  const typename Kernel::Layout layout(n, sizes.generalized);
  const bool spills = plan.matrix_size > 0;
  const std::size_t matrix_bytes = layout.matrix_bytes;
  const std::size_t work_bytes = layout.work_bytes;
  const std::size_t rows = detail::divide_up(n, Shape::width) * Shape::width;
  const std::size_t taken = Scratch::bytes<char>(spills ? 0 : plan.groups * matrix_bytes) +
                            Scratch::bytes<char>(plan.groups * work_bytes) +
                            Scratch::bytes<Span>(plan.groups);
  const bool covered =
      spills ? Shape::threads == 1 && plan.teams > 0 && plan.matrix_size * sizeof(T) == matrix_bytes
             : plan.teams * plan.groups * detail::pack_size<V> >= sizes.count;
  const bool is_whole =
      Shape::threads == 1 ? plan.groups == 1 : plan.groups * Shape::width % 64 == 0;
  return covered && is_whole && plan.groups <= Shape::groups &&
         matrix_bytes >= ((rows * n) + factor_values(sizes)) * sizeof(V) &&
         work_bytes % Scratch::alignment == 0 &&
         work_bytes >= used_bytes<typename Kernel::WorkType>(n) && taken <= plan.scratch_bytes;
}

template <class T, class Blocks>
bool suffices(const Plan& plan, const Sizes& sizes,
              const detail::eigen::StageKernel<T, Blocks>* /*kernel*/) {
  using namespace detail::eigen;
  const std::size_t n = sizes.largest;
  const std::size_t vector_bytes =
      used_bytes<typename HeldMatrix<T, Blocks>::WorkType>(sizes.largest) + sizeof(Progress<T>) +
      (n * (sizeof(RowState<int>) + sizeof(RealOf<T>))) +
      (n * sizeof(T) * std::max<std::size_t>(n, (2 * tred1_block) + 2));
  return plan.teams <= sizes.count && (plan.teams > 0 || sizes.count == 0) &&
         plan.column_stride >= sizes.largest &&
         plan.matrix_size >= std::int64_t{plan.column_stride} * sizes.largest &&
         plan.vector_size * sizeof(T) >= vector_bytes && plan.factor_size >= factor_values(sizes) &&
         plan.team_size() * sizeof(T) % Scratch::alignment == 0;
}

template <class T, class Row, class Blocks>
bool suffices(const Plan& plan, const Sizes& sizes,
              const detail::eigen::WorkspaceKernel<T, Row, Blocks>* /*kernel*/) {
  using Work = typename detail::eigen::WorkspaceKernel<T, Row, Blocks>::WorkType;
  const int n = sizes.largest;
  const bool spills = plan.vector_size > 0;
  const std::size_t vector_bytes = spills ? plan.vector_size * sizeof(T) : plan.scratch_bytes;
  return plan.teams <= sizes.count && (plan.teams > 0 || sizes.count == 0) &&
         vector_bytes >= used_bytes<Work>(n) &&
         plan.matrix_size >= std::int64_t{Work::padded(n)} * n &&
         plan.factor_size == factor_values(sizes) && (!spills || plan.team_size() % 2 == 0);
}

template <class T, class Classes>
void check_plans(std::size_t scratch_limit, std::int64_t most_teams,
                 std::initializer_list<int> concurrencies) {
  constexpr std::int64_t most_values = (std::int64_t{1} << 38) / sizeof(T);
  Random random(sizeof(T));
  for (int shape = 0; shape < 100'000; ++shape) {
    const auto n = static_cast<int>(shape < 10'000 ? shape : random.log_uniform(1, 1 << 17) - 1);
    const std::int64_t most_matrices = most_values / ((std::int64_t{n} * n) + n + 1);
    const Sizes sizes{.count = random.log_uniform(1, most_matrices + 1) - 1,
                      .extent = n,
                      .largest = n,
                      .generalized = random.coin()};
    for (const int concurrency : concurrencies) {
      const Plan plan = Classes::template choose<T>(sizes, concurrency);
      bool right = false;
      Classes::with_class(plan.size_class, [&]<class Class>(Class) {
        right = suffices(plan, sizes, static_cast<typename Class::template Kernel<T>*>(nullptr));
      });
      const bool is_across_teams = plan.groups > 0 && n > 256;
      const std::int64_t row_values =
          (std::int64_t{sizes.generalized ? 4 : 2} * n) + (is_across_teams ? 32 : 0);
      if (!right || plan.scratch_bytes > scratch_limit || plan.teams > most_teams ||
          plan.workspace_size() > (n <= 32 ? 0 : sizes.count * n * row_values)) {
        FAIL(sizes.count << " of n = " << n << " on " << concurrency << " threads");
      }
    }
  }
  SUCCEED();
}

}  // namespace

TEMPLATE_TEST_CASE("eigen: every plan holds what its kernel uses", "[eigen][sizing]", float, double,
                   ComplexFloat, ComplexDouble) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  check_plans<TestType, detail::eigen::DeviceTuning<Exec, TestType>>(
      detail::device_scratch_bytes, std::numeric_limits<int>::max(),
      {1024, 40 * 1024, 84 * 1536, 108 * 2048, 132 * 2048, 304 * 2048});
  check_plans<TestType, detail::eigen::HostTuning<Host, TestType>>(
      detail::fast_scratch_bytes<Host>, std::numeric_limits<std::int64_t>::max(), {1, 2, 7, 192});
  // The host space of a GPU build has no packs.
  check_plans<TestType, detail::eigen::HostTuning<Host, TestType, TestType>>(
      detail::fast_scratch_bytes<Host>, std::numeric_limits<std::int64_t>::max(), {7});
}

}  // namespace spikelet::test::eigen

// Every shape has a kernel whose tiles and workspace fit, on each kind of back end. No kernel runs.
#include <banded/cases.hpp>

namespace spikelet::test::banded {
namespace {

std::vector<steps::Structure> all_structures(int block_rows) {
  std::vector<steps::Structure> all;
  for (const bool periodic : {false, true}) {
    for (int lower = 0; lower <= max_bandwidth; ++lower) {
      for (int upper = 0; upper <= max_bandwidth; ++upper) {
        all.push_back({block_rows, 1, lower, upper, periodic});
      }
    }
    for (int n = 1; n <= (periodic ? max_periodic_tridiagonal_block : max_tridiagonal_block); ++n) {
      all.push_back({block_rows, n, 1, 1, periodic});
    }
  }
  return all;
}

template <class Table, class Class>
bool plan_fits(const steps::Staircase& stairs, std::int64_t systems, steps::Mode mode) {
  constexpr int slots = detail::pack_size<typename Class::Value>;
  const steps::Plan plan = steps::make_plan<Table, Class>(stairs, systems, mode, 132);
  const steps::Tiling& tiling = plan.tiling;
  const int formulas = tiling.rows / stairs.step * stairs.formula_words_of_step();
  const steps::Tiling sides = steps::choose_side_tiling<Table>();
  const std::int64_t groups =
      std::min(detail::divide_up(systems, slots), plan.teams * Class::groups);
  // The last group's last word, as `Words` places it.
  const std::int64_t place = (groups - 1) % plan.word_stride;
  const std::int64_t last = ((groups - 1 - place) * plan.group_words) + place +
                            ((plan.group_words - 1) * plan.word_stride);
  return Class::holds(stairs) && tiling.rows > 0 && tiling.rows % stairs.step == 0 &&
         tiling.entries < 1 << 14 && formulas + (tiling.rows | 1) <= tiling.pitch &&
         tiling.scratch_bytes<Class>() <= Table::most_scratch_bytes &&
         sides.scratch_bytes<Class>() <= Table::most_scratch_bytes && plan.teams >= 1 &&
         (mode == steps::Mode::one_call || plan.teams * Class::systems >= systems) &&
         (last + 1) * slots <= plan.scalars;
}

template <class Table>
void check_table() {
  for (const auto& [block_rows, systems] :
       {std::pair<int, std::int64_t>{1, 1}, {7, 33}, {1000, 70001}, {1 << 26, 3}, {3, 1 << 30}}) {
    for (const steps::Structure& structure : all_structures(block_rows)) {
      CAPTURE(block_rows, systems, structure.lower, structure.upper, structure.block_size,
              structure.periodic);
      const steps::Staircase stairs = structure.staircase(false);
      const std::int64_t count = systems;
      bool fits = false;
      steps::with_size_class(typename Table::Classes(), stairs, [&](auto size_class) {
        using Class = decltype(size_class);
        fits = plan_fits<Table, Class>(stairs, count, steps::Mode::one_call) &&
               plan_fits<Table, Class>(stairs, count, steps::Mode::factors);
      });
      steps::with_quick_kernel(typename Table::Quick(), structure, count, [&](auto kernel) {
        fits = fits &&
               decltype(kernel)::type::scratch_bytes(structure.block_rows * structure.block_size) <=
                   Table::most_scratch_bytes;
      });
      REQUIRE(fits);
    }
  }
}

TEMPLATE_TEST_CASE("every shape fits its kernel", "", float, double, ComplexFloat, ComplexDouble) {
  check_table<steps::DeviceTuning<TestType, 32>>();
  check_table<steps::DeviceTuning<TestType, 64>>();
  check_table<steps::TuningFor<Kokkos::DefaultHostExecutionSpace, TestType>>();
}

}  // namespace
}  // namespace spikelet::test::banded

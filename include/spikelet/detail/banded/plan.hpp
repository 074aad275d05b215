// The one decision that gives both the workspace and the launches.
#pragma once

#include <spikelet/detail/banded/tuning.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::banded {

/// A driver solves from the matrix, or it keeps factors and solves from those.
enum class Mode : std::uint8_t { one_call, factors };

template <class Class, class... Rest, class Body>
void with_size_class(FirstOf<Class, Rest...>, const Staircase& stairs, const Body& body) {
  if constexpr (sizeof...(Rest) > 0) {
    if (!Class::holds(stairs)) return with_size_class(FirstOf<Rest...>(), stairs, body);
  }
  body(Class());
}

/// Calls `body(std::type_identity<Kernel>())` with the quick kernel for a batch, if there is one.
/// The workspace is made of whole teams, so they take no batch that is smaller than one.
template <class... Kernels, class Body>
void with_quick_kernel(FirstOf<Kernels...>, [[maybe_unused]] const Structure& structure,
                       [[maybe_unused]] std::int64_t systems, [[maybe_unused]] const Body& body) {
  if (structure.periodic || structure.block_rows == 0) return;
  (void)((Kernels::takes(structure) && systems >= Kernels::systems &&
          (body(std::type_identity<Kernels>()), true)) ||
         ...);
}

/// `processors` are a CPU's threads or a GPU's multiprocessors. All teams get as much work.
template <class Table, class Shape>
std::int64_t count_teams(std::int64_t system_groups, int processors) {
  const int most = Table::threads_of_processor / Shape::threads * processors;
  return divide_up(system_groups, divide_up(system_groups, most));
}

struct Plan {
  Tiling tiling;
  std::int64_t teams = 0;
  int word_stride = 1;
  std::int64_t group_words = 0;
  std::int64_t scalars = 0;  ///< of the workspace or the factors
};

/// The largest tile within the table's aim. One step always fits.
template <class Table, class Class>
Tiling choose_tiling(const Staircase& stairs) {
  const std::size_t aim =
      std::min(Table::most_scratch_bytes, Table::tile_bytes_of_thread * Class::Shape::threads);
  const int all_steps = (stairs.rows + stairs.carried) / stairs.step;
  const auto bytes = [&](int steps) {
    return Tiling::of_matrix<Class>(stairs, steps).template scratch_bytes<Class>();
  };
  int steps = 1;
  while (steps < all_steps && bytes(steps + 1) <= aim) ++steps;
  return Tiling::of_matrix<Class>(stairs, steps);
}

/// For a solve with kept factors, whose tiles hold only b or x.
template <class Table>
Tiling choose_side_tiling() {
  return {Table::side_rows, Table::side_rows | 1, 0};
}

template <class Table, class Class>
Plan make_plan(const Staircase& stairs, std::int64_t matrices, Mode mode, int processors) {
  constexpr int slots = pack_size<typename Class::Value>;
  if (matrices == 0 || stairs.rows == 0) return {};
  const std::int64_t groups = divide_up(matrices, slots);
  const std::int64_t system_groups = divide_up(groups, Class::groups);
  const bool keeps = mode == Mode::factors;

  Plan plan{
      choose_tiling<Table, Class>(stairs),
      keeps ? system_groups : count_teams<Table, typename Class::Shape>(system_groups, processors)};
  plan.word_stride = static_cast<int>(std::min<std::int64_t>(Class::word_stride, groups));
  plan.group_words = keeps
                         ? stairs.cap_at() + 1
                         : std::int64_t{stairs.rows / stairs.step} * stairs.formula_words_of_step();
  const std::int64_t running = std::min(groups, plan.teams * Class::groups);
  plan.scalars = divide_up(running, plan.word_stride) * plan.word_stride * plan.group_words * slots;
  return plan;
}

template <class Table, class Kernel>
Plan make_quick_plan(const Structure& structure, std::int64_t systems, int processors) {
  Plan plan;
  plan.teams =
      count_teams<Table, typename Kernel::Shape>(divide_up(systems, Kernel::systems), processors);
  plan.scalars = plan.teams * Kernel::words_of_team(structure.block_rows * structure.block_size);
  return plan;
}

}  // namespace spikelet::detail::banded

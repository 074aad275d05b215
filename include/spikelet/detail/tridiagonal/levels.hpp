// The launches of a solve by levels: up from the rows to the top interface, and down again.
#pragma once

#include <spikelet/detail/tridiagonal/choice.hpp>
#include <spikelet/detail/tridiagonal/spike/quick_kernel.hpp>
#include <spikelet/detail/tridiagonal/spike/tile_kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

inline constexpr int place_words = interface_words + value_words;

template <class T, class Exec, class Tuning>
struct Levels {
  const Exec& exec;
  const Choice& choice;
  T* words;                      ///< `place_words` for each place
  Profile<RealOf<T>>* profiles;  ///< one for each place
  Above<T> top;
  Outcome<T> outcome;

  void run(const Problem<T>& problem) const {
    with_step<Tuning>(choice.row_step, [&]<class Step>(Step) {
      run_level<Step>(make_leaf<typename Step::Leaf>(problem), 0);
    });
    if (outcome.residuals == nullptr) return;
    launch_range("spikelet::tridiagonal::judge", exec, problem.batch.systems(),
                 JudgeKernel<T>{outcome});
  }

 private:
  /// Runs a level and those above it.
  template <class Step>
  void run_level(const typename Step::Leaf& leaf, int index) const {
    using Upper = typename Tuning::Upper;
    const Level& level = choice.levels[index];
    if (index + 1 == choice.depth) {
      launch<Step>(leaf, level.grid, top);
      return;
    }
    const std::int64_t places = level.places();
    T* own = words + (level.first_place * place_words);
    // With more teams across, a system's segments come at long intervals, and sorting would leave
    // each sector part-written for longer.
    const bool by_phases = level.grid.teams_across == 1;
    T* values = own + (places * interface_words);
    const Link<T> link{Table<T>::of_rows(own, places, by_phases),
                       Table<T>::of_rows(values, places, by_phases), profiles + level.first_place};
    if (!top.gives_values()) {
      launch<Step>(leaf, level.grid, {.interfaces = link.interfaces, .profiles = link.profiles});
    }
    run_level<Upper>(make_leaf<typename Upper::Leaf>(link, level.grid.segments), index + 1);
    if (!top.takes_interfaces()) {
      // What was read last may still be in the cache.
      Grid grid = level.grid;
      grid.backwards = !Step::is_one_thread;
      launch<Step>(leaf, grid,
                   {.values = Table<const T>::of_rows(values, places, by_phases),
                    .profiles = link.profiles});
    }
  }

  template <class Step>
  void launch(const typename Step::Leaf& leaf, const Grid& grid, Above<T> above) const {
    using Leaf = typename Step::Leaf;
    const char* label = above.takes_interfaces() ? "spikelet::tridiagonal::reduce"
                                                 : "spikelet::tridiagonal::finish";
    const auto start = [&]<class Shape, class Careful>(Shape, const Careful& careful) {
      using Kernel = KernelFor<Step, Careful>;
      constexpr std::size_t bytes = Kernel::scratch_bytes(Step::threads);
      static_assert(bytes <= max_scratch_bytes<Exec>);
      launch_teams<Shape>(label, exec, grid.teams, bytes, Kernel{careful},
                          divide_up(grid.threads(), Shape::width));
    };
    if constexpr (Step::reduces_apart) {
      if (above.takes_interfaces()) {
        start(typename Step::ReducingShape{},
              TileKernel<Leaf, false, Step::looks_ahead>{leaf, grid, above, outcome});
        return;
      }
    }
    start(typename Step::Shape{},
          TileKernel<Leaf, true, Step::looks_ahead>{leaf, grid, above, outcome});
  }
};

}  // namespace spikelet::detail::tridiagonal

// Which engine runs. Each takes its memory and its launches from one result of its sizing.
#pragma once

#include <spikelet/detail/sparse_lu/batch.hpp>
#include <spikelet/detail/sparse_lu/on_chip/engine.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/engine.hpp>
#include <spikelet/detail/sparse_lu/supernodal/engine.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

namespace spikelet::detail::lu {

/// On chip in the first shape from `First` on that suits, and else in microblocks.
template <class T, class Tuning, std::size_t First = 0, class Exec>
std::unique_ptr<Engine<T, Exec>> one_pattern_engine(const Exec& exec, const Analysis& analysis,
                                                    int systems, int allowed_sides) {
  using Shapes = typename Tuning::OnChipShapes;
  if constexpr (First == std::tuple_size_v<Shapes>) {
    return std::make_unique<OnePatternEngine<T, Exec, Tuning>>(exec, analysis, systems,
                                                               allowed_sides);
  } else {
    using OnChip = OnChipEngine<T, Exec, Tuning, std::tuple_element_t<First, Shapes>>;
    if (!is_dense(analysis) || !OnChip::holds(analysis.pattern->size())) {
      return one_pattern_engine<T, Tuning, First + 1>(exec, analysis, systems, allowed_sides);
    }
    return std::make_unique<OnChip>(exec, analysis, systems,
                                    size_sides<Tuning>(allowed_sides, systems, 0, 0));
  }
}

template <class Tuning>
bool suits_one_pattern(const Analysis& analysis, int systems) {
  const double products = analysis.multiplications();
  const bool is_light =
      products <= std::max(light_multiplications, light_products * analysis.factor_entries());
  return products <= most_interleaved_multiplications &&
         (systems >= Tuning::fewest_systems || (Tuning::takes_few_if_light && is_light));
}

/// Plans and allocates. Fences.
template <class T, class Tuning, class Exec>
std::unique_ptr<Engine<T, Exec>> pick_engine(const Exec& exec, const Batch& batch,
                                             const std::vector<Analysis>& analyses,
                                             const SparseLuOptions& options) {
  const Region region("spikelet::sparse_lu::plan");
  const bool suits = options.engine == LuEngine::automatic && batch.has_one_pattern() &&
                     suits_one_pattern<Tuning>(analyses[0], batch.systems);
  if (options.engine == LuEngine::one_pattern || suits) {
    return one_pattern_engine<T, Tuning>(exec, analyses[0], batch.systems,
                                         options.max_concurrent_sides);
  }
  std::vector<PlannedSystem> systems(batch.systems);
  for (int i = 0; i < batch.systems; ++i) {
    systems[i] = PlannedSystem{batch.place(i), batch.pattern_of(i)};
  }
  return std::make_unique<SupernodalEngine<T, Exec, Tuning>>(exec, analyses, systems,
                                                             options.max_concurrent_sides);
}

}  // namespace spikelet::detail::lu

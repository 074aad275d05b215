// Which engine runs. Each takes its memory and its launches from one result of sizing.hpp.
#pragma once

#include <spikelet/detail/sparse_lu/batch.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/engine.hpp>
#include <spikelet/detail/sparse_lu/supernodal/engine.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

#include <memory>
#include <vector>

namespace spikelet::detail::lu {

/// Plans and allocates. Fences.
template <class T, class Tuning, class Exec>
std::unique_ptr<Engine<T, Exec>> pick_engine(const Exec& exec, const Batch& batch,
                                             const std::vector<Analysis>& analyses,
                                             LuEngine choice) {
  const Region region("spikelet::sparse_lu::plan");
  const bool forced = choice == LuEngine::one_pattern;
  const bool suits = choice == LuEngine::automatic && batch.has_one_pattern() &&
                     batch.systems >= fewest_interleaved_systems &&
                     analyses[0].multiplications() <= most_interleaved_multiplications;
  if (forced || suits) {
    const MicroblockPlan plan = plan_microblocks(analyses[0], Tuning::run);
    auto engine =
        std::make_unique<OnePatternEngine<T, Exec, Tuning>>(analyses[0], plan, batch.systems);
    // A few systems may not pay for the task lists.
    const MemoryUse bytes = engine->memory_use();
    const std::int64_t vector = batch.first_rows.back() * batch.systems * std::int64_t{sizeof(T)};
    if (forced || bytes.total <= (2 * bytes.factors) + (most_vectors * vector) + small_bytes) {
      engine->allocate(exec);
      return engine;
    }
  }
  std::vector<PlannedSystem> systems(batch.systems);
  for (int i = 0; i < batch.systems; ++i) {
    systems[i] = PlannedSystem{batch.place(i), batch.pattern_of(i)};
  }
  return std::make_unique<SupernodalEngine<T, Exec, Tuning>>(exec, analyses, systems);
}

}  // namespace spikelet::detail::lu

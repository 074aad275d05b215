// What a preconditioner owns, and the steps of set-up that fill it.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/block_jacobi/generate.hpp>
#include <spikelet/detail/block_jacobi/layout.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/statuses.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::detail::jacobi {

template <class T, class Exec>
struct State {
  Generation<T> job{};  ///< points into the buffers
  BlockJacobiOptions options;
  bool blocks_given = false;
  std::int64_t entries = 0;
  Buffer<std::int64_t, Exec> block_offsets, order, byte_offsets;
  Buffer<BlockFormat, Exec> formats;
  Buffer<RealOf<T>, Exec> conditions, scales;
  Buffer<Status, Exec> statuses;
  Buffer<char, Exec> data;

  std::size_t bytes() const {
    return ((block_offsets.size() + order.size() + byte_offsets.size()) * sizeof(std::int64_t)) +
           ((conditions.size() + scales.size()) * sizeof(RealOf<T>)) +
           (formats.size() * sizeof(BlockFormat)) + (statuses.size() * sizeof(Status)) +
           data.size();
  }
};

inline std::string label(const char* step) {
  return std::string("spikelet::block_jacobi::") + step;
}

inline void check_options(const BlockJacobiOptions& options) {
  require_range(call, "max_block_size", options.max_block_size, 1, inverse::max_size);
  require_range(call, "block_size", options.block_size, 0, inverse::max_size);
  if (is_nan(options.accuracy) || options.accuracy < 0) {
    throw_invalid(call, "accuracy must be a number that is not negative");
  }
  if (options.format && !options.formats.empty())
    throw_invalid(call, "set format or formats, not both");
  const auto is_unknown = [](BlockFormat format) { return format > BlockFormat::full; };
  if (is_unknown(options.format.value_or(BlockFormat::full)) ||
      std::any_of(options.formats.begin(), options.formats.end(), is_unknown)) {
    throw_invalid(call, "a format is none of bits16, bits32 and full");
  }
}

template <class Exec, class Matrix>
void check_inputs(const Exec& exec, const Matrix& matrix, const BlockJacobiOptions& options) {
  check_options(options);
  require_extent(call, "the matrix", "columns", matrix.columns, matrix.rows);
  validate(exec, matrix.pattern());
}

/// Fences. Throws if a block's status is `least` or worse.
template <class T, class Exec>
void throw_from(Status least, const Exec& exec, const State<T, Exec>& state) {
  if (find_failures(exec, state.statuses).count == 0) return;
  const auto statuses = download(exec, state.statuses.data(), state.job.inverses.count);
  const auto failed = [&](Status status) { return status >= least; };
  const auto first = std::find_if(statuses.begin(), statuses.end(), failed);
  if (first == statuses.end()) return;
  const Failures failures{std::count_if(first, statuses.end(), failed), first - statuses.begin(),
                          *first};
  const auto rows = download(exec, state.block_offsets.data() + failures.first, 2);
  throw NumericalError(
      "spikelet::BlockJacobi: block " + std::to_string(failures.first) + ", rows " +
          std::to_string(rows[0]) + " to " + std::to_string(rows[1] - 1) + ", is " +
          std::string(to_string(failures.status)) + " (" + std::to_string(failures.count) + " of " +
          std::to_string(statuses.size()) + " failed)",
      failures);
}

/// Everything that `generate` needs to measure the blocks.
template <class T, class Exec, class Pattern>
State<T, Exec> describe_blocks(const Exec& exec, const Pattern& matrix, const Partition& offsets,
                               const BlockJacobiOptions& options) {
  const auto count = static_cast<std::int64_t>(offsets.size()) - 1;
  State<T, Exec> state;
  Generation<T>& job = state.job;
  state.options = options;
  state.entries = matrix.entries;
  state.block_offsets = upload(exec, label("block_offsets"), offsets);
  state.order = upload(exec, label("order"), sort_by_class(offsets, job.schedule));
  state.conditions = allocate<RealOf<T>>(exec, label("conditions"), count);
  state.statuses = allocate<Status>(exec, label("status"), count);
  job.inverses.rows = matrix.rows;
  job.inverses.count = count;
  job.inverses.block_offsets = state.block_offsets.data();
  job.schedule.order = state.order.size() == 0 ? nullptr : state.order.data();
  job.conditions = state.conditions.data();
  job.statuses = state.statuses.data();
  job.limit = options.accuracy > 0 ? std::min(options.accuracy, 1.0) : 1.0;
  job.identity_on_failure = options.identity_on_failure;
  job.check_condition = options.check_condition;
  job.has_repeats = has_repeats(exec, matrix, state.block_offsets.data(), count);
  return state;
}

inline bool is_adaptive(const BlockJacobiOptions& options) {
  return options.formats.empty() && !options.format && options.accuracy > 0;
}

/// Adaptive formats cost a pass over the blocks that stores nothing.
template <class Tuning, class Exec, class Matrix, class T>
std::vector<BlockFormat> choose_formats(const Exec& exec, const Matrix& matrix,
                                        const Generation<T>& job,
                                        const BlockJacobiOptions& options) {
  const std::int64_t count = job.inverses.count;
  std::vector<BlockFormat> formats(count, canonical<T>(options.format.value_or(BlockFormat::full)));
  if (!options.formats.empty()) {
    require_extent(call, "formats", "entries", options.formats.size(), count);
    std::transform(options.formats.begin(), options.formats.end(), formats.begin(), canonical<T>);
  } else if (is_adaptive(options)) {
    generate<Tuning>(exec, matrix, job);
    const auto conditions = download(exec, job.conditions, count);
    std::transform(conditions.begin(), conditions.end(), formats.begin(),
                   [&](double condition) { return narrowest_format<T>(condition, job.limit); });
  }
  return formats;
}

template <class T, class Exec>
void allocate_inverses(const Exec& exec, const Partition& offsets,
                       const std::vector<BlockFormat>& formats, int chunk_bytes,
                       State<T, Exec>& state) {
  Inverses<T>& inverses = state.job.inverses;
  const Layout layout = lay_out<T>(offsets, formats, chunk_bytes);
  const bool all_full =
      std::count(formats.begin(), formats.end(), BlockFormat::full) == inverses.count;
  state.formats = upload(exec, label("formats"), formats);
  state.byte_offsets = upload(exec, label("byte_offsets"), layout.byte_offsets);
  state.scales = allocate<RealOf<T>>(exec, label("scales"), all_full ? 0 : inverses.count);
  state.data = allocate<char>(exec, label("inverses"), layout.bytes);
  inverses.uniform = layout.uniform;
  inverses.byte_offsets = state.byte_offsets.data();
  inverses.formats = state.formats.data();
  inverses.scales = state.scales.data();
  inverses.data = state.data.data();
}

template <class Exec, class Pattern>
Partition partition_by(const Exec& exec, const Pattern& matrix, const BlockJacobiOptions& options) {
  return options.block_size > 0 ? uniform_partition(matrix.rows, options.block_size)
                                : detected_partition(exec, matrix, options.max_block_size);
}

template <class Tuning, class Exec, class Matrix>
auto set_up(const Exec& exec, const Matrix& matrix, const Partition& offsets,
            const BlockJacobiOptions& options) {
  auto state =
      describe_blocks<typename Matrix::value_type>(exec, matrix.pattern(), offsets, options);
  allocate_inverses(exec, offsets, choose_formats<Tuning>(exec, matrix, state.job, options),
                    Tuning::chunk_bytes, state);
  generate<Tuning>(exec, matrix, state.job);
  exec.fence(label("set_up"));
  return state;
}

}  // namespace spikelet::detail::jacobi

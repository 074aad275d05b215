// What a preconditioner owns, the checks of its calls, and the choice of its kernels.
#pragma once

#include <spikelet/detail/block_jacobi/apply.hpp>
#include <spikelet/detail/block_jacobi/apply_uniform.hpp>
#include <spikelet/detail/block_jacobi/export.hpp>
#include <spikelet/detail/block_jacobi/generate/in_groups.hpp>
#include <spikelet/detail/block_jacobi/generate/in_patches.hpp>
#include <spikelet/detail/block_jacobi/set_up/choose_formats.hpp>
#include <spikelet/detail/block_jacobi/set_up/layout.hpp>
#include <spikelet/detail/block_jacobi/set_up/partition.hpp>
#include <spikelet/detail/block_jacobi/tuning.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/dense/inverse/driver.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::detail {
namespace jacobi {

/// Copies share their buffers.
template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
 public:
  template <class Index, class Offset>
  Driver(const Exec& exec, const SparseRef<T, Index, Offset>& matrix,
         const std::optional<OffsetsRef>& given, const BlockJacobiOptions& options);

  /// Changes nothing if it throws.
  template <class Index, class Offset>
  void rebuild(const Exec& exec, const SparseRef<T, Index, Offset>& matrix);

  template <class Index, class Offset>
  void update(const Exec& exec, const SparseRef<T, Index, Offset>& matrix);

  void apply(const Exec& exec, const Product<T>& product) const;

  /// Fences. Throws if a block's status is `least` or worse.
  void throw_from(const Exec& exec, Status least) const;

  template <class Index, class Offset>
  BlockDiagonalCsr<T, Index, Offset, typename Exec::memory_space> to_csr(const Exec& exec) const;

  const BlockJacobiOptions& options() const { return options_; }
  std::int64_t rows() const { return generation_.inverses.rows; }
  std::int64_t block_count() const { return generation_.inverses.count; }
  const Buffer<std::int64_t, Exec>& block_offsets() const { return block_offsets_; }
  const Buffer<Status, Exec>& statuses() const { return statuses_; }
  const Buffer<RealOf<T>, Exec>& conditions() const { return conditions_; }
  const Buffer<BlockFormat, Exec>& formats() const { return formats_; }
  std::size_t inverse_bytes() const { return data_.size(); }
  std::size_t bytes() const;

 private:
  using Table = TableOf<Tuning, TuningFor<Exec>>;

  Driver() = default;

  template <class Index, class Offset>
  void set_up(const Exec& exec, const SparseRef<T, Index, Offset>& matrix,
              const std::optional<OffsetsRef>& given, const BlockJacobiOptions& options);

  /// Everything that `generate` needs to measure the blocks.
  void describe_blocks(const Exec& exec, const Partition<Exec>& blocks, std::int64_t rows);

  template <class Index, class Offset>
  FormatSet choose_formats(const Exec& exec, const SparseRef<T, Index, Offset>& matrix);

  void allocate_inverses(const Exec& exec, int uniform_size, FormatSet used);

  /// Picks the kernel for each class of blocks, and with it the scratch memory and the launch.
  template <class Index, class Offset>
  void generate(const Exec& exec, const SparseRef<T, Index, Offset>& matrix);

  Generation<T> generation_{};  ///< points into the buffers
  BlockJacobiOptions options_;
  bool blocks_given_ = false;
  std::int64_t columns_ = 0, entries_ = 0;
  int matrix_block_size_ = 1;
  Buffer<std::int64_t, Exec> block_offsets_, order_, byte_offsets_;
  Buffer<BlockFormat, Exec> formats_;
  Buffer<RealOf<T>, Exec> conditions_, scales_;
  Buffer<Status, Exec> statuses_;
  Buffer<char, Exec> data_;
};

inline std::string label(const char* step) {
  return std::string("spikelet::block_jacobi::") + step;
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, const SparseRef<T, Index, Offset>& matrix,
                                const std::optional<OffsetsRef>& given,
                                const BlockJacobiOptions& options) {
  set_up(exec, matrix, given, options);
  if (!options.identity_on_failure) throw_from(exec, Status::singular);
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
void Driver<T, Exec, Tuning>::rebuild(const Exec& exec, const SparseRef<T, Index, Offset>& matrix) {
  std::optional<OffsetsRef> given;
  if (blocks_given_) given = offsets_ref(block_offsets_);
  Driver next;
  next.set_up(exec, matrix, given, options_);
  *this = std::move(next);
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
void Driver<T, Exec, Tuning>::update(const Exec& exec, const SparseRef<T, Index, Offset>& matrix) {
  constexpr const char* name = "BlockJacobi::update";
  require_extent(name, "the matrix", "rows", matrix.rows(), rows());
  require_extent(name, "the matrix", "columns", matrix.columns(), columns_);
  require_extent(name, "the matrix", "rows in a block", matrix.block_size, matrix_block_size_);
  require_extent(name, "the matrix", "entries", matrix.value_count(), entries_);
  generate(exec, matrix);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::apply(const Exec& exec, const Product<T>& product) const {
  constexpr const char* name = "BlockJacobi::apply";
  require_extent(name, "b", "rows", product.b.extent[0], rows());
  require_extent(name, "x", "rows", product.x.extent[0], rows());
  require_extent(name, "x", "columns", product.x.extent[1], product.b.extent[1]);
  if (product.reads_b) require_same_or_apart(name, {"x", product.x}, {"b", product.b});
  if constexpr (constexpr int most = Table::template uniform_rows<T>; most > 0) {
    if (suits_uniform<most>(generation_.inverses, product)) {
      return apply_uniform<most>(exec, generation_.inverses, product);
    }
  }
  if (product.x.extent[1] == 1) {
    apply_in_passes<Table, 1>(exec, generation_.inverses, generation_.classes, product);
  } else {
    apply_in_passes<Table, vectors_per_pass>(exec, generation_.inverses, generation_.classes,
                                             product);
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_from(const Exec& exec, Status least) const {
  if (tally_failures(exec, as_input<1>(statuses_)).count == 0) return;
  const auto all = download(exec, statuses_.data(), block_count());
  const auto failed = [&](Status status) { return status >= least; };
  const auto first = std::find_if(all.begin(), all.end(), failed);
  if (first == all.end()) return;
  const Failures failures{std::count_if(first, all.end(), failed), first - all.begin(), *first};
  const auto ends = download(exec, block_offsets_.data() + failures.first, 2);
  throw NumericalError(
      "spikelet::BlockJacobi: block " + std::to_string(failures.first) + ", rows " +
          std::to_string(ends[0]) + " to " + std::to_string(ends[1] - 1) + ", is " +
          std::string(to_string(failures.status)) + " (" + std::to_string(failures.count) + " of " +
          std::to_string(all.size()) + " failed)",
      failures);
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
BlockDiagonalCsr<T, Index, Offset, typename Exec::memory_space> Driver<T, Exec, Tuning>::to_csr(
    const Exec& exec) const {
  return export_csr<Index, Offset, Table::chunk_bytes>(exec, generation_.inverses);
}

template <class T, class Exec, class Tuning>
std::size_t Driver<T, Exec, Tuning>::bytes() const {
  return ((block_offsets_.size() + order_.size() + byte_offsets_.size()) * sizeof(std::int64_t)) +
         ((conditions_.size() + scales_.size()) * sizeof(RealOf<T>)) +
         (formats_.size() * sizeof(BlockFormat)) + (statuses_.size() * sizeof(Status)) +
         data_.size();
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
void Driver<T, Exec, Tuning>::set_up(const Exec& exec, const SparseRef<T, Index, Offset>& matrix,
                                     const std::optional<OffsetsRef>& given,
                                     const BlockJacobiOptions& options) {
  if (given && options.block_size != 0) {
    throw_invalid(call, "give block_offsets or block_size, not both");
  }
  check_options(options);
  if (matrix.columns() < matrix.rows()) {
    throw_invalid(call, "the matrix has " + std::to_string(matrix.columns()) +
                            " columns, but needs at least " + std::to_string(matrix.rows()));
  }
  const int size =
      matrix.is_bsr && !given ? size_for_bsr(options, matrix.block_size) : options.block_size;

  options_ = options;
  blocks_given_ = given.has_value();
  columns_ = matrix.columns();
  entries_ = matrix.value_count();
  matrix_block_size_ = matrix.block_size;
  const Partition<Exec> blocks = partition_rows<Table>(exec, matrix.blocks, matrix.rows(), given,
                                                       size, options.max_block_size);
  describe_blocks(exec, blocks, matrix.rows());
  allocate_inverses(exec, blocks.uniform_size, choose_formats(exec, matrix));
  generate(exec, matrix);
  exec.fence(label("set_up"));
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::describe_blocks(const Exec& exec, const Partition<Exec>& blocks,
                                              std::int64_t rows) {
  const Region region("spikelet::block_jacobi::describe_blocks");
  const std::int64_t count = blocks.count();
  block_offsets_ = blocks.offsets;
  if (blocks.uniform_size > 0) {
    generation_.classes = uniform_classes(rows, blocks.uniform_size);
  } else if (count > 0) {
    order_ = sort_by_class(exec, block_offsets_.data(), count, generation_.classes);
  }
  conditions_ = allocate<RealOf<T>>(exec, label("conditions"), count);
  statuses_ = allocate<Status>(exec, label("status"), count);
  generation_.inverses.rows = rows;
  generation_.inverses.count = count;
  generation_.inverses.block_offsets = block_offsets_.data();
  generation_.conditions = conditions_.data();
  generation_.statuses = statuses_.data();
  generation_.limit = options_.accuracy > 0 ? std::min(options_.accuracy, 1.0) : 1.0;
  generation_.identity_on_failure = options_.identity_on_failure;
  generation_.check_condition = options_.check_condition;
  generation_.gathers_by_row = blocks.has_repeats || matrix_block_size_ > 1;
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
FormatSet Driver<T, Exec, Tuning>::choose_formats(const Exec& exec,
                                                  const SparseRef<T, Index, Offset>& matrix) {
  const Region region("spikelet::block_jacobi::choose_formats");
  if (!options_.formats.empty()) {
    require_extent(call, "formats", "entries", options_.formats.size(), block_count());
    std::vector<BlockFormat> given = options_.formats;
    FormatSet used = 0;
    for (BlockFormat& format : given) used |= set_of(format = canonical<T>(format));
    formats_ = upload(exec, label("formats"), given);
    return used;
  }
  formats_ = allocate<BlockFormat>(exec, label("formats"), block_count());
  if (is_adaptive(options_)) {
    generate(exec, matrix);  // with no storage yet, it only measures the blocks
    return narrow_formats(
        exec, block_count(),
        NarrowFormats<RealOf<T>>{conditions_.data(), generation_.limit, formats_.data()});
  }
  const BlockFormat format = canonical<T>(options_.format.value_or(BlockFormat::full));
  launch_range("spikelet::block_jacobi::fill_formats", exec, block_count(),
               FillFormats{format, formats_.data()});
  return set_of(format);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::allocate_inverses(const Exec& exec, int uniform_size,
                                                FormatSet used) {
  Inverses<T>& inverses = generation_.inverses;
  std::int64_t bytes = 0;
  if (uniform_size > 0 && std::has_single_bit(used)) {
    const auto format = static_cast<BlockFormat>(std::countr_zero(used));
    inverses.uniform = lay_out_uniform<T>(uniform_size, format, Table::chunk_bytes);
    bytes = uniform_bytes<T>(inverses.uniform, inverses.rows);
  } else {
    byte_offsets_ = allocate<std::int64_t>(exec, label("byte_offsets"), inverses.count);
    bytes = place_blocks(exec, inverses.count,
                         {inverses.block_offsets, formats_.data(),
                          room_in_bytes<T>(Table::chunk_bytes), byte_offsets_.data()});
  }
  if (used != set_of(BlockFormat::full)) {
    scales_ = allocate<RealOf<T>>(exec, label("scales"), inverses.count);
  }
  data_ = allocate<char>(exec, label("inverses"), bytes);
  inverses.byte_offsets = byte_offsets_.data();
  inverses.formats = formats_.data();
  inverses.scales = scales_.data();
  inverses.data = data_.data();
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
void Driver<T, Exec, Tuning>::generate(const Exec& exec,
                                       const SparseRef<T, Index, Offset>& matrix) {
  const Region region("spikelet::block_jacobi::generate");
  for (int size_class = 0; size_class < SizeClasses::count; ++size_class) {
    using Shapes = typename Table::Inverse;
    constexpr int chunk = Table::chunk_bytes;
    inverse::with_shape<T, Shapes>(SizeClasses::most_rows(size_class), [&](auto shape) {
      using Shape = decltype(shape);
      if constexpr (Shape::in_patches) {
        generate_in_patches<Shape, chunk>(exec, matrix, generation_, size_class);
        if (SizeClasses::most_rows(size_class + 1) > inverse::most_rows_in_groups) return;
        generate_suspects<Shapes, chunk>(exec, matrix, generation_,
                                         generation_.classes.starts[size_class + 1]);
      } else {
        using V = std::conditional_t<Shape::staged, T, PackOf<Exec, T>>;
        generate_in_groups<V, Shape, chunk>(exec, matrix, generation_, size_class);
      }
    });
  }
}

}  // namespace jacobi

// This driver alone, so that the inverse's, which its own header declares, is not declared twice.
#define SPIKELET_COMPILED_PRECONDITIONER SPIKELET_COMPILED_BLOCK_JACOBI
#define SPIKELET_PRECONDITIONER_INSTANCES(prefix, T, Exec)                                      \
  prefix template class jacobi::Driver<T, Exec>;                                                \
  prefix template jacobi::Driver<T, Exec>::Driver(                                              \
      const Exec&, const jacobi::SparseRef<T, int, int>&,                                       \
      const std::optional<jacobi::OffsetsRef>&, const BlockJacobiOptions&);                     \
  prefix template void jacobi::Driver<T, Exec>::rebuild(const Exec&,                            \
                                                        const jacobi::SparseRef<T, int, int>&); \
  prefix template void jacobi::Driver<T, Exec>::update(const Exec&,                             \
                                                       const jacobi::SparseRef<T, int, int>&);  \
  prefix template BlockDiagonalCsr<T, int, int, Exec::memory_space>                             \
  jacobi::Driver<T, Exec>::to_csr<int, int>(const Exec&) const;
SPIKELET_EACH_SCALAR_AND_SPACE(PRECONDITIONER)

// What the library compiles.
#define SPIKELET_BLOCK_JACOBI_INSTANCES(prefix, T, Exec) \
  SPIKELET_INVERSE_INSTANCES(prefix, T, Exec)            \
  SPIKELET_PRECONDITIONER_INSTANCES(prefix, T, Exec)

}  // namespace spikelet::detail

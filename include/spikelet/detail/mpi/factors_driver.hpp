// Factors over ranks: the matrix is eliminated and exchanged once, and a solve takes only its
// right-hand sides through the factors and the messages.
#pragma once

#include <spikelet/detail/mpi/slab_factors.hpp>
#include <spikelet/detail/mpi/slab_matrix.hpp>
#include <spikelet/detail/mpi/slabs.hpp>
#include <spikelet/detail/mpi/top_factors.hpp>
#include <spikelet/detail/tridiagonal/call/status_book.hpp>
#include <spikelet/detail/tridiagonal/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace spikelet::detail::tridiagonal {

/// The constructor, `factor` and `solve` are collective. Of `arguments`, the first takes the ranks
/// of the diagonals and the extents of `x`.
template <class T, class Exec>
class MpiFactorsDriver {
 public:
  static constexpr std::string_view name = "MpiTridiagonalFactors";

  MpiFactorsDriver(const Exec& exec, MPI_Comm communicator, const Arguments<T>& arguments,
                   const TridiagonalOptions& options, bool takes_device_memory)
      : slabs_(communicator, takes_device_memory), options_(options) {
    slabs_.ranks().together([&] { set_up(exec, arguments); });
    slabs_.join(exec, name, {bands_.rows, axes_.systems}, options);
    slabs_.ranks().require_same(name, "whether all diagonals have rank 1", bands_.is_one ? 1 : 0);
  }

  void factor(const Exec& exec, const Arguments<T>& arguments) {
    Arguments<T> diagonals{};
    slabs_.ranks().together([&] { diagonals = matrix_.checked(name, arguments, options_); });
    matrix_.keep(exec, diagonals, slabs_);
    eliminate(exec, op_);
  }

  void solve(const Exec& exec, Arguments<T> arguments) {
    const Op op = is_complex<T> || arguments.op == Op::plain ? arguments.op : Op::transposed;
    Problem<T> slab;
    const auto check = [&] {
      Broadcast(name, axes_, options_.shared_axis).field("x", arguments.x);
      matrix_.lend(arguments, op);
      slab = make_task(name, arguments, axes_, options_, false, slabs_.position()).problem;
      slab.conjugated = op == Op::conjugate_transposed;
      slab.chunked = false;
    };
    if (!slabs_.ranks().together(check, static_cast<int>(op))) {
      slabs_.ranks().require_same(name, "op", static_cast<int>(op));
    }
    if (op != op_) eliminate(exec, op);
    book_->start(axes_);
    if (axes_.systems == 0 || bands_.rows + slabs_.position().other_rows == 0) return;
    pass<true>(exec, slab);
    slabs_.trade(exec, sides_);
    launch_range("spikelet::mpi::substitute_top", exec, slabs_.count_in_slice(axes_.systems),
                 TopSolveKernel<T>{top(), bands_.is_one, sides_.data(), values_.data(),
                                   slabs_.slice(axes_.systems)});
    slabs_.trade(exec, values_);
    pass<false>(exec, slab);
    slabs_.take_worst(exec, book_->data(), axes_.systems);
  }

  const StatusBook<Exec>& book() const { return *book_; }

  /// On the device and on the host.
  std::size_t bytes() const {
    return matrix_.bytes() + (words_.size() * sizeof(FactorWord)) +
           (nodes_.size() * (sizeof(SlabInterface<T>) + sizeof(TopNode<T>))) +
           (sides_.size() * (sizeof(SlabSides<T>) + sizeof(SlabValues<T>))) + book_->bytes() +
           slabs_.bytes();
  }

 private:
  void set_up(const Exec& exec, const Arguments<T>& arguments) {
    axes_ = Axes(name, arguments.x, options_.axis);
    const std::int64_t rows = axes_.extent[axes_.along];
    require_range(name, "the count of rows", rows, 0, std::int64_t{1} << 29);
    if (measures_residual(options_) || options_.reproducible) {
      throw_invalid(name, "factors need Pivoting::partial, and no check_residual or reproducible");
    }
    slabs_.set_up(name, axes_.systems, options_, sizeof(SlabInterface<T>));
    matrix_ = SlabMatrix<T, Exec>(exec, axes_, arguments);
    const std::int64_t words_each = StoredBand<T, 2>::count_words(rows);
    words_ = allocate<FactorWord>(exec, "spikelet::mpi::factors", words_each * matrix_.count());
    bands_ = SlabBands<T>{words_.data(), words_each, static_cast<int>(rows), matrix_.is_one()};
    const std::int64_t tops = slabs_.shares(matrix_.count());
    interfaces_ = allocate<SlabInterface<T>>(exec, "spikelet::mpi::interfaces", tops);
    nodes_ = allocate<TopNode<T>>(exec, "spikelet::mpi::nodes", tops);
    const std::int64_t shares = slabs_.shares(axes_.systems);
    sides_ = allocate<SlabSides<T>>(exec, "spikelet::mpi::sides", shares);
    values_ = allocate<SlabValues<T>>(exec, "spikelet::mpi::values", shares);
    book_ = std::make_unique<StatusBook<Exec>>(exec, axes_.systems, false);
  }

  TopFactors<T> top() const {
    return {nodes_.data(), slabs_.slice(matrix_.count()), slabs_.row_offsets(),
            slabs_.ranks().count()};
  }

  /// Every rank factors the top of a shared matrix for itself.
  void eliminate(const Exec& exec, Op op) {
    op_ = op;
    Problem<T> problem = matrix_.problem(op);
    problem.has_lower_corner = options_.periodic || slabs_.position().follows_another;
    problem.has_upper_corner = options_.periodic || slabs_.position().precedes_another;
    launch_range("spikelet::mpi::factor", exec, matrix_.count(),
                 SlabFactorKernel<T>{problem, bands_, interfaces_.data(),
                                     bands_.is_one ? slabs_.ranks().count() : 1});
    slabs_.trade(exec, interfaces_);
    launch_range("spikelet::mpi::factor_top", exec,
                 bands_.is_one ? 1 : slabs_.count_in_slice(matrix_.count()),
                 TopFactorKernel<T>{top(), interfaces_.data()});
    slabs_.trade(exec, interfaces_);
  }

  /// The slots of a pack need one matrix.
  template <bool outwards>
  void pass(const Exec& exec, const Problem<T>& slab) const {
    bands_.is_one ? pass_in<PackOf<Exec, T, widest_pack_bytes>, outwards>(exec, slab)
                  : pass_in<T, outwards>(exec, slab);
  }

  template <class V, bool outwards>
  void pass_in(const Exec& exec, const Problem<T>& slab) const {
    constexpr int most_lines = is_device<Exec> ? 1 : 32;
    constexpr int contiguous_lines = is_device<Exec> ? 1 : 2;
    const Grid grid =
        make_grid<RowLeaf<V, 1>>(1, {}, slab.batch, slab.is_interleaved(),
                                 {slab.is_interleaved() ? most_lines : contiguous_lines,
                                  is_device<Exec> ? 0 : exec.concurrency()});
    launch_range(
        "spikelet::mpi::substitute", exec, grid.teams,
        SlabPassKernel<V, most_lines, outwards>{slab, grid, bands_, sides_.data(), values_.data(),
                                                interfaces_.data(), book_->data()});
  }

  Slabs<Exec> slabs_;
  TridiagonalOptions options_;
  Axes axes_;
  Op op_ = Op::plain;  ///< that of the factors
  SlabMatrix<T, Exec> matrix_;
  Buffer<FactorWord, Exec> words_;
  SlabBands<T> bands_{};
  Buffer<SlabInterface<T>, Exec> interfaces_;
  Buffer<TopNode<T>, Exec> nodes_;
  Buffer<SlabSides<T>, Exec> sides_;
  Buffer<SlabValues<T>, Exec> values_;
  std::unique_ptr<StatusBook<Exec>> book_;
};

}  // namespace spikelet::detail::tridiagonal

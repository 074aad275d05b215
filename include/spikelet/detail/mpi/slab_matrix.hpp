// A copy of one rank's diagonals, with the neighbours' entries that the transpose has in its rows.
#pragma once

#include <spikelet/detail/mpi/slabs.hpp>
#include <spikelet/detail/tridiagonal/factored/kept_matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spikelet::detail::tridiagonal {

/// Holds one matrix, or one for each system. A row has an entry for each, and the rows lie in the
/// order: lower, the next slab's first lower, the previous slab's last upper, upper, diag, and two
/// for messages.
template <class T, class Exec>
class SlabMatrix {
 public:
  SlabMatrix() = default;
  SlabMatrix(const Exec& exec, const Axes& axes, const Arguments<T>& arguments)
      : axes_(axes),
        rows_(axes.extent[axes.along]),
        is_one_(have_rank_one(arguments)),
        storage_(allocate<T>(exec, "spikelet::mpi::matrix", ((3 * rows_) + 4) * count())) {}

  bool is_one() const { return is_one_; }
  std::int64_t count() const { return is_one_ ? 1 : axes_.systems; }
  std::size_t bytes() const { return storage_.size() * sizeof(T); }

  /// The diagonals with the axes of `x`.
  Arguments<T> checked(std::string_view call, Arguments<T> given,
                       const TridiagonalOptions& options) const {
    if (is_one_ && !have_rank_one(given)) {
      throw_invalid(call, "the diagonals need rank 1, as the first ones had");
    }
    const Broadcast to_x(call, axes_, options.shared_axis);
    given.lower = to_x.band("lower", given.lower);
    given.diag = to_x.band("diag", given.diag);
    given.upper = to_x.band("upper", given.upper);
    return given;
  }

  /// Collective.
  void keep(const Exec& exec, const Arguments<T>& checked, Slabs<Exec>& slabs) const {
    copy(exec, checked.lower, row(0));
    copy(exec, checked.upper, row(upper_row()));
    copy(exec, checked.diag, row(diag_row()));
    T* message = row(diag_row() + rows_);
    const auto copy_row = [&](const T* from, T* to) {
      launch_range("spikelet::mpi::keep", exec, rows_ > 0 ? count() : 0,
                   PackKernel<T>{{from, {count(), 1, 1, 1}, {1}}, to});
    };
    copy_row(row(0), message);
    slabs.pass_on(exec, message, count(), false);
    copy_row(message + count(), row(rows_));
    copy_row(row(diag_row() - 1), message);
    slabs.pass_on(exec, message, count(), true);
    copy_row(message + count(), row(upper_row() - 1));
  }

  /// Gives the diagonals of op(A), short of their conjugation, to be taken as they are.
  void lend(Arguments<T>& arguments, Op op) const {
    const auto band = [&](std::int64_t first) {
      Operand<const T> operand{{row(first)}, axes_.rank};
      for (int i = 0; i < most_axes; ++i) {
        operand.array.extent[i] = axes_.extent[i];
        operand.array.stride[i] = is_one_ ? 0 : axes_.number_step[i];
      }
      operand.array.stride[axes_.along] = count();
      return operand;
    };
    arguments.lower = band(lower_of(op));
    arguments.diag = band(diag_row());
    arguments.upper = band(upper_of(op));
    arguments.op = Op::plain;
  }

  /// op(A), with the matrices along the inner axis and no right-hand side.
  Problem<T> problem(Op op) const {
    const auto band = [&](std::int64_t first) {
      return Strided<const T, 3>{row(first), {rows_, count(), 1}, {count(), 1, 0}};
    };
    Problem<T> problem{band(lower_of(op)),
                       band(diag_row()),
                       band(upper_of(op)),
                       band(diag_row()),
                       {nullptr, {rows_, count(), 1}, {}}};
    problem.conjugated = op == Op::conjugate_transposed;
    return problem;
  }

 private:
  static bool have_rank_one(const Arguments<T>& given) {
    return given.lower.rank == 1 && given.diag.rank == 1 && given.upper.rank == 1;
  }

  T* row(std::int64_t index) const { return storage_.data() + (index * count()); }
  std::int64_t upper_row() const { return rows_ + 2; }
  std::int64_t diag_row() const { return upper_row() + rows_; }
  std::int64_t lower_of(Op op) const { return op == Op::plain ? 0 : upper_row() - 1; }
  std::int64_t upper_of(Op op) const { return op == Op::plain ? upper_row() : 1; }

  void copy(const Exec& exec, const Operand<const T>& band, T* to) const {
    PackKernel<T> kernel{band.array, to};
    for (int axis = most_axes - 1, next = 0; axis >= 0; --axis) {
      const int place = axis == axes_.along ? most_axes - 1 : next++;
      kernel.from.extent[place] = is_one_ && axis != axes_.along ? 1 : axes_.extent[axis];
      kernel.from.stride[place] = band.array.stride[axis];
    }
    launch_range("spikelet::mpi::keep", exec, rows_ * count(), kernel);
  }

  Axes axes_;
  std::int64_t rows_ = 0;
  bool is_one_ = false;
  Buffer<T, Exec> storage_;
};

}  // namespace spikelet::detail::tridiagonal

// Tridiagonal systems whose rows span MPI ranks. See docs/interop.md.
#pragma once

#include <spikelet/detail/mpi/ranks.hpp>
#include <spikelet/detail/mpi/shares.hpp>
#include <spikelet/tridiagonal.hpp>

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace spikelet {
namespace detail::tridiagonal {

/// Each rank solves the top of every system's tree for itself, from the pairs of all ranks.
template <class T>
struct SharesKernel {
  Pair<T>* pairs;
  Profile<RealOf<T>>* profiles;
  std::int64_t pairs_per_rank;
  const std::int64_t* row_offsets;
  int ranks;
  int own;
  Ends<T>* ends;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    statuses[system] = solve_shares(pairs + system, profiles + system, pairs_per_rank, row_offsets,
                                    ranks, own, ends[system]);
  }
};

struct WorsenKernel {
  Status* statuses;
  const Status* others;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    statuses[system] = worse(statuses[system], others[system]);
  }
};

}  // namespace detail::tridiagonal

/// Each rank holds a run of the rows of every system, in the order of the ranks; a run may be
/// empty. `lower[0]` and `upper[m-1]` of a run couple it to its neighbours. The constructor and
/// `solve` are collective, and fence. What one rank throws, all throw.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class MpiTridiagonalSolver {
  using Driver = detail::tridiagonal::Driver<Exec, T>;
  using Pair = detail::tridiagonal::Pair<T>;
  using Profile = detail::tridiagonal::Profile<RealOf<T>>;
  using Memory = typename Exec::memory_space;

 public:
  /// For solutions with the shape of this rank's `x`, which is not read. The communicator must
  /// outlive the solver.
  template <InputView<T, Exec, 1, 3> X>
  MpiTridiagonalSolver(const Exec& exec, MPI_Comm communicator, const X& x,
                       TridiagonalOptions options = {})
      : ranks_(communicator), options_(options) {
    ranks_.together([&] { set_up(exec, detail::tridiagonal::shape_of(name, x, options.axis)); });
    ranks_.require_same(name, "the count of systems", shape_.systems);
    ranks_.require_same(name, "the option pivoting", static_cast<int>(options.pivoting));
    ranks_.require_same(name, "the option periodic", options.periodic ? 1 : 0);
    ranks_.require_same(name, "the option check_condition", options.check_condition ? 1 : 0);
    const std::vector<std::int64_t> offsets = ranks_.offsets(shape_.rows);
    whole_rows_ = offsets.back();
    is_first_ = offsets[ranks_.own()] == 0;
    is_last_ = offsets[ranks_.own() + 1] == offsets.back();
    ranks_.together(
        [&] { row_offsets_ = detail::upload(exec, "spikelet::mpi::offsets", offsets); });
  }

  /// Solves `A x = b`, with this rank's rows of each argument. `x` may be `b`.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper,
            TridiagonalRhs<X, Exec> B>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x) {
    namespace steps = detail::tridiagonal;
    steps::Problem<T> slab;
    ranks_.together([&] {
      const TridiagonalShape given = steps::shape_of(name, x, options_.axis);
      detail::require_extent(name, "x", "rows", given.rows, shape_.rows);
      detail::require_extent(name, "x", "systems", given.systems, shape_.systems);
      slab = steps::make_problem(name, lower, diag, upper, b, x, options_, Op::plain);
      slab.has_lower_corner = options_.periodic || !is_first_;
      slab.has_upper_corner = options_.periodic || !is_last_;
      slab.whole_rows = static_cast<RealOf<T>>(whole_rows_);
      driver_->reduce(exec, slab, pairs_.data(), profiles_.data());
    });
    exchange(exec, pairs_, host_pairs_);
    exchange(exec, profiles_, host_profiles_);
    detail::launch_range(
        "spikelet::mpi::solve_top", exec, shape_.systems,
        steps::SharesKernel<T>{pairs_.data(), profiles_.data(), shape_.systems, row_offsets_.data(),
                               ranks_.count(), ranks_.own(), ends_.data(), statuses_.data()});
    driver_->finish(exec, slab, ends_.data(), profiles_.data());
    share_statuses(exec);
  }

  /// One for each system of the last solve, the same on all ranks.
  Kokkos::View<const Status*, Memory> status() const { return statuses_; }

  /// Throws a `NumericalError` unless every system of the last solve is ok, on all ranks.
  void check(const Exec& exec) const { throw_on_failure(exec, status(), name); }

 private:
  static constexpr std::string_view name = "MpiTridiagonalSolver";

  void set_up(const Exec& exec, TridiagonalShape shape) {
    // MPI counts a message's bytes in an int.
    constexpr std::int64_t most_systems = std::numeric_limits<int>::max() / sizeof(Pair);
    detail::require_range(name, "the count of systems", shape.systems, 0, most_systems);
    shape_ = shape;
    driver_ = std::make_unique<Driver>(exec, shape);
    pairs_ = detail::allocate<Pair>(exec, "spikelet::mpi::pairs", shape.systems * ranks_.count());
    profiles_ = detail::allocate<Profile>(exec, "spikelet::mpi::profiles", pairs_.size());
    ends_ =
        detail::allocate<detail::tridiagonal::Ends<T>>(exec, "spikelet::mpi::ends", shape.systems);
    statuses_ = detail::Buffer<Status, Exec>(Kokkos::view_alloc(exec, "spikelet::mpi::statuses"),
                                             shape.systems);
    host_pairs_.resize(pairs_.size());
    host_profiles_.resize(profiles_.size());
    host_statuses_.resize(statuses_.size());
  }

  // Messages go through host memory, so any MPI will do.
  template <class Item>
  void exchange(const Exec& exec, const detail::Buffer<Item, Exec>& items,
                std::vector<Item>& host) {
    const std::size_t bytes = shape_.systems * sizeof(Item);
    detail::copy_bytes_and_wait<Kokkos::HostSpace, Memory>(
        exec, host.data() + (ranks_.own() * shape_.systems), items.data(), bytes);
    ranks_.gather_in_place(host.data(), static_cast<int>(bytes));
    detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(exec, items.data(), host.data(),
                                                           bytes * ranks_.count());
  }

  void share_statuses(const Exec& exec) {
    detail::launch_range(
        "spikelet::mpi::statuses", exec, shape_.systems,
        detail::tridiagonal::WorsenKernel{statuses_.data(), driver_->statuses().data()});
    const std::size_t bytes = shape_.systems * sizeof(Status);
    detail::copy_bytes_and_wait<Kokkos::HostSpace, Memory>(exec, host_statuses_.data(),
                                                           statuses_.data(), bytes);
    ranks_.take_worst(host_statuses_);
    detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(exec, statuses_.data(),
                                                           host_statuses_.data(), bytes);
  }

  detail::Ranks ranks_;
  TridiagonalOptions options_;
  TridiagonalShape shape_;
  std::int64_t whole_rows_ = 0;
  bool is_first_ = true;
  bool is_last_ = true;
  std::unique_ptr<Driver> driver_;
  detail::Buffer<std::int64_t, Exec> row_offsets_;
  detail::Buffer<Pair, Exec> pairs_;
  detail::Buffer<Profile, Exec> profiles_;
  detail::Buffer<detail::tridiagonal::Ends<T>, Exec> ends_;
  detail::Buffer<Status, Exec> statuses_;
  std::vector<Pair> host_pairs_;
  std::vector<Profile> host_profiles_;
  std::vector<Status> host_statuses_;
};

template <ExecutionSpace Exec, ViewIn<Exec, 1, 3> X>
MpiTridiagonalSolver(const Exec&, MPI_Comm, const X&, TridiagonalOptions = {})
    -> MpiTridiagonalSolver<ValueOf<X>, Exec>;

}  // namespace spikelet

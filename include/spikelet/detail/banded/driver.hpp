// Checks a call's arguments, and launches what `make_plan` gives.
#pragma once

#include <spikelet/detail/banded/arguments.hpp>
#include <spikelet/detail/banded/kernels/eliminate.hpp>
#include <spikelet/detail/banded/kernels/substitute.hpp>
#include <spikelet/detail/banded/plan.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spikelet::detail::banded {

/// Owns the statuses, and the workspace or the factors, for problems of one shape in any layout.
template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
 public:
  /// For `Mode::one_call`. Errors start with `call`, which must outlive the driver.
  Driver(const Exec& exec, std::string_view call, const Shape& shape);

  /// For `Mode::factors`; it factors `matrix`.
  Driver(const Exec& exec, std::string_view call, const Shape& shape, const Matrix<T>& matrix);

  void solve(const Exec& exec, const Matrix<T>& matrix, const Sides<T>& sides, Op op) const;

  /// Each system gets the status of its matrix.
  void factor(const Exec& exec, const Matrix<T>& matrix) const;
  void substitute(const Exec& exec, const Sides<T>& sides, Op op) const;

  /// Fences.
  void throw_on_failure(const Exec& exec) const;

  const Buffer<Status, Exec>& statuses() const { return statuses_; }
  std::size_t bytes() const;

 private:
  void set_up(const Exec& exec);
  /// Whether a quick kernel has taken the problem.
  bool try_quick(const Exec& exec, const Problem<T>& problem) const;
  void eliminate(const Exec& exec, const Problem<T>& problem, Status* statuses,
                 bool follows_quick = false) const;

  /// Calls `body(size_class, plan)`.
  template <class Body>
  void with_plan(const Staircase& stairs, const Body& body) const {
    using Table = TableOf<Tuning, TuningFor<Exec, T>>;
    with_size_class(typename Table::Classes(), stairs, [&](auto size_class) {
      using Class = decltype(size_class);
      body(size_class, make_plan<Table, Class>(stairs, matrices_.systems(), mode_, processors_));
    });
  }

  /// Calls `body(std::type_identity<Kernel>(), plan)` if the shape has a quick kernel.
  template <class Body>
  void with_quick_plan(const Body& body) const {
    using Table = TableOf<Tuning, TuningFor<Exec, T>>;
    const Structure& structure = shape_.structure;
    with_quick_kernel(typename Table::Quick(), structure, shape_.systems(), [&](auto kernel) {
      using Kernel = typename decltype(kernel)::type;
      body(kernel, make_quick_plan<Table, Kernel>(structure, shape_.systems(), processors_));
    });
  }

  template <class Class>
  Words<typename Class::Value> words_of(const Plan& plan) const {
    return {reinterpret_cast<typename Class::Value*>(words_.data()), plan.group_words,
            plan.word_stride};
  }

  std::string_view call_;
  Shape shape_;
  Mode mode_;
  bool shares_factors_ = false;
  Batch matrices_;  ///< those that are eliminated; kept factors lie in this order
  int processors_ = 1;
  Buffer<Status, Exec> statuses_;
  Buffer<Status, Exec> matrix_statuses_;
  Buffer<T, Exec> words_;
};

/// Gives each system the status of its matrix.
struct CopyStatuses {
  const Status* from;
  int stride;
  Status* to;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const { to[system] = from[system * stride]; }
};

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, std::string_view call, const Shape& shape)
    : call_(call), shape_(shape), mode_(Mode::one_call), matrices_{shape.systems()} {
  set_up(exec);
}

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, std::string_view call, const Shape& shape,
                                const Matrix<T>& matrix)
    : call_(call),
      shape_(shape),
      mode_(Mode::factors),
      shares_factors_(is_shared(matrix)),
      matrices_(shares_factors_ ? Batch() : batch_of(shape, leading_part(matrix))) {
  check_matrix(call, shape, matrix);
  set_up(exec);
  factor(exec, matrix);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::set_up(const Exec& exec) {
  const Region region("spikelet::banded::allocate");
  processors_ = std::max(exec.concurrency() / (is_device<Exec> ? most_resident_threads : 1), 1);
  std::int64_t scalars = 0;
  for (const bool transposed : {false, mode_ == Mode::one_call}) {
    with_plan(shape_.structure.staircase(transposed),
              [&](auto, const Plan& plan) { scalars = std::max(scalars, plan.scalars); });
  }
  const auto all_ok = [&](const char* label, std::int64_t count) {
    return Buffer<Status, Exec>(Kokkos::view_alloc(exec, std::string(label)), count);
  };
  statuses_ = all_ok("spikelet::banded::statuses", shape_.systems());
  if (mode_ == Mode::one_call) {
    with_quick_plan([&](auto, const Plan& plan) { scalars = std::max(scalars, plan.scalars); });
    words_ = allocate<T>(exec, "spikelet::banded::formulas", scalars);
  } else {
    words_ = allocate<T>(exec, "spikelet::banded::factors", scalars);
    matrix_statuses_ = all_ok("spikelet::banded::matrix_statuses", matrices_.systems());
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve(const Exec& exec, const Matrix<T>& matrix,
                                    const Sides<T>& sides, Op op) const {
  check_sides(call_, shape_, sides);
  check_matrix(call_, shape_, matrix);
  for (const Operand<const T>& part : matrix) {
    require_apart(call_, {"x", sides.x.array}, {part.name, part.array});
  }
  const Batch batch =
      is_shared(matrix) ? batch_of(shape_, sides.x) : batch_of(shape_, leading_part(matrix));
  const Problem<T> problem = make_problem(shape_, batch, matrix, sides, op);
  eliminate(exec, problem, statuses_.data(), try_quick(exec, problem));
}

template <class T, class Exec, class Tuning>
bool Driver<T, Exec, Tuning>::try_quick([[maybe_unused]] const Exec& exec,
                                        [[maybe_unused]] const Problem<T>& problem) const {
  bool is_taken = false;
  with_quick_plan([&](auto kernel, const Plan& plan) {
    using Kernel = typename decltype(kernel)::type;
    is_taken = Kernel::reads(problem);
    if (!is_taken) return;
    const Region region("spikelet::banded::quick");
    launch_teams<typename Kernel::Shape>(
        "spikelet::banded::quick", exec, plan.teams, Kernel::scratch_bytes(problem.stairs.rows),
        Kernel{Kernel::arranged(problem), words_.data(), plan.teams, statuses_.data()});
  });
  return is_taken;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor(const Exec& exec, const Matrix<T>& matrix) const {
  check_matrix(call_, shape_, matrix);
  if (is_shared(matrix) != shares_factors_) {
    throw_invalid(call_, shares_factors_
                             ? "it was made for one matrix, but is given one for each system"
                             : "it was made for a matrix for each system, but is given only one");
  }
  eliminate(exec, make_problem<T>(shape_, matrices_, matrix, {}, Op::plain),
            matrix_statuses_.data());
  launch_range("spikelet::banded::statuses", exec, shape_.systems(),
               CopyStatuses{matrix_statuses_.data(), shares_factors_ ? 0 : 1, statuses_.data()});
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::eliminate(const Exec& exec, const Problem<T>& problem,
                                        Status* statuses, bool follows_quick) const {
  const Region region("spikelet::banded::eliminate");
  with_plan(problem.stairs, [&](auto size_class, const Plan& plan) {
    using Class = decltype(size_class);
    launch_teams<typename Class::Shape>(
        "spikelet::banded::eliminate", exec, plan.teams, plan.tiling.scratch_bytes<Class>(),
        EliminationTask<Class>{problem, plan.tiling, words_of<Class>(plan), mode_ == Mode::factors,
                               follows_quick, plan.teams, statuses});
  });
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::substitute(const Exec& exec, const Sides<T>& sides, Op op) const {
  using Table = TableOf<Tuning, TuningFor<Exec, T>>;
  check_sides(call_, shape_, sides);
  const Region region("spikelet::banded::substitute");
  const Problem<T> problem = make_problem<T>(
      shape_, shares_factors_ ? batch_of(shape_, sides.x) : matrices_, {}, sides, op);
  with_plan(problem.stairs, [&](auto size_class, const Plan& plan) {
    using Class = decltype(size_class);
    if (plan.teams == 0) return;
    const Tiling tiling = choose_side_tiling<Table>();
    launch_teams<typename Class::Shape>(
        "spikelet::banded::substitute", exec, divide_up(shape_.systems(), Class::systems),
        tiling.scratch_bytes<Class>(),
        SubstitutionTask<Class>{problem, tiling, words_of<Class>(plan), shares_factors_,
                                matrix_statuses_.data(), statuses_.data()});
  });
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_on_failure(const Exec& exec) const {
  throw_unless_ok(exec, as_input<1>(statuses_), call_);
}

template <class T, class Exec, class Tuning>
std::size_t Driver<T, Exec, Tuning>::bytes() const {
  return ((statuses_.size() + matrix_statuses_.size()) * sizeof(Status)) +
         (words_.size() * sizeof(T));
}

}  // namespace spikelet::detail::banded

namespace spikelet::detail {

#define SPIKELET_BANDED_INSTANCES(prefix, T, Exec) prefix template class banded::Driver<T, Exec>;
SPIKELET_EACH_SCALAR_AND_SPACE(BANDED)

}  // namespace spikelet::detail

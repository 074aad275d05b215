// What handles stand for. A handle is a number that is never given twice, so a stale one is caught.
#pragma once

#include "arguments.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

namespace spikelet::detail::c {

struct Object {
  const Exec exec;

  explicit Object(const Exec& instance) : exec(instance) {}
  virtual ~Object() = default;
  virtual std::int64_t bytes() const { return 0; }
};

/// The extents of the axes that count systems, with those of 1 last.
using Grid = std::array<std::int64_t, SPIKELET_MAX_RANK>;

/// Of the first `axes` of an array that has been checked.
Grid grid_of(const spikelet_array& x, int axes, std::int64_t rows_axis);

struct Solver : Object {
  static constexpr const char* kind = "a solver";
  mutable Grid grid{};  ///< of a line solver's last call

  using Object::Object;
  virtual Strided<const Status, 1> statuses() const = 0;
  /// Fences.
  virtual void throw_on_failure() const = 0;
};

/// Holds a job's `Driver<T>`, whose `T` is known only at run time.
template <template <class> class Driver>
class SolverWith : public Solver {
 public:
  /// `make(T())` gives the driver. `name` is the argument that has the type.
  template <class Make>
  SolverWith(const Exec& instance, std::string_view name, spikelet_type type, const Make& make)
      : Solver(instance), type_(type) {
    with_scalar(name, type,
                [&](auto zero) { driver_ = std::make_shared<Driver<decltype(zero)>>(make(zero)); });
  }

  /// Calls `body(driver, T())`.
  template <class Body>
  void with_driver(const Body& body) const {
    with_scalar("the solver", type_, [&](auto zero) {
      body(*static_cast<Driver<decltype(zero)>*>(driver_.get()), zero);
    });
  }

  /// Gives `query(driver)`.
  template <class Result, class Query>
  Result ask(const Query& query) const {
    Result result{};
    with_driver([&](const auto& driver, auto) { result = query(driver); });
    return result;
  }

 private:
  spikelet_type type_;
  std::shared_ptr<void> driver_;
};

/// For a driver with `statuses()` and `bytes()`.
template <template <class> class Driver>
struct PlainSolver : SolverWith<Driver> {
  using SolverWith<Driver>::SolverWith;

  Strided<const Status, 1> statuses() const override {
    return this->template ask<Strided<const Status, 1>>(
        [](const auto& driver) { return as_input<1>(driver.statuses()); });
  }

  std::int64_t bytes() const override {
    return this->template ask<std::int64_t>([](const auto& driver) { return driver.bytes(); });
  }
};

void* add_object(std::shared_ptr<Object> object);
std::shared_ptr<Object> find_object(std::string_view name, const void* handle);

/// Gives `*handle` the object that `make()` gives, or null if that throws.
template <class Handle, class Make>
void create(std::string_view name, Handle* handle, const Make& make) {
  *not_null(name, handle) = nullptr;
  *handle = static_cast<Handle>(add_object(make()));
}

template <class Kind>
std::shared_ptr<Kind> find(std::string_view name, const void* handle) {
  auto object = std::dynamic_pointer_cast<Kind>(find_object(name, handle));
  if (!object) refuse(std::string(name) + " is not the handle of " + Kind::kind);
  return object;
}

Exec exec_of(spikelet_queue queue);

/// Frees all objects and memory, as must be done before Kokkos ends.
void free_all();

/// Throws unless `host_status` suits the solver.
void check_status_array(const Solver& solver, const spikelet_array& host_status);

/// Fences.
void copy_statuses(const Solver& solver, const spikelet_array& host_status);

/// A one-call form: runs `solve()`, fences, and reports. `host_status` may be none.
template <class Solve>
void solve_once(const Solver& solver, const spikelet_array& host_status, const Solve& solve) {
  if (is_given(host_status)) check_status_array(solver, host_status);
  const auto report = [&] {
    if (is_given(host_status)) copy_statuses(solver, host_status);
  };
  try {
    solve();
  } catch (const NumericalError&) {
    report();
    throw;
  }
  report();
  solver.throw_on_failure();
}

}  // namespace spikelet::detail::c

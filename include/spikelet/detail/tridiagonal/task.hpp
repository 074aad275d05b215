// A whole call: layers of one problem, and where their statuses go.
#pragma once

#include <spikelet/detail/tridiagonal/problem.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// A third axis that counts systems, and each array's step along it.
struct Layers {
  std::int64_t count = 1;
  std::int64_t lower = 0;
  std::int64_t diag = 0;
  std::int64_t upper = 0;
  std::int64_t shifts = 0;
  std::int64_t lengths = 0;
  std::int64_t b = 0;
  std::int64_t x = 0;
  std::int64_t number = 0;

  bool share_matrix() const {
    return lower == 0 && diag == 0 && upper == 0 && shifts == 0 && lengths == 0;
  }
};

template <class T>
struct Task {
  Problem<T> problem;  ///< the first layer, whose batch numbers its systems with no gaps
  Layers layers{};
  Batch numbering{};  ///< the caller's, in the first layer
  /// 2 for a real matrix and a complex b, whose imaginary parts follow the real ones.
  int parts = 1;
  Status* statuses = nullptr;
  bool accumulates = false;

  bool shares_matrix() const { return problem.shares_matrix() && layers.share_matrix(); }

  KOKKOS_FORCEINLINE_FUNCTION Problem<T> layer(std::int64_t index, int part) const {
    Problem<T> one = problem;
    one.lower.data += index * layers.lower;
    one.diag.data += index * layers.diag;
    one.upper.data += index * layers.upper;
    one.edits.shifts.data += index * layers.shifts;
    one.edits.lengths.data += index * layers.lengths;
    one.b.data += (index * layers.b) + part;
    one.x.data += (index * layers.x) + part;
    return one;
  }

  KOKKOS_FORCEINLINE_FUNCTION Status& status(std::int64_t inner, std::int64_t outer,
                                             std::int64_t index) const {
    return statuses[numbering.number(inner, outer) + (index * layers.number)];
  }

  /// One thread calls it for each system, and for its parts in turn.
  KOKKOS_FORCEINLINE_FUNCTION void report(std::int64_t inner, std::int64_t outer,
                                          std::int64_t index, int part, Status found) const {
    Edits<T> edits = problem.edits;
    edits.lengths.data += index * layers.lengths;
    if (edits.length(inner, outer, problem.rows()) < 0) found = Status::invalid_argument;
    Status& own = status(inner, outer, index);
    if (!accumulates && part == 0) {
      own = found;
    } else if (found != Status::ok) {
      own = worse(own, found);
    }
  }
};

/// Hands on the statuses of one part of one layer; all are ok if there are none.
template <class T>
struct ReportKernel {
  Task<T> task;
  const Status* found;
  std::int64_t layer;
  int part;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const Batch& batch = task.problem.batch;
    const std::int64_t outer = index / batch.inner;
    const std::int64_t inner = index - (outer * batch.inner);
    task.report(inner, outer, layer, part,
                found != nullptr ? found[batch.number(inner, outer)] : Status::ok);
  }
};

}  // namespace spikelet::detail::tridiagonal

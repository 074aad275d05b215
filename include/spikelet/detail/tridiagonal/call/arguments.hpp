// A call's arrays with no View types, their checks, and the task that they make.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace spikelet::detail::tridiagonal {

inline constexpr int most_axes = 4;

/// Axes past `rank` have extent 1. An item may take several `T`.
template <class T>
struct Operand {
  Strided<T, most_axes> array{};
  int rank = 0;  ///< 0: not given
  int words = 1;
};

template <class T>
struct Arguments {
  Operand<const T> lower;
  Operand<const T> diag;
  Operand<const T> upper;
  Operand<const T> b;
  Operand<T> x;
  Op op;
  Operand<const T> shifts{};
  Operand<const char> lengths{};
};

/// Where a slab lies in its whole system.
struct SlabPosition {
  bool follows_another = false;
  bool precedes_another = false;
  std::int64_t other_rows = 0;
};

/// A view whose items are read as one or more `Word`.
template <class Word, class View>
Operand<Word> operand_of(const View& view) {
  constexpr int words =
      sizeof(typename View::value_type) / sizeof(Word);  // NOLINT(bugprone-sizeof-expression)
  const auto items = as_output<most_axes>(view);
  Operand<Word> operand;
  operand.array.data = reinterpret_cast<Word*>(items.data);
  operand.rank = static_cast<int>(View::rank);
  operand.words = words;
  for (int axis = 0; axis < most_axes; ++axis) {
    operand.array.extent[axis] = items.extent[axis];
    operand.array.stride[axis] = items.stride[axis] * words;
  }
  return operand;
}

template <class View>
Operand<const ScalarOf<View>> input_of(const View& view) {
  return operand_of<const ScalarOf<View>>(view);
}

/// In the scalar of the matrix.
template <class Lower, class Diag, class Upper, class B, class X>
auto arguments_of(const Lower& lower, const Diag& diag, const Upper& upper, const B& b, const X& x,
                  Op op, const Operand<const ScalarOf<Diag>>& shifts = {},
                  const Operand<const char>& lengths = {}) {
  using T = ScalarOf<Diag>;
  return Arguments<T>{input_of(lower),  input_of(diag),
                      input_of(upper),  operand_of<const T>(b),
                      operand_of<T>(x), op,
                      shifts,           lengths};
}

/// The extents of `x`, and the caller's numbers for its systems: the last axis runs fastest.
struct Axes {
  int rank = 1;
  int along = 0;
  std::array<std::int64_t, most_axes> extent{0, 1, 1, 1};
  std::array<std::int64_t, most_axes> number_step{};
  std::int64_t systems = 1;

  Axes() = default;
  template <class T>
  Axes(std::string_view call, const Operand<T>& x, int axis) : rank(x.rank), along(axis) {
    require_range(call, "axis", axis, 0, rank - 1);
    for (int i = most_axes - 1; i >= 0; --i) {
      extent[i] = x.array.extent[i];
      if (i == along) continue;
      number_step[i] = systems;
      systems *= extent[i];
    }
  }

  /// Where a system's first row lies in `x`.
  std::array<std::int64_t, most_axes> index_of(std::int64_t system) const {
    std::array<std::int64_t, most_axes> index{};
    for (int i = 0; i < rank; ++i) {
      if (i != along && systems > 0) index[i] = system / number_step[i] % extent[i];
    }
    return index;
  }
};

template <class T>
TridiagonalShape shape_of(std::string_view call, const Operand<T>& x, int axis) {
  const Axes axes(call, x, axis);
  return {axes.extent[axis], axes.systems};
}

/// Gives arguments the axes of `x`, with stride 0 along those that they lack.
class Broadcast {
 public:
  Broadcast(std::string_view call, const Axes& axes, int shared_axis)
      : call_(call), axes_(axes), shared_(shared_axis) {
    if (shared_ < 0) shared_ = axes.rank - (axes.along == axes.rank - 1 ? 2 : 1);
  }

  template <class T>
  Operand<T> field(std::string_view name, const Operand<T>& given) const {
    require_extent(call_, name, "axes", given.rank, axes_.rank);
    return lacking(name, given, -1, -1);
  }

  template <class T>
  Operand<T> band(std::string_view name, const Operand<T>& given) const {
    if (given.rank == 1) {
      require_extent(call_, name, "rows", given.array.extent[0], axes_.extent[axes_.along]);
      Operand<T> all = unstrided(given);
      all.array.stride[axes_.along] = given.array.stride[0];
      return all;
    }
    return given.rank == axes_.rank - 1 ? lacking(name, given, shared(), -1) : field(name, given);
  }

  /// For a diagonal that the caller gave earlier, so that it is `x` that is wrong.
  template <class T>
  void require_x_to_fit(const Operand<T>& kept) const {
    if (kept.rank == 1) return;
    const int lacked = kept.rank == axes_.rank - 1 ? shared() : -1;
    if (lacked < 0) require_extent(call_, "x", "axes", axes_.rank, kept.rank);
    for (int i = 0, own = 0; i < axes_.rank; ++i) {
      if (i != lacked)
        require_extent(call_, "x", units[i], axes_.extent[i], kept.array.extent[own++]);
    }
  }

  template <class T>
  Operand<T> by_system(std::string_view name, const Operand<T>& given) const {
    if (given.rank == 0) return given;
    Operand<T> all = unstrided(given);
    if (given.rank == 1 && given.array.extent[0] == axes_.systems) {
      for (int i = 0; i < most_axes; ++i) {
        all.array.stride[i] = given.array.stride[0] * axes_.number_step[i];
      }
    } else if (given.rank == axes_.rank - 2) {
      all = lacking(name, given, axes_.along, shared());
    } else {
      if (given.rank == 1)
        require_extent(call_, name, "entries", given.array.extent[0], axes_.systems);
      require_extent(call_, name, "axes", given.rank, axes_.rank - 1);
      all = lacking(name, given, axes_.along, -1);
    }
    return all;
  }

 private:
  static constexpr std::string_view units[] = {"entries along axis 0", "entries along axis 1",
                                               "entries along axis 2", "entries along axis 3"};

  int shared() const {
    require_range(call_, "shared_axis", shared_, 0, axes_.rank - 1);
    if (shared_ == axes_.along) throw_invalid(call_, "shared_axis is the axis of the rows");
    return shared_;
  }

  template <class T>
  Operand<T> unstrided(const Operand<T>& given) const {
    Operand<T> all = given;
    all.rank = axes_.rank;
    for (int i = 0; i < most_axes; ++i) {
      all.array.extent[i] = axes_.extent[i];
      all.array.stride[i] = 0;
    }
    return all;
  }

  template <class T>
  Operand<T> lacking(std::string_view name, const Operand<T>& given, int one, int other) const {
    Operand<T> all = unstrided(given);
    for (int i = 0, own = 0; i < axes_.rank; ++i) {
      if (i == one || i == other) continue;
      require_extent(call_, name, units[own], given.array.extent[own], axes_.extent[i]);
      all.array.stride[i] = given.array.stride[own++];
    }
    return all;
  }

  std::string_view call_;
  const Axes& axes_;
  int shared_;
};

/// A row is read before its unknown is written, so x[i] may lie on an entry that only row i reads,
/// unless several right-hand sides read it. Corners that are never read may lie anywhere. All the
/// arguments have the axes of `x`.
template <class T>
void check_overlaps(std::string_view call, const Arguments<T>& all, int along,
                    const Problem<T>& problem) {
  const std::int64_t rows = problem.rows();
  if (rows == 0) return;
  const auto rows_of = [&](std::string_view name, auto operand, std::int64_t first,
                           std::int64_t count) {
    operand.array.data += first * operand.array.stride[along];
    operand.array.extent[along] = operand.rank > 0 ? count : 0;
    Footprint footprint(name, operand.array);
    footprint.item_bytes *= operand.words;
    return footprint;
  };
  const Footprint x = rows_of("x", all.x, 0, rows);
  require_same_or_apart(call, x, rows_of("b", all.b, 0, rows));
  require_apart(call, x, rows_of("shifts", all.shifts, 0, 1));
  require_apart(call, x, rows_of("lengths", all.lengths, 0, 1));
  // All partitions past a system's length read its last row.
  const bool may_overwrite = all.lengths.rank == 0;
  const Footprint diag = rows_of("diag", all.diag, 0, rows);
  may_overwrite ? require_same_or_apart(call, x, diag) : require_apart(call, x, diag);

  // `side` is -1 below the diagonal and 1 above. Row i reads entry i, or i + side if transposed.
  const auto check_band = [&](int side, bool has_corner) {
    const bool is_lower = (side < 0) != problem.transposed;
    const std::string_view name = is_lower ? "lower" : "upper";
    const Operand<const T>& band = is_lower ? all.lower : all.upper;
    if (has_corner && problem.transposed) {
      require_apart(call, x, rows_of(name, band, 0, rows));
      return;
    }
    const std::int64_t count = has_corner ? rows : rows - 1;
    if (count == 0) return;
    const std::int64_t first_row = side < 0 ? rows - count : 0;
    const Footprint read = rows_of(name, band, first_row + (problem.transposed ? side : 0), count);
    if (may_overwrite && read.is_same_view(rows_of("x", all.x, first_row, count))) return;
    require_apart(call, x, read);
  };
  check_band(-1, problem.has_lower_corner);
  check_band(1, problem.has_upper_corner);
}

/// What each axis of `x` that counts systems becomes.
struct Roles {
  int inner;
  int outer;
  int layer;
};

/// Kernels take two such axes. The layers are the third, or with `by_sides` a slow one along which
/// matrices that differ are shared.
template <class T>
Roles assign_roles(const Arguments<T>& all, int along, bool by_sides) {
  const auto& x = all.x.array;
  const auto is_shared = [&](int i) {
    return x.extent[i] == 1 || (all.lower.array.stride[i] == 0 && all.diag.array.stride[i] == 0 &&
                                all.upper.array.stride[i] == 0 && all.shifts.array.stride[i] == 0 &&
                                all.lengths.array.stride[i] == 0);
  };
  // From the fastest to the slowest, and then those of one system.
  std::array<int, 3> order{};
  for (int i = most_axes - 1, count = 0; i >= 0; --i) {
    if (i == along) continue;
    int place = count++;
    const auto key = [&](int axis) { return std::pair(x.extent[axis] == 1, x.stride[axis]); };
    for (; place > 0 && key(i) < key(order[place - 1]); --place) order[place] = order[place - 1];
    order[place] = i;
  }
  const auto [fast, middle, slow] = order;
  if (by_sides && !(is_shared(fast) && is_shared(middle) && is_shared(slow))) {
    if (x.extent[slow] > 1 && is_shared(slow)) return {fast, middle, slow};
    if (x.extent[middle] > 1 && is_shared(middle)) return {fast, slow, middle};
    if (x.stride[fast] > x.stride[along] && is_shared(fast)) return {middle, slow, fast};
  }
  return x.extent[middle] < x.extent[slow] ? Roles{fast, slow, middle} : Roles{fast, middle, slow};
}

template <class T>
bool moves_in_chunks(const Strided<T, 3>& array, std::int64_t layer_step) {
  const auto keeps_alignment = [&](int axis) {
    return array.extent[axis] == 1 || array.stride[axis] % chunk_rows<T> == 0;
  };
  return array.stride[0] == 1 && is_aligned(array.data, 16) && keeps_alignment(1) &&
         keeps_alignment(2) && layer_step % chunk_rows<T> == 0;
}

/// Checks the arguments against `x`, whose axes are given.
template <class T>
Task<T> make_task(std::string_view call, const Arguments<T>& given, const Axes& axes,
                  const TridiagonalOptions& options, bool by_sides, SlabPosition slab = {}) {
  if (options.periodic && given.lengths.rank > 0) {
    throw_invalid(call, "periodic systems cannot have lengths");
  }
  const Broadcast to_x(call, axes, options.shared_axis);
  const Arguments<T> all{to_x.band("lower", given.lower),
                         to_x.band("diag", given.diag),
                         to_x.band("upper", given.upper),
                         axes.rank == 1 ? to_x.band("b", given.b) : to_x.field("b", given.b),
                         given.x,
                         given.op,
                         to_x.by_system("shifts", given.shifts),
                         to_x.by_system("lengths", given.lengths)};
  const Roles roles = assign_roles(all, axes.along, by_sides);
  const auto& extent = axes.extent;
  const auto arranged = [&]<class Item>(const Operand<Item>& operand) {
    const auto& stride = operand.array.stride;
    return Strided<Item, 3>{operand.array.data,
                            {extent[axes.along], extent[roles.inner], extent[roles.outer]},
                            {stride[axes.along], stride[roles.inner], stride[roles.outer]}};
  };
  const auto by_system = [&]<class Item>(const Operand<const Item>& operand) {
    const auto& stride = operand.array.stride;
    return BySystem<Item>{operand.array.data, stride[roles.inner], stride[roles.outer]};
  };
  const auto step = [&](const auto& operand) {
    return extent[roles.layer] == 1 ? 0 : operand.array.stride[roles.layer];
  };
  const std::int64_t inner = extent[roles.inner];
  const std::int64_t outer = extent[roles.outer];
  Task<T> task;
  task.problem = Problem<T>{arranged(all.lower), arranged(all.diag), arranged(all.upper),
                            arranged(all.b), arranged(all.x)};
  task.problem.batch =
      roles.inner > roles.outer ? Batch{inner, outer, 1, inner} : Batch{inner, outer, outer, 1};
  task.layers = Layers{extent[roles.layer], step(all.lower),  step(all.diag),
                       step(all.upper),     step(all.shifts), step(all.lengths),
                       step(all.b),         step(all.x),      axes.number_step[roles.layer]};
  task.numbering =
      Batch{inner, outer, axes.number_step[roles.inner], axes.number_step[roles.outer]};
  task.parts = all.x.words;

  Problem<T>& problem = task.problem;
  Layers& layers = task.layers;
  problem.choose(options, all.op);
  if (problem.transposed) std::swap(layers.lower, layers.upper);
  problem.has_lower_corner = options.periodic || slab.follows_another;
  problem.has_upper_corner = options.periodic || slab.precedes_another;
  problem.whole_rows = static_cast<RealOf<T>>(problem.rows() + slab.other_rows);
  problem.edits = Edits<T>{by_system(all.shifts), by_system(all.lengths),
                           all.lengths.words == sizeof(std::int64_t), options.pinned_row};
  problem.chunked = !problem.transposed && moves_in_chunks(problem.lower, layers.lower) &&
                    moves_in_chunks(problem.diag, layers.diag) &&
                    moves_in_chunks(problem.upper, layers.upper) &&
                    moves_in_chunks(problem.b, layers.b) && moves_in_chunks(problem.x, layers.x);
  check_overlaps(call, all, axes.along, problem);
  return task;
}

}  // namespace spikelet::detail::tridiagonal

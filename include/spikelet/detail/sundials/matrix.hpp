// The content and the operations of the `SUNMatrix`.
#pragma once

#include <spikelet/core/failures.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/sundials/cells.hpp>

#include <sundials/sundials_errors.h>
#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_matrix.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

namespace spikelet::detail::sundials {

/// No exception may pass through SUNDIALS. A failed cell is recoverable: an integrator tries a
/// shorter step. From a solve, they take most other negative codes for success.
template <class Body>
int guarded(std::string& message, const Body& body) noexcept {
  try {
    body();
    return SUN_SUCCESS;
  } catch (const NumericalError& error) {
    message = error.what();
    return SUNLS_LUFACT_FAIL;
  } catch (const std::invalid_argument& error) {
    message = error.what();
    return SUN_ERR_ARG_INCOMPATIBLE;
  } catch (const std::exception& error) {
    message = error.what();
    return SUN_ERR_EXT_FAIL;
  }
}

/// a = scale * a + b, where a null `b` is zero.
struct ScaleAndAdd {
  sunrealtype scale;
  sunrealtype* a;
  const sunrealtype* b;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    a[i] = (scale * a[i]) + (b == nullptr ? 0 : b[i]);
  }
};

struct AddIdentity {
  Strided<sunrealtype, 2> values;
  const int* diagonal;
  std::int64_t rows;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    for (std::int64_t row = 0; row < rows; ++row) values(cell, diagonal[row]) += 1;
  }
};

struct MultiplyCell {
  PatternRef<int, int> pattern;
  Strided<const sunrealtype, 2> values, x;
  Strided<sunrealtype, 2> y;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    for (std::int64_t row = 0; row < pattern.rows; ++row) {
      sunrealtype sum = 0;
      for (int entry = pattern.row_offsets[row]; entry < pattern.row_offsets[row + 1]; ++entry) {
        sum += values(cell, entry) * x(cell, pattern.column_indices[entry]);
      }
      y(cell, row) = sum;
    }
  }
};

template <class Exec>
struct Matrix {
  using Values =
      Kokkos::View<sunrealtype**, typename Exec::array_layout, typename Exec::memory_space>;

  std::shared_ptr<const Cells<Exec>> cells;
  Values values;
  std::string message{};

  /// Holds zeros.
  static SUNMatrix create(const std::shared_ptr<const Cells<Exec>>& cells, SUNContext context) {
    if (context == nullptr) throw_invalid(call, "the context is null");
    auto content = std::make_unique<Matrix>();
    content->cells = cells;
    content->values = Values(Kokkos::view_alloc(cells->exec, "spikelet::sundials::values"),
                             cells->count, cells->pattern.entries);
    SUNMatrix matrix = SUNMatNewEmpty(context);
    if (matrix == nullptr) throw std::bad_alloc();
    matrix->content = content.release();
    matrix->ops->getid = [](SUNMatrix) { return SUNMATRIX_CUSTOM; };
    matrix->ops->clone = clone;
    matrix->ops->destroy = destroy;
    matrix->ops->zero = zero;
    matrix->ops->copy = copy;
    matrix->ops->scaleadd = scale_add;
    matrix->ops->scaleaddi = scale_add_identity;
    matrix->ops->matvec = multiply;
    return matrix;
  }

  static Matrix& of(SUNMatrix matrix) {
    if (matrix == nullptr || matrix->ops->destroy != destroy) {
      throw_invalid(call, "the SUNMatrix is null, or of another kind or execution space");
    }
    return own(matrix);
  }

  /// Throws unless `matrix` is this one or comes from the same one.
  const Values& values_of_clone(SUNMatrix matrix) const {
    if (of(matrix).cells != cells) throw_invalid(call, "the matrices are not clones of one");
    return own(matrix).values;
  }

  static void destroy(SUNMatrix matrix) {
    delete &own(matrix);
    SUNMatFreeEmpty(matrix);
  }

 private:
  static Matrix& own(SUNMatrix matrix) { return *static_cast<Matrix*>(matrix->content); }

  /// Guards `body(content, exec)`.
  template <class Body>
  static SUNErrCode operate(SUNMatrix matrix, const Body& body) {
    return guarded(own(matrix).message, [&] { body(own(matrix), own(matrix).cells->exec); });
  }

  static SUNMatrix clone(SUNMatrix matrix) {
    SUNMatrix made = nullptr;
    operate(matrix, [&](Matrix& a, const Exec&) { made = create(a.cells, matrix->sunctx); });
    return made;
  }

  static SUNErrCode zero(SUNMatrix matrix) {
    return operate(matrix,
                   [](Matrix& a, const Exec& exec) { Kokkos::deep_copy(exec, a.values, 0); });
  }

  static SUNErrCode copy(SUNMatrix from, SUNMatrix to) {
    return operate(from, [&](Matrix& a, const Exec& exec) {
      Kokkos::deep_copy(exec, a.values_of_clone(to), a.values);
    });
  }

  void scale_and_add(sunrealtype scale, const sunrealtype* other) const {
    launch_range("spikelet::sundials::scale_add", cells->exec,
                 static_cast<std::int64_t>(values.size()),
                 ScaleAndAdd{scale, values.data(), other});
  }

  static SUNErrCode scale_add(sunrealtype scale, SUNMatrix matrix, SUNMatrix other) {
    return operate(matrix, [&](Matrix& a, const Exec&) {
      a.scale_and_add(scale, a.values_of_clone(other).data());
    });
  }

  static SUNErrCode scale_add_identity(sunrealtype scale, SUNMatrix matrix) {
    return operate(matrix, [&](Matrix& a, const Exec& exec) {
      a.scale_and_add(scale, nullptr);
      launch_range(
          "spikelet::sundials::add_identity", exec, a.cells->count,
          AddIdentity{as_output<2>(a.values), a.cells->diagonal.data(), a.cells->pattern.rows});
    });
  }

  static SUNErrCode multiply(SUNMatrix matrix, N_Vector x, N_Vector y) {
    return operate(matrix, [&](Matrix& a, const Exec& exec) {
      const MultiplyCell kernel{ref_of(a.cells->pattern), as_input<2>(a.values),
                                as_input<2>(a.cells->of("x", x)),
                                as_output<2>(a.cells->of("y", y))};
      require_apart(call, {"y", kernel.y}, {"x", kernel.x});
      launch_range("spikelet::sundials::multiply", exec, a.cells->count, kernel);
    });
  }
};

}  // namespace spikelet::detail::sundials

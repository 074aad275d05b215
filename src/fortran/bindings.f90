! The functions of spikelet.h. A struct of options is an array of 64-bit words, which starts with
! its size.
module spikelet_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(C)
    enumerator :: no_type, of_float, of_double, of_complex_float, of_complex_double, of_int8, &
        of_int32, of_int64
  end enum

  type, bind(C) :: array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: type = no_type, rank = 0
    integer(c_int64_t) :: extent(5) = 0, stride(5) = 0
  end type

  type, bind(C) :: scalar
    real(c_double) :: real, imaginary
  end type

  type, bind(C) :: systems
    type(array) :: items
    integer(c_int64_t) :: is_list = 0
  end type

  interface
    integer(c_size_t) function c_length(text) bind(C, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int32_t) function c_refuse(function, cause) bind(C, name="spikelet_detail_refuse")
      import
      character(kind=c_char), intent(in) :: function(*), cause(*)
    end function
    type(c_ptr) function c_error_message_from_one() bind(C, name="spikelet_error_message_from_one")
      import
    end function
    integer(c_int32_t) function c_version() bind(C, name="spikelet_version")
      import
    end function
    integer(c_int32_t) function c_uses_device() bind(C, name="spikelet_uses_device")
      import
    end function
    integer(c_int32_t) function c_initialize() bind(C, name="spikelet_initialize")
      import
    end function
    integer(c_int32_t) function c_finalize() bind(C, name="spikelet_finalize")
      import
    end function
    integer(c_int32_t) function c_queue_create(stream, queue) bind(C, name="spikelet_queue_create")
      import
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: queue
    end function
    integer(c_int32_t) function c_wait(queue) bind(C, name="spikelet_wait")
      import
      type(c_ptr), value :: queue
    end function
    integer(c_int32_t) function c_allocate(bytes, memory) bind(C, name="spikelet_allocate")
      import
      integer(c_int64_t), value :: bytes
      type(c_ptr), intent(out) :: memory
    end function
    integer(c_int32_t) function c_free(memory) bind(C, name="spikelet_free")
      import
      type(c_ptr), value :: memory
    end function
    integer(c_int32_t) function c_copy_to_device(queue, to, host_from, bytes) &
        bind(C, name="spikelet_copy_to_device")
      import
      type(c_ptr), value :: queue, to, host_from
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int32_t) function c_copy_to_host(queue, host_to, from, bytes) &
        bind(C, name="spikelet_copy_to_host")
      import
      type(c_ptr), value :: queue, host_to, from
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int32_t) function c_destroy(object) bind(C, name="spikelet_destroy")
      import
      type(c_ptr), value :: object
    end function
    integer(c_int32_t) function c_bytes(object, bytes) bind(C, name="spikelet_bytes")
      import
      type(c_ptr), value :: object
      integer(c_int64_t), intent(out) :: bytes
    end function
    integer(c_int32_t) function c_check(solver) bind(C, name="spikelet_check")
      import
      type(c_ptr), value :: solver
    end function
    integer(c_int32_t) function c_get_status(solver, host_status) &
        bind(C, name="spikelet_get_status")
      import
      type(c_ptr), value :: solver
      type(array), value :: host_status
    end function
    integer(c_int32_t) function c_solve_tridiagonal(queue, lower, diag, upper, b, x, host_status, &
        options, op, per_system) bind(C, name="spikelet_solve_tridiagonal")
      import
      type(c_ptr), value :: queue
      type(array), value :: lower, diag, upper, b, x, host_status
      integer(c_int64_t), intent(in) :: options(*)
      integer(c_int32_t), value :: op
      type(array), intent(in) :: per_system(2)
    end function
    integer(c_int32_t) function c_tridiagonal_create(queue, matrix_type, x, options, solver) &
        bind(C, name="spikelet_tridiagonal_create")
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: matrix_type
      type(array), value :: x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int32_t) function c_tridiagonal_solve(solver, lower, diag, upper, b, x, op, &
        per_system) bind(C, name="spikelet_tridiagonal_solve")
      import
      type(c_ptr), value :: solver
      type(array), value :: lower, diag, upper, b, x
      integer(c_int32_t), value :: op
      type(array), intent(in) :: per_system(2)
    end function
    integer(c_int32_t) function c_tridiagonal_factor(queue, lower, diag, upper, x, options, &
        factors) bind(C, name="spikelet_tridiagonal_factor")
      import
      type(c_ptr), value :: queue
      type(array), value :: lower, diag, upper, x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: factors
    end function
    integer(c_int32_t) function c_tridiagonal_refactor(factors, lower, diag, upper) &
        bind(C, name="spikelet_tridiagonal_refactor")
      import
      type(c_ptr), value :: factors
      type(array), value :: lower, diag, upper
    end function
    integer(c_int32_t) function c_tridiagonal_substitute(factors, b, x, op, per_system) &
        bind(C, name="spikelet_tridiagonal_substitute")
      import
      type(c_ptr), value :: factors
      type(array), value :: b, x
      integer(c_int32_t), value :: op
      type(array), intent(in) :: per_system(2)
    end function
    integer(c_int32_t) function c_tridiagonal_reset_status(solver) &
        bind(C, name="spikelet_tridiagonal_reset_status")
      import
      type(c_ptr), value :: solver
    end function
    integer(c_int32_t) function c_solve_banded(queue, kl, ku, bands, b, x, host_status, options, &
        op) bind(C, name="spikelet_solve_banded")
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: kl, ku, op
      type(array), value :: bands, b, x, host_status
      integer(c_int64_t), intent(in) :: options(*)
    end function
    integer(c_int32_t) function c_banded_create(queue, kl, ku, x, options, solver) &
        bind(C, name="spikelet_banded_create")
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: kl, ku
      type(array), value :: x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int32_t) function c_banded_solve(solver, bands, b, x, op) &
        bind(C, name="spikelet_banded_solve")
      import
      type(c_ptr), value :: solver
      type(array), value :: bands, b, x
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_banded_factor(queue, kl, ku, bands, x, options, factors) &
        bind(C, name="spikelet_banded_factor")
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: kl, ku
      type(array), value :: bands, x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: factors
    end function
    integer(c_int32_t) function c_banded_refactor(factors, bands) &
        bind(C, name="spikelet_banded_refactor")
      import
      type(c_ptr), value :: factors
      type(array), value :: bands
    end function
    integer(c_int32_t) function c_banded_substitute(factors, b, x, op) &
        bind(C, name="spikelet_banded_substitute")
      import
      type(c_ptr), value :: factors
      type(array), value :: b, x
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_solve_block_tridiagonal(queue, lower, diag, upper, b, x, &
        host_status, options, op) bind(C, name="spikelet_solve_block_tridiagonal")
      import
      type(c_ptr), value :: queue
      type(array), value :: lower, diag, upper, b, x, host_status
      integer(c_int64_t), intent(in) :: options(*)
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_block_tridiagonal_create(queue, x, options, solver) &
        bind(C, name="spikelet_block_tridiagonal_create")
      import
      type(c_ptr), value :: queue
      type(array), value :: x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int32_t) function c_block_tridiagonal_solve(solver, lower, diag, upper, b, x, op) &
        bind(C, name="spikelet_block_tridiagonal_solve")
      import
      type(c_ptr), value :: solver
      type(array), value :: lower, diag, upper, b, x
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_block_tridiagonal_factor(queue, lower, diag, upper, x, options, &
        factors) bind(C, name="spikelet_block_tridiagonal_factor")
      import
      type(c_ptr), value :: queue
      type(array), value :: lower, diag, upper, x
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: factors
    end function
    integer(c_int32_t) function c_block_tridiagonal_refactor(factors, lower, diag, upper) &
        bind(C, name="spikelet_block_tridiagonal_refactor")
      import
      type(c_ptr), value :: factors
      type(array), value :: lower, diag, upper
    end function
    integer(c_int32_t) function c_pattern_create(queue, columns, row_offsets, column_indices, &
        options, pattern) bind(C, name="spikelet_pattern_create")
      import
      type(c_ptr), value :: queue
      integer(c_int64_t), value :: columns
      type(array), value :: row_offsets, column_indices
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: pattern
    end function
    integer(c_int32_t) function c_spmv_plan(pattern, options) bind(C, name="spikelet_spmv_plan")
      import
      type(c_ptr), value :: pattern
      integer(c_int64_t), intent(in) :: options(*)
    end function
    integer(c_int32_t) function c_spmv(pattern, alpha, values, x, beta, y, op) &
        bind(C, name="spikelet_spmv")
      import
      type(c_ptr), value :: pattern
      type(scalar), value :: alpha, beta
      type(array), value :: values, x, y
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_generalized_spmv(pattern, values, x, y, z, semiring, mask) &
        bind(C, name="spikelet_generalized_spmv")
      import
      type(c_ptr), value :: pattern
      type(array), value :: values, x, y, z, mask
      integer(c_int32_t), value :: semiring
    end function
    integer(c_int32_t) function c_block_jacobi_create(pattern, values, block_offsets, options, &
        preconditioner) bind(C, name="spikelet_block_jacobi_create")
      import
      type(c_ptr), value :: pattern
      type(array), value :: values, block_offsets
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: preconditioner
    end function
    integer(c_int32_t) function c_block_jacobi_update(preconditioner, values) &
        bind(C, name="spikelet_block_jacobi_update")
      import
      type(c_ptr), value :: preconditioner
      type(array), value :: values
    end function
    integer(c_int32_t) function c_block_jacobi_apply(preconditioner, alpha, b, beta, x, op) &
        bind(C, name="spikelet_block_jacobi_apply")
      import
      type(c_ptr), value :: preconditioner
      type(scalar), value :: alpha, beta
      type(array), value :: b, x
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_batched_inverse(queue, matrices, inverses, status, &
        check_condition) bind(C, name="spikelet_batched_inverse")
      import
      type(c_ptr), value :: queue
      type(array), value :: matrices, inverses, status
      integer(c_int32_t), value :: check_condition
    end function
    integer(c_int32_t) function c_solve_sparse(pattern, values, b, x, host_status, options, op) &
        bind(C, name="spikelet_solve_sparse")
      import
      type(c_ptr), value :: pattern
      type(array), value :: values, b, x, host_status
      integer(c_int64_t), intent(in) :: options(*)
      integer(c_int32_t), value :: op
    end function
    integer(c_int32_t) function c_lu_create(patterns, pattern_count, values, options, lu) &
        bind(C, name="spikelet_lu_create")
      import
      type(c_ptr), intent(in) :: patterns(*)
      integer(c_int64_t), value :: pattern_count
      type(array), value :: values
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: lu
    end function
    integer(c_int32_t) function c_lu_reanalyse(lu, values, representative) &
        bind(C, name="spikelet_lu_reanalyse")
      import
      type(c_ptr), value :: lu
      type(array), value :: values
      integer(c_int64_t), value :: representative
    end function
    integer(c_int32_t) function c_lu_factor(lu, values, subset) bind(C, name="spikelet_lu_factor")
      import
      type(c_ptr), value :: lu
      type(array), value :: values
      type(systems), intent(in), optional :: subset
    end function
    integer(c_int32_t) function c_lu_solve(lu, values, b, x, op, subset) &
        bind(C, name="spikelet_lu_solve")
      import
      type(c_ptr), value :: lu
      type(array), value :: values, b, x
      integer(c_int32_t), value :: op
      type(systems), intent(in), optional :: subset
    end function
    integer(c_int32_t) function c_lu_factor_and_solve(lu, values, b, x, op, subset) &
        bind(C, name="spikelet_lu_factor_and_solve")
      import
      type(c_ptr), value :: lu
      type(array), value :: values, b, x
      integer(c_int32_t), value :: op
      type(systems), intent(in), optional :: subset
    end function
    integer(c_int32_t) function c_lu_rescue(lu, values, b, x, op, subset) &
        bind(C, name="spikelet_lu_rescue")
      import
      type(c_ptr), value :: lu
      type(array), value :: values, b, x
      integer(c_int32_t), value :: op
      type(systems), intent(in), optional :: subset
    end function
    integer(c_int32_t) function c_lu_reciprocal_condition(lu, values, condition) &
        bind(C, name="spikelet_lu_reciprocal_condition")
      import
      type(c_ptr), value :: lu
      type(array), value :: values, condition
    end function
    integer(c_int32_t) function c_lu_pivot_growth(lu, growth) &
        bind(C, name="spikelet_lu_pivot_growth")
      import
      type(c_ptr), value :: lu
      type(array), value :: growth
    end function
    integer(c_int32_t) function c_lu_log_determinant(lu, log_size, sign) &
        bind(C, name="spikelet_lu_log_determinant")
      import
      type(c_ptr), value :: lu
      type(array), value :: log_size, sign
    end function
    integer(c_int32_t) function c_lu_backward_error(lu, host_errors) &
        bind(C, name="spikelet_lu_backward_error")
      import
      type(c_ptr), value :: lu
      type(array), value :: host_errors
    end function
    integer(c_int32_t) function c_solve_eigen(queue, matrices, metrics, eigenvalues, &
        eigenvectors, host_status, options) bind(C, name="spikelet_solve_eigen")
      import
      type(c_ptr), value :: queue
      type(array), value :: matrices, metrics, eigenvalues, eigenvectors, host_status
      integer(c_int64_t), intent(in) :: options(*)
    end function
    integer(c_int32_t) function c_eigen_create(queue, matrices, sizes, is_generalized, options, &
        solver) bind(C, name="spikelet_eigen_create")
      import
      type(c_ptr), value :: queue
      type(array), value :: matrices, sizes
      integer(c_int32_t), value :: is_generalized
      integer(c_int64_t), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int32_t) function c_eigen_factor(solver, metrics) &
        bind(C, name="spikelet_eigen_factor")
      import
      type(c_ptr), value :: solver
      type(array), value :: metrics
    end function
    integer(c_int32_t) function c_eigen_solve(solver, matrices, metrics, eigenvalues, &
        eigenvectors) bind(C, name="spikelet_eigen_solve")
      import
      type(c_ptr), value :: solver
      type(array), value :: matrices, metrics, eigenvalues, eigenvectors
    end function
    integer(c_int32_t) function c_eigen_matrix_function(solver, matrices, function, values, &
        result) bind(C, name="spikelet_eigen_matrix_function")
      import
      type(c_ptr), value :: solver
      type(array), value :: matrices, values, result
      integer(c_int32_t), value :: function
    end function
    integer(c_int32_t) function c_eigen_tred1(solver, matrices, diagonal, off_diagonal, &
        reflectors) bind(C, name="spikelet_eigen_tred1")
      import
      type(c_ptr), value :: solver
      type(array), value :: matrices, diagonal, off_diagonal, reflectors
    end function
    integer(c_int32_t) function c_eigen_tridiagonal_ql(solver, diagonal, off_diagonal, &
        eigenvalues, eigenvectors) bind(C, name="spikelet_eigen_tridiagonal_ql")
      import
      type(c_ptr), value :: solver
      type(array), value :: diagonal, off_diagonal, eigenvalues, eigenvectors
    end function
    integer(c_int32_t) function c_eigen_back_transform(solver, reflectors, vectors) &
        bind(C, name="spikelet_eigen_back_transform")
      import
      type(c_ptr), value :: solver
      type(array), value :: reflectors, vectors
    end function
    integer(c_int32_t) function c_batched_cholesky(queue, matrices, factors, status, triangle) &
        bind(C, name="spikelet_batched_cholesky")
      import
      type(c_ptr), value :: queue
      type(array), value :: matrices, factors, status
      integer(c_int32_t), value :: triangle
    end function
  end interface
end module

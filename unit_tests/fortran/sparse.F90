! Products, block-Jacobi and sparse LU, against dense matrices.
module sparse
  use support
  implicit none
  private
  public :: test_products, test_lu

  integer, parameter :: offsets(4) = [1, 3, 5, 7], columns(6) = [1, 2, 2, 1, 3, 1]
  integer, parameter :: rows(6) = [1, 1, 2, 2, 3, 3]

contains

  function dense(values) result(a)
    SCALAR(wp), intent(in) :: values(6)
    SCALAR(wp) :: a(3, 3)
    integer :: i
    a = 0
    do i = 1, 6
      a(rows(i), columns(i)) = values(i)
    end do
  end function

  subroutine test_products()
    SCALAR(wp) :: v(6), a(3, 3), wanted(3, 2), start(3, 2), alpha
    SCALAR(wp), pointer :: values(:), x(:, :), y(:, :)
    real(wp), pointer :: weights(:), distances(:, :)
    real(wp) :: found(3)
    integer(int64), pointer :: wide(:)
    type(spikelet_pattern) :: pattern
    type(spikelet_block_jacobi) :: jacobi
    integer :: stat
    call draw(v); call draw(wanted); call draw(start); call draw(alpha)
    v(1:5:2) = v(1:5:2) + 5
    a = dense(v)
    call spikelet_allocate(wide, [4])
    call spikelet_copy_to_device(wide, int(offsets, int64))
    call spikelet_create(pattern, 3, wide, integers(columns))
    call put(values, v); call put(x, wanted); call put(y, start)
    call spikelet_spmv(pattern, values, x, y, alpha, beta=alpha)
    call check_close("a product", y, alpha * (matmul(a, wanted) + start))
    call spikelet_plan(pattern, transpose=.true.)
    call spikelet_spmv(pattern, values, x, y, op=spikelet_transposed)
    call check_close("a planned transposed product", y, matmul(transpose(a), wanted))

    call spikelet_allocate(weights, [6])
    call spikelet_allocate(distances, [3, 2])
    call spikelet_copy_to_device(weights, [real(wp) :: 0, 1, 0, 2, 0, 4])
    call spikelet_copy_to_device(distances, spread([real(wp) :: 0, 9, 9], 2, 2))
    call spikelet_generalized_spmv(pattern, weights, distances(:, 1), distances(:, 1), &
        distances(:, 2), spikelet_min_plus, flags([.true., .false., .true.]))
    call spikelet_copy_to_host(found, distances(:, 2))
    call check("a masked semiring", all(nint(found) == [0, 9, 4]))

    call put(values, 2 * v)
    call spikelet_create(jacobi, pattern, values, block_offsets=integers([1, 3, 4]))
    call put(values, v)
    call spikelet_update(jacobi, values)
    a(3, 1) = 0
    call put(y, matmul(a, wanted))
    call spikelet_apply(jacobi, y, y)
    call check_close("block-Jacobi", y, wanted)
    call spikelet_create(jacobi, pattern, values, spikelet_block_jacobi_options(accuracy=-1), &
        stat=stat)
    call check_error(stat, spikelet_invalid_argument, "accuracy must be a number")

    call spikelet_create(pattern, 3, integers(offsets), integers(columns - 1), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "column_indices[1], in row 1, is 0")
  end subroutine

  subroutine test_lu()
    SCALAR(wp) :: v(6, 4), wanted(3, 2, 4), b(3, 2, 4), phases(4)
    SCALAR(wp), pointer :: values(:, :), side(:, :, :), x(:, :, :), signs(:), stack(:), line(:)
    real(wp), pointer :: measures(:)
    real(wp) :: found(4)
    type(spikelet_pattern) :: pattern
    type(spikelet_lu) :: lu
    integer :: s, stat, statuses(4)
    call draw(v); call draw(wanted)
    v(1:5:2, :) = v(1:5:2, :) + 5
    do s = 1, 4
      b(:, :, s) = matmul(dense(v(:, s)), wanted(:, :, s))
    end do
    call spikelet_create(pattern, 3, integers(offsets), integers(columns))
    call put(values, v); call put(side, b); call put(x, b)
    call spikelet_solve_sparse(pattern, values, x, x)
    call check_close("LU in one call", x, wanted)

    call spikelet_create(lu, pattern, values, spikelet_lu_options(representative=4))
    call spikelet_reanalyse(lu, values, 4)
    call put(x, b)
    call spikelet_factor(lu, values, flags([.true., .true., .false., .true.]))
    call spikelet_solve(lu, values, side, x)
    call spikelet_check(lu, stat)
    call check_error(stat, spikelet_numerical_failure, "system 3 is not factored")
    call spikelet_factor_and_solve(lu, values, side, x, mask=flags([(s == 3, s=1, 4)]))
    call spikelet_rescue(lu, values, side, x)
    call spikelet_get_status(lu, statuses)
    call check_close("LU by subsets", x, wanted)
    call spikelet_backward_error(lu, found)
    call check("LU's results", all(statuses == spikelet_status_ok) .and. all(found <= bound))
    call spikelet_factor(lu, values)
    call put(x, b)
    call spikelet_substitute(lu, x(:, 1, :), x(:, 1, :))
    call spikelet_substitute(lu, x(:, 2, :), x(:, 2, :))
    call check_close("LU with no matrix", x, wanted)

    call spikelet_allocate(measures, [4])
    call spikelet_allocate(signs, [4])
    call spikelet_log_determinant(lu, measures, signs)
    call spikelet_copy_to_host(found, measures)
    phases = (v(1, :) * v(3, :) - v(2, :) * v(4, :)) * v(5, :) / exp(found)
    call check_close("the determinant", signs, phases)
    call spikelet_reciprocal_condition(lu, values, measures)
    call spikelet_copy_to_host(found, measures)
    call check("the condition", all(found > 0.1_wp .and. found <= 1))
    call spikelet_pivot_growth(lu, measures)
    call spikelet_copy_to_host(found, measures)
    call check("the growth", all(found >= 0.5_wp .and. found < 3))

    call put(values, transpose(v))
    call put(x, reshape(b, [4, 3, 2], order=[2, 3, 1]))
    call spikelet_solve_sparse(pattern, values, x, x, spikelet_lu_options(batch_first=.true.))
    call check_close("LU with the batch first", x, reshape(wanted, [4, 3, 2], order=[2, 3, 1]))
    call put(stack, [v(:, :2)]); call put(line, [b(:, 1, :2)])
    call spikelet_create(lu, [pattern, pattern], stack)
    call spikelet_factor_and_solve(lu, stack, line, line)
    call check_close("stacked systems", line, wanted(:, 1, :2))
  end subroutine
end module

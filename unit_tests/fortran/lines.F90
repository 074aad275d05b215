! Tridiagonal, band and block-tridiagonal systems, against array expressions.
module lines
  use support
  implicit none
  private
  public :: test_tridiagonal, test_sections, test_temporaries, test_bands, test_blocks

contains

  subroutine test_tridiagonal()
    SCALAR(wp), dimension(3, 9, 4) :: l, d, u, wanted, b
    SCALAR(wp), dimension(:, :, :), pointer :: lower, diag, upper, side, x
    SCALAR(wp), pointer :: many(:, :)
    type(spikelet_tridiagonal_options), parameter :: ring = &
        spikelet_tridiagonal_options(axis=2, periodic=.true.)
    type(spikelet_tridiagonal_solver) :: solver
    type(spikelet_tridiagonal_factors) :: factors
    integer :: statuses(3, 4), turned(4, 3), stat
    integer(int64) :: bytes
    call draw(l); call draw(d); call draw(u); call draw(wanted)
    d = d + 6
    b = l * cshift(wanted, -1, 2) + d * wanted + u * cshift(wanted, 1, 2)
    call put(lower, l); call put(diag, d); call put(upper, u); call put(side, b); call put(x, l)
    call spikelet_solve_tridiagonal(lower, diag, upper, side, x, ring)
    call check_close("tridiagonal in one call", x, wanted)

    call put(x, cshift(conjugate(l) * wanted, 1, 2) + conjugate(d) * wanted &
        + cshift(conjugate(u) * wanted, -1, 2))
    call spikelet_create(solver, diag, x, ring)
    call spikelet_solve(solver, lower, diag, upper, x, x, op=spikelet_conjugate_transposed)
    call spikelet_check(solver)
    call check_close("tridiagonal adjoint, in place", x, wanted)
    call spikelet_bytes(solver, bytes)
    call check("bytes", bytes > 0)

    call spikelet_factor(factors, upper, diag, lower, x, ring)
    call spikelet_refactor(factors, lower, diag, upper)
    call put(x, b)
    call spikelet_solve(factors, x, x)
    call check_close("tridiagonal factors", x, wanted)

    l(2, :, 3) = 0; d(2, :, 3) = 0; u(2, :, 3) = 0
    call put(lower, l); call put(diag, d); call put(upper, u)
    call spikelet_solve(solver, lower, diag, upper, side, x)
    call spikelet_check(solver, stat)
    call check_error(stat, spikelet_numerical_failure, "is singular (1 of 12 failed), at x(2, :, 3)")
    call spikelet_get_status(solver, statuses)
    call check("statuses lie as the grid", &
        statuses(2, 3) == spikelet_status_singular .and. count(statuses /= 0) == 1)
    call spikelet_get_status(solver, turned, stat)
    call check_error(stat, spikelet_invalid_argument, "the extents of x without the rows' axis")
    call spikelet_allocate(many, [9, 4000])
    call spikelet_copy_to_device(many, spread(0 * d(1, :, 1), 2, 4000))
    call spikelet_solve_tridiagonal(many, many, many, many, many, stat=stat)
    call check_error(stat, spikelet_numerical_failure, "4000 of 4000 failed")
    call spikelet_reset_status(solver)
    call spikelet_check(solver)
    call spikelet_destroy(solver)
    call spikelet_check(solver, stat)
    call check_error(stat, spikelet_null_pointer, "solver is null")
    call spikelet_solve_tridiagonal(lower, diag, upper, side, x, &
        spikelet_tridiagonal_options(axis=4), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "axis is 4, but must be from 1 to 3")
  end subroutine

  !> A real matrix with shifts and lengths, on the inside of a field with a halo. On a GPU, a copy
  !> of the section would read the device's memory.
  subroutine test_sections()
    SCALAR(wp) :: field(8, 7), wanted(8, 7)
    SCALAR(wp), pointer :: x(:, :)
    real(wp), pointer :: matrix(:, :), shifts(:)
    type(spikelet_tridiagonal_factors) :: factors
    integer :: stat
    call draw(field)
    wanted = field
    wanted(2:7, 2) = field(2:7, 2) / 4
    wanted(2:4, 4) = field(2:4, 4) / 8
    call spikelet_allocate(matrix, [6, 2])
    call spikelet_copy_to_device(matrix, spread([0.0_wp, 2.0_wp], 1, 6))
    call spikelet_allocate(shifts, [3])
    call spikelet_copy_to_device(shifts, [2.0_wp, 6.0_wp, 1.0_wp])
    call put(x, field)
    call spikelet_factor(factors, matrix(:, 1), matrix(:, 2), matrix(:, 1), x(2:7, 2:6:2))
    call spikelet_solve(factors, x(2:7, 2:6:2), x(2:7, 2:6:2), shifts, integers([6, 3, 0]))
    call check_close("a section", x, wanted)

    call spikelet_solve(factors, x(7:2:-1, 2:6:2), x(2:7, 1:5:2), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "b has the negative stride -1")
    call spikelet_solve(factors, x(1:6, 2:6:2), x(2:7, 2:6:2), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "x shares memory with b")
    call spikelet_solve(factors, x(2:7, 2:1), x(2:7, 2:1))
    call spikelet_copy_to_host(field(2:7, :), x(2:7, :), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "the device's array is not contiguous")
    call spikelet_copy_to_device(x, field(:, 1), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "the arrays differ in size")
    call check_close("refused calls write nothing", x, wanted)
    call spikelet_free(x)
    call check("free nullifies", .not. associated(x))
    call spikelet_allocate(x, [2, -1], stat)
    call check_error(stat, spikelet_invalid_argument, "an extent that is not negative")
  end subroutine

  !> Expressions, components and other lower bounds. The compiler makes its copies on the host.
  subroutine test_temporaries()
    type :: cell
      real(wp) :: other
      SCALAR(wp) :: value
    end type
    type(cell), target :: cells(5)
    SCALAR(wp), pointer :: values(:)
    SCALAR(wp) :: b(-2:2), x(0:4)
    real(wp) :: zero(3:7)
    if (spikelet_uses_device()) return
    call draw(b)
    zero = 0
    call spikelet_solve_tridiagonal(zero, zero + [1, 2, 4, 8, 16], 2 * zero, -b, x)
    call check_close("expressions", x, -b / [1, 2, 4, 8, 16])
    cells%other = 7
    cells%value = b
    values => cells%value
    call spikelet_solve_tridiagonal(zero, zero + 2, zero, values, values)
    x = cells%value
    call check_close("a component", x, b / 2)
    call check("the other component stays", all(nint(cells%other) == 7))
  end subroutine

  subroutine test_bands()
    SCALAR(wp) :: a(10, 3, 4), wanted(10, 3), b(10, 3)
    SCALAR(wp), pointer :: bands(:, :, :), unset(:, :, :), x(:, :)
    type(spikelet_banded_solver) :: solver
    type(spikelet_banded_factors) :: factors
    integer :: d
    call draw(a); call draw(wanted)
    call put(unset, a)
    a(:, :, 3) = 9
    b = 0
    do d = 1, 4
      b = b + a(:, :, d) * eoshift(wanted, d - 3)
    end do
    call put(bands, a); call put(x, b)
    call spikelet_solve_banded(2, 1, bands, x, x)
    call check_close("bands in one call", x, wanted)
    call put(x, b)
    call spikelet_create(solver, 2, 1, x)
    call spikelet_solve(solver, bands, x, x)
    call check_close("a banded solver", x, wanted)
    call put(x, b)
    call spikelet_factor(factors, 2, 1, unset, x)
    call spikelet_refactor(factors, bands)
    call spikelet_solve(factors, x, x)
    call check_close("banded factors", x, wanted)
  end subroutine

  subroutine test_blocks()
    SCALAR(wp) :: a(2, 2, 5, 3, 3), wanted(2, 0:6, 3), b(2, 5, 3)
    SCALAR(wp), pointer :: blocks(:, :, :, :, :), x(:, :, :)
    type(spikelet_block_tridiagonal_solver) :: solver
    type(spikelet_block_tridiagonal_factors) :: factors
    integer :: k, line, part
    call draw(a); call draw(wanted)
    a(1, 1, :, :, 2) = 16; a(2, 2, :, :, 2) = 16
    wanted(:, 0:6:6, :) = 0
    b = 0
    do concurrent (k=1:5, line=1:3)
      do part = 1, 3
        b(:, k, line) = b(:, k, line) + matmul(a(:, :, k, line, part), wanted(:, k + part - 2, line))
      end do
    end do
    call put(blocks, a); call put(x, b)
    associate (lower => blocks(:, :, :, :, 1), diag => blocks(:, :, :, :, 2), &
        upper => blocks(:, :, :, :, 3))
      call spikelet_solve_block_tridiagonal(lower, diag, upper, x, x)
      call check_close("blocks in one call", x, wanted(:, 1:5, :))
      call put(x, b)
      call spikelet_factor(factors, upper, diag, lower, x)
      call spikelet_refactor(factors, lower, diag, upper)
      call spikelet_solve(factors, x, x)
      call check_close("block factors", x, wanted(:, 1:5, :))
    end associate

    call put(blocks, reshape(a, [5, 3, 2, 2, 3], order=[3, 4, 1, 2, 5]))
    call put(x, reshape(b, [5, 3, 2], order=[3, 1, 2]))
    call spikelet_create(solver, x, spikelet_banded_options(blocks_first=.false.))
    call spikelet_solve(solver, blocks(:, :, :, :, 1), blocks(:, :, :, :, 2), &
        blocks(:, :, :, :, 3), x, x)
    call check_close("blocks last", x, reshape(wanted(:, 1:5, :), [5, 3, 2], order=[3, 1, 2]))
  end subroutine
end module

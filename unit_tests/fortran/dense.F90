! Eigenproblems, inverses and Cholesky's factors, by their residuals.
module dense
  use support
  implicit none
  private
  public :: test_dense

  integer, parameter :: n = 4, batch = 3

contains

  !> Positive definite, with eigenvalues from 0.3 to 1.7.
  function hermitian() result(a)
    SCALAR(wp) :: a(n, n, batch)
    call draw(a)
    a = (a + adjoints(a)) / 16 + identities()
  end function

  function identities() result(a)
    SCALAR(wp) :: a(n, n, batch)
    integer :: i
    a = 0
    do i = 1, n
      a(i, i, :) = 1
    end do
  end function

  function adjoints(a)
    SCALAR(wp), intent(in) :: a(n, n, batch)
    SCALAR(wp) :: adjoints(n, n, batch)
    adjoints = conjugate(reshape(a, shape(a), order=[2, 1, 3]))
  end function

  function products(a, b)
    SCALAR(wp), intent(in) :: a(:, :, :), b(:, :, :)
    SCALAR(wp) :: products(n, size(b, 2), batch)
    integer :: k
    do k = 1, batch
      products(:, :, k) = matmul(a(:, :, k), b(:, :, k))
    end do
  end function

  function fetched(on_device) result(a)
    SCALAR(wp), intent(in), target :: on_device(:, :, :)
    SCALAR(wp) :: a(n, size(on_device, 2), batch)
    call spikelet_copy_to_host(a, on_device)
  end function

  subroutine check_pairs(name, a, b, values, vectors)
    character(*), intent(in) :: name
    SCALAR(wp), intent(in) :: a(:, :, :), b(:, :, :)
    real(wp), intent(in), target :: values(:, :)
    SCALAR(wp), intent(in), target :: vectors(:, :, :)
    real(wp) :: w(size(values, 1), batch)
    SCALAR(wp) :: v(n, size(values, 1), batch)
    call spikelet_copy_to_host(w, values)
    v = fetched(vectors)
    call check(name, all(abs(products(a, v) - products(b, v) * spread(w, 1, n)) <= bound) &
        .and. all(sum(abs(v), 1) > 0.5_wp))
  end subroutine

  subroutine test_dense()
    SCALAR(wp) :: a(n, n, batch), b(n, n, batch), root(n, n, batch)
    SCALAR(wp), dimension(:, :, :), pointer :: matrices, metrics, vectors, other
    real(wp), pointer :: values(:, :), beside(:, :), some(:, :)
    real(wp) :: all_found(n, batch), found(2, batch), turned(batch, n)
    type(spikelet_eigen_solver) :: solver
    integer :: stat, statuses(batch)
    a = hermitian(); b = hermitian()
    call put(matrices, a); call put(metrics, b); call put(vectors, a); call put(other, a)
    call spikelet_allocate(values, [n, batch])
    call spikelet_solve_eigen(matrices, values, vectors)
    call check_pairs("eigenpairs in one call", a, identities(), values, vectors)
    call spikelet_copy_to_host(all_found, values)

    call spikelet_allocate(some, [2, batch])
    call spikelet_solve_eigen(matrices, some, options=spikelet_eigen_options(first=2, count=2))
    call spikelet_solve_eigen(matrices(:, :, 3), some(:, 3), options=spikelet_eigen_options(first=3))
    call spikelet_copy_to_host(found, some)
    call check("a range", all(abs(found(:, :2) - all_found(2:3, :2)) <= bound))
    call check("one matrix", all(abs(found(:, 3) - all_found(3:, 3)) <= bound))
    call put(other, reshape(a, [batch, n, n], order=[2, 3, 1]))
    call spikelet_allocate(some, [batch, n])
    call spikelet_solve_eigen(other, some, options=spikelet_eigen_options(batch_first=.true.))
    call spikelet_copy_to_host(turned, some)
    call check("the batch first", all(abs(transpose(turned) - all_found) <= bound))

    call spikelet_create(solver, matrices, generalized=.true., sizes=integers([n, n, n]))
    call spikelet_factor(solver, metrics)
    call spikelet_solve(solver, matrices, values, vectors)
    call check_pairs("kept metrics", a, b, values, vectors)

    call spikelet_create(solver, matrices)
    call put(other, a)
    call spikelet_allocate(beside, [n - 1, batch])
    call spikelet_tred1(solver, matrices, values, beside, other)
    call spikelet_tridiagonal_ql(solver, values, beside, values, vectors)
    call spikelet_back_transform(solver, other, vectors)
    call check_pairs("by steps", a, identities(), values, vectors)
    call spikelet_matrix_function(solver, matrices, spikelet_square_root, values, other)
    root = fetched(other)
    call check_close("a square root", matrices, products(root, root))

    call spikelet_batched_inverse(matrices, other)
    call check("inverses", all(abs(products(a, fetched(other)) - identities()) <= bound))
    call spikelet_batched_cholesky(matrices, other, triangle=spikelet_upper)
    root = fetched(other)
    call check_close("Cholesky's factors", matrices, products(adjoints(root), root))

    b(1, 1, 2) = -1
    call put(metrics, b)
    call spikelet_solve_eigen(matrices, values, metrics=metrics, host_status=statuses, stat=stat)
    call check_error(stat, spikelet_numerical_failure, "matrix 2 is not positive definite")
    call check("its status", all(statuses == [0, spikelet_status_not_positive_definite, 0]))
    call spikelet_solve_eigen(matrices, values, options=spikelet_eigen_options(first=0), stat=stat)
    call check_error(stat, spikelet_invalid_argument, "first is 0, but must be from 1 to 5")
  end subroutine
end module

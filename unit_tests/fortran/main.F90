program test_fortran
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use dense
  use lines
  use sparse
  use support
  implicit none
  type(spikelet_queue) :: queue, never_made
  integer :: stat

  if (command_argument_count() == 1) call spikelet_wait()
  ! Threads that the program has started keep its traps.
  !$omp parallel
  !$omp flush
  !$omp end parallel
  call spikelet_wait(stat=stat)
  call check_error(stat, spikelet_not_started, "spikelet_initialize must be called first")

  call spikelet_initialize()
  if (command_argument_count() == 2) then
    !$omp parallel
    !$omp single
    stop
    !$omp end single
    !$omp end parallel
  end if
  call check("the version", spikelet_version() >= 200)
  print *, "on a device: ", spikelet_uses_device()
  call spikelet_create(queue, c_null_ptr)
  call spikelet_wait(queue)
  call test_tridiagonal()
  call test_sections()
  call test_temporaries()
  call test_bands()
  call test_blocks()
  call test_products()
  call test_lu()
  call test_dense()
  call spikelet_finalize()
  call spikelet_destroy(never_made)
  if (failures > 0) error stop
end program

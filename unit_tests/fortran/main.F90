program test_fortran
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use dense
  use lines
  use sparse
  use support
  implicit none
  type(spikelet_queue) :: queue
  integer :: stat

  if (command_argument_count() > 0) call spikelet_wait()
  call spikelet_wait(stat=stat)
  call check_error(stat, spikelet_not_started, "spikelet_initialize must be called first")

  call spikelet_initialize()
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
  if (failures > 0) error stop
end program

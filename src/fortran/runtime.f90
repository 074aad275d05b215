! Start-up, queues, and what all objects share. Each is the call of that name in spikelet.h.
module spikelet_runtime
  use spikelet_arguments
  use spikelet_describe
  implicit none
  private
  public :: spikelet_initialize, spikelet_finalize, spikelet_version, spikelet_uses_device, &
      spikelet_error_message, spikelet_create, spikelet_wait, spikelet_destroy, spikelet_bytes, &
      spikelet_check, spikelet_get_status, spikelet_reset_status, spikelet_plan

  interface spikelet_create
    module procedure create_queue
  end interface

contains

  subroutine spikelet_initialize(stat)
    integer, intent(out), optional :: stat
    call report(c_initialize(), stat)
  end subroutine

  subroutine spikelet_finalize(stat)
    integer, intent(out), optional :: stat
    call report(c_finalize(), stat)
  end subroutine

  integer function spikelet_version()
    spikelet_version = c_version()
  end function

  logical function spikelet_uses_device()
    spikelet_uses_device = c_uses_device() /= 0
  end function

  subroutine create_queue(queue, stream, stat)
    type(spikelet_queue), intent(out) :: queue
    type(c_ptr), intent(in) :: stream
    integer, intent(out), optional :: stat
    call report(c_queue_create(stream, queue%handle), stat)
  end subroutine

  subroutine spikelet_wait(queue, stat)
    type(spikelet_queue), intent(in), optional :: queue
    integer, intent(out), optional :: stat
    call report(c_wait(handle_of(queue)), stat)
  end subroutine

  subroutine spikelet_destroy(object, stat)
    class(spikelet_object), intent(inout) :: object
    integer, intent(out), optional :: stat
    integer(c_int32_t) :: code
    code = c_destroy(object%handle)
    if (code == spikelet_success) object%handle = c_null_ptr
    call report(code, stat)
  end subroutine

  subroutine spikelet_bytes(object, bytes, stat)
    class(spikelet_object), intent(in) :: object
    integer(c_int64_t), intent(out) :: bytes
    integer, intent(out), optional :: stat
    call report(c_bytes(object%handle, bytes), stat)
  end subroutine

  subroutine spikelet_check(solver, stat)
    class(spikelet_solver), intent(in) :: solver
    integer, intent(out), optional :: stat
    call report(c_check(solver%handle), stat)
  end subroutine

  !> For a grid, give `host_status` the grid's shape without the axis of the rows.
  subroutine spikelet_get_status(solver, host_status, stat)
    class(spikelet_solver), intent(in) :: solver
    integer(c_int32_t), intent(inout), target :: host_status(..)
    integer, intent(out), optional :: stat
    call report(c_get_status(solver%handle, described(host_status)), stat)
  end subroutine

  !> Of a tridiagonal solver or of tridiagonal factors.
  subroutine spikelet_reset_status(solver, stat)
    class(spikelet_solver), intent(in) :: solver
    integer, intent(out), optional :: stat
    call report(c_tridiagonal_reset_status(solver%handle), stat)
  end subroutine

  !> `spikelet_spmv_plan`.
  subroutine spikelet_plan(pattern, transpose, narrow_indices, stat)
    type(spikelet_pattern), intent(in) :: pattern
    logical, intent(in), optional :: transpose, narrow_indices
    integer, intent(out), optional :: stat
    call report(c_spmv_plan(pattern%handle, sized([integer(word) :: &
        flag(given(transpose, .false.)), flag(given(narrow_indices, .false.))])), stat)
  end subroutine
end module

! Seeded data, its way to the device and back, and checks. SCALAR and PRECISION come from the build.
module support
  use, intrinsic :: iso_fortran_env, only: int64, wp => PRECISION
  use spikelet
  implicit none

  !> The matrices are dominant and small, so a few dozen roundings reach any result.
  real(wp), parameter :: bound = 256 * epsilon(1.0_wp)
  integer :: failures = 0
  integer(int64), private :: state = 1

contains

  !> Each part in (-1, 1).
  subroutine draw(a)
    SCALAR(wp), intent(out), target, contiguous :: a(..)
    SCALAR(wp), pointer :: items(:)
    real(wp) :: parts(2)
    integer :: i, part
    items => flat(a)
    do i = 1, size(items)
      do part = 1, 2
        state = mod(state * 48271, 2147483647_int64)
        parts(part) = real(state, wp) / 2.0_wp**30 - 1
      end do
      items(i) = transfer(parts, items(i))
    end do
  end subroutine

  function flat(a) result(items)
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_loc
    SCALAR(wp), target, contiguous :: a(..)
    SCALAR(wp), pointer :: items(:)
    call c_f_pointer(c_loc(a), items, [size(a)])
  end function

  elemental function conjugate(a)
    SCALAR(wp), intent(in) :: a
    SCALAR(wp) :: conjugate
    conjugate = 2 * real(a, wp) - a
  end function

  !> `spikelet_finalize` frees it.
  subroutine put(on_device, host)
    SCALAR(wp), pointer, intent(out) :: on_device(..)
    SCALAR(wp), intent(in), contiguous :: host(..)
    call spikelet_allocate(on_device, shape(host))
    call spikelet_copy_to_device(on_device, host)
  end subroutine

  function integers(host) result(on_device)
    integer, intent(in) :: host(:)
    integer, pointer :: on_device(:)
    call spikelet_allocate(on_device, shape(host))
    call spikelet_copy_to_device(on_device, host)
  end function

  function flags(host) result(on_device)
    logical, intent(in) :: host(:)
    logical, pointer :: on_device(:)
    call spikelet_allocate(on_device, shape(host))
    call spikelet_copy_to_device(on_device, host)
  end function

  subroutine check(name, holds)
    character(*), intent(in) :: name
    logical, intent(in) :: holds
    if (holds) return
    print *, "failed: ", name
    failures = failures + 1
  end subroutine

  subroutine check_close(name, on_device, wanted)
    character(*), intent(in) :: name
    SCALAR(wp), intent(in), target :: on_device(..)
    SCALAR(wp), intent(in), target, contiguous :: wanted(..)
    SCALAR(wp) :: found(size(wanted))
    call spikelet_copy_to_host(found, on_device)
    call check(name, all(abs(found - flat(wanted)) <= bound * max(1.0_wp, abs(found))))
  end subroutine

  subroutine check_error(stat, code, words)
    integer, intent(in) :: stat, code
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = spikelet_error_message()
    call check(words // ", but got: " // message, stat == code .and. index(message, words) > 0)
  end subroutine
end module

! Gives Fortran's optional arguments, options and axes the forms of spikelet.h.
module spikelet_arguments
  use spikelet_bindings
  use spikelet_types
  implicit none

  integer, parameter :: word = c_int64_t

  interface given
    module procedure given_integer, given_logical
  end interface

contains

  !> The cause of the calling thread's last error.
  function spikelet_error_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    type(c_ptr) :: text
    text = c_error_message_from_one()
    call c_f_pointer(text, letters, [c_length(text)])
    message = transfer(letters, repeat(" ", size(letters)))
  end function

  !> With no `stat`, an error stops the program, as it does in `allocate`.
  subroutine report(code, stat)
    integer(c_int32_t), intent(in) :: code
    integer, intent(out), optional :: stat
    character(:), allocatable :: message
    if (present(stat)) then
      stat = code
    else if (code /= spikelet_success) then
      message = spikelet_error_message()
      error stop message
    end if
  end subroutine

  !> 0 where it is absent: the default of each enumeration.
  integer(c_int32_t) function given_integer(value)
    integer, intent(in), optional :: value
    given_integer = 0
    if (present(value)) given_integer = value
  end function

  logical function given_logical(value, default)
    logical, intent(in), optional :: value
    logical, intent(in) :: default
    given_logical = default
    if (present(value)) given_logical = value
  end function

  type(c_ptr) function handle_of(queue)
    type(spikelet_queue), intent(in), optional :: queue
    handle_of = c_null_ptr
    if (present(queue)) handle_of = queue%handle
  end function

  elemental integer(c_int32_t) function flag(value)
    logical, intent(in) :: value
    flag = merge(1, 0, value)
  end function

  !> A struct of options with these fields.
  function sized(fields) result(words)
    integer(word), intent(in) :: fields(:)
    integer(word) :: words(size(fields) + 1)
    words = [8 * size(words, kind=word), fields]
  end function

  !> Moves the first `count` axes to the end, or with a negative count the last ones to the front.
  type(array) function rotated(items, count)
    type(array), intent(in) :: items
    integer, intent(in) :: count
    rotated = items
    if (items%rank < 2 .or. items%rank > 5) return
    rotated%extent(:items%rank) = cshift(items%extent(:items%rank), count)
    rotated%stride(:items%rank) = cshift(items%stride(:items%rank), count)
  end function

  !> C has the batch first. An array of a lower rank than `batch_rank` holds one problem.
  type(array) function batched(items, batch_rank, is_batch_last)
    type(array), intent(in) :: items
    integer, intent(in) :: batch_rank
    logical, intent(in) :: is_batch_last
    batched = rotated(items, merge(-1, 0, is_batch_last .and. items%rank >= batch_rank))
  end function

  integer(c_int32_t) function check_copy(call, on_device, host_items) result(code)
    character(*), intent(in) :: call
    type(array), intent(in) :: on_device
    integer(word), intent(in) :: host_items
    integer(word) :: items
    integer :: axis
    logical :: has_gaps
    items = 1
    has_gaps = .false.
    do axis = 1, min(on_device%rank, 5)
      if (on_device%extent(axis) > 1 .and. on_device%stride(axis) /= items) has_gaps = .true.
      items = items * on_device%extent(axis)
    end do
    code = spikelet_success
    if (items /= host_items) then
      code = c_refuse(call // c_null_char, "the arrays differ in size" // c_null_char)
    else if (has_gaps .and. items > 0) then
      code = c_refuse(call // c_null_char, "the device's array is not contiguous" // c_null_char)
    end if
  end function

  function tridiagonal_words(options) result(words)
    type(spikelet_tridiagonal_options), intent(in), optional :: options
    type(spikelet_tridiagonal_options) :: o
    integer(word) :: words(10)
    if (present(options)) o = options
    words = sized([integer(word) :: o%pivoting, flag(o%periodic), o%axis - 1_word, &
        flag(o%check_residual), flag(o%check_condition), o%shared_axis - 1_word, &
        o%pinned_row - 1_word, flag(o%accumulate_status), flag(o%reproducible)])
  end function

  function banded_words(options) result(words)
    type(spikelet_banded_options), intent(in), optional :: options
    type(spikelet_banded_options) :: o
    integer(word) :: words(4)
    if (present(options)) o = options
    words = sized([integer(word) :: flag(o%periodic), o%axis - 1_word, flag(o%check_condition)])
  end function

  function block_jacobi_words(options) result(words)
    type(spikelet_block_jacobi_options), intent(in), optional :: options
    type(spikelet_block_jacobi_options) :: o
    integer(word) :: words(7)
    if (present(options)) o = options
    words = sized([integer(word) :: o%max_block_size, o%block_size, transfer(o%accuracy, 0_word), &
        o%format, flag(o%identity_on_failure), flag(o%check_condition)])
  end function

  function lu_words(o) result(words)
    type(spikelet_lu_options), intent(in) :: o
    integer(word) :: words(8)
    words = sized([integer(word) :: o%engine, o%ordering, o%representative - 1_word, &
        transfer(o%pivot_threshold, 0_word), o%max_refinement_steps, flag(o%check_condition), &
        o%max_concurrent_sides])
  end function

  function eigen_words(o) result(words)
    type(spikelet_eigen_options), intent(in) :: o
    integer(word) :: words(4)
    words = sized([integer(word) :: o%triangle, o%first - 1_word, o%count])
  end function
end module

! The constants, handles and options that a Fortran program names. Axes and indices count from 1.
module spikelet_types
  use, intrinsic :: iso_c_binding, only: c_double, c_null_ptr, c_ptr
  implicit none
  private :: c_double, c_null_ptr, c_ptr

  enum, bind(C)
    enumerator :: spikelet_success, spikelet_invalid_argument, spikelet_null_pointer, &
        spikelet_not_started, spikelet_unreachable, spikelet_numerical_failure, &
        spikelet_out_of_memory, spikelet_unsupported, spikelet_runtime_failure
    enumerator :: spikelet_status_ok = 0, spikelet_status_inaccurate, &
        spikelet_status_not_converged, spikelet_status_singular, spikelet_status_not_finite, &
        spikelet_status_not_positive_definite, spikelet_status_outside_domain, &
        spikelet_status_not_factored, spikelet_status_invalid_argument
    enumerator :: spikelet_plain = 0, spikelet_transposed, spikelet_conjugate_transposed
    enumerator :: spikelet_pivoting_partial = 0, spikelet_pivoting_diagonal, spikelet_pivoting_none
    enumerator :: spikelet_min_plus = 0, spikelet_max_times, spikelet_or_and
    enumerator :: spikelet_format_by_accuracy = 0, spikelet_format_16_bits, &
        spikelet_format_32_bits, spikelet_format_full
    enumerator :: spikelet_engine_automatic = 0, spikelet_engine_one_pattern, &
        spikelet_engine_supernodal
    enumerator :: spikelet_ordering_amd = 0, spikelet_ordering_metis
    enumerator :: spikelet_lower = 0, spikelet_upper
    enumerator :: spikelet_square_root = 0, spikelet_inverse_square_root, spikelet_exponential, &
        spikelet_logarithm
  end enum

  !> Copies of a handle stand for one object, which `spikelet_destroy` frees.
  type, abstract :: spikelet_object
    type(c_ptr) :: handle = c_null_ptr  !< as spikelet.h takes it
    logical :: moves_axes = .false.     !< for the module: whether arrays differ from C's order
  end type

  type, extends(spikelet_object) :: spikelet_queue
  end type
  type, extends(spikelet_object) :: spikelet_pattern
  end type

  !> An object with a status for each system.
  type, abstract, extends(spikelet_object) :: spikelet_solver
  end type

  type, extends(spikelet_solver) :: spikelet_tridiagonal_solver
  end type
  type, extends(spikelet_solver) :: spikelet_tridiagonal_factors
  end type
  type, extends(spikelet_solver) :: spikelet_banded_solver
  end type
  type, extends(spikelet_solver) :: spikelet_banded_factors
  end type
  type, extends(spikelet_solver) :: spikelet_block_tridiagonal_solver
  end type
  type, extends(spikelet_solver) :: spikelet_block_tridiagonal_factors
  end type
  type, extends(spikelet_solver) :: spikelet_block_jacobi
  end type
  type, extends(spikelet_solver) :: spikelet_lu
  end type
  type, extends(spikelet_solver) :: spikelet_eigen_solver
  end type

  type :: spikelet_tridiagonal_options
    integer :: pivoting = spikelet_pivoting_partial
    logical :: periodic = .false.
    integer :: axis = 1
    logical :: check_residual = .false.
    logical :: check_condition = .true.
    integer :: shared_axis = 0  !< 0: the last axis other than `axis`
    integer :: pinned_row = 0   !< 0: none
    logical :: accumulate_status = .false.
    logical :: reproducible = .false.
  end type

  type :: spikelet_banded_options
    logical :: periodic = .false.
    integer :: axis = 1  !< of the grid: the axes within a block do not count
    logical :: check_condition = .true.
    logical :: blocks_first = .true.  !< the axes within a block come before the grid's, else after
  end type

  type :: spikelet_block_jacobi_options
    integer :: max_block_size = 32
    integer :: block_size = 0
    real(c_double) :: accuracy = 0
    integer :: format = spikelet_format_by_accuracy
    logical :: identity_on_failure = .false.
    logical :: check_condition = .true.
  end type

  type :: spikelet_lu_options
    integer :: engine = spikelet_engine_automatic
    integer :: ordering = spikelet_ordering_amd
    integer :: representative = 1
    real(c_double) :: pivot_threshold = 0
    integer :: max_refinement_steps = 10
    logical :: check_condition = .true.
    integer :: max_concurrent_sides = 256
    logical :: batch_first = .false.  !< the first axis counts the systems, else the last
  end type

  type :: spikelet_eigen_options
    integer :: triangle = spikelet_lower
    integer :: first = 1
    integer :: count = -1  !< -1: all from `first` on
    logical :: batch_first = .false.  !< the first axis counts the matrices, else the last
  end type
end module

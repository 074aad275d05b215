! The levels of a ring of atoms whose orbitals overlap, H c = e S c, for many magnetic fluxes.
! One call takes the place of a loop over zhegv. The same program runs on a CPU and on a GPU.
program ring_bands
  use, intrinsic :: iso_fortran_env, only: real64
  use spikelet
  implicit none

  integer, parameter :: atoms = 12, fluxes = 200
  real(real64), parameter :: pi = acos(-1.0_real64), hopping = -1, overlap = 0.2_real64
  complex(real64), allocatable :: host_h(:, :, :), host_s(:, :, :)
  complex(real64), pointer :: h(:, :, :), s(:, :, :)
  real(real64), pointer :: levels(:, :)
  real(real64) :: host_levels(atoms, fluxes), exact(atoms), bond(atoms), error
  integer :: i, flux

  ! Only the lower triangles are read.
  allocate (host_h(atoms, atoms, fluxes), host_s(atoms, atoms, fluxes))
  host_h = 0
  do flux = 1, fluxes
    do i = 1, atoms - 1
      host_h(i + 1, i, flux) = hopping * exp(cmplx(0, phase(flux), real64))
    end do
    host_h(atoms, 1, flux) = conjg(host_h(2, 1, flux))
    host_s(:, :, flux) = host_h(:, :, flux) * (overlap / hopping)
    do i = 1, atoms
      host_s(i, i, flux) = 1
    end do
  end do

  call spikelet_initialize()
  call spikelet_allocate(h, shape(host_h))
  call spikelet_allocate(s, shape(host_s))
  call spikelet_allocate(levels, shape(host_levels))
  call spikelet_copy_to_device(h, host_h)
  call spikelet_copy_to_device(s, host_s)
  call spikelet_solve_eigen(h, levels, metrics=s)
  call spikelet_copy_to_host(host_levels, levels)
  call spikelet_finalize()

  ! Each level is a plane wave's.
  error = 0
  do flux = 1, fluxes
    bond = 2 * cos([(2 * pi * i / atoms + phase(flux), i = 1, atoms)])
    exact = hopping * bond / (1 + overlap * bond)
    do i = 1, atoms
      error = max(error, abs(host_levels(i, flux) - minval(exact)))
      exact(minloc(exact)) = huge(error)
    end do
  end do
  print "(a, es8.1)", "the largest error in a level is", error
  if (error > 1e-13_real64) error stop

contains

  real(real64) function phase(flux)
    integer, intent(in) :: flux
    phase = 2 * pi * (flux - 1) / (fluxes * atoms)
  end function
end program

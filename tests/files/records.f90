! Writes 50 unformatted records of 800,000 bytes, each between two markers of 4.
program records
  use mpi
  implicit none
  integer :: error
  call MPI_Init(error)
  call save()
  call MPI_Finalize(error)
end program

subroutine save()
  implicit none
  real(8), save :: field(100000) = 1
  integer :: step, unit
  open(newunit=unit, file='records', form='unformatted')
  do step = 1, 50
    write(unit) field
  end do
  close(unit)
end subroutine

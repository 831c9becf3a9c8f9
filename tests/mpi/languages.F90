! Built once for each of the three Fortran bindings. It also calls MPI from C.
program languages
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: request
#else
#if !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: request
#endif
  interface
    subroutine barrier_from_c() bind(c)
    end subroutine
  end interface
  integer :: rank, error, values(3), received(8)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  values = rank + 1
  call MPI_Irecv(received, 8, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, request, error)
  call MPI_Send(values, 3, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (any(values /= 3)) error stop
  call barrier_from_c()
  call MPI_Finalize(error)
end program

! allreduce NAME COUNT: as `operations allreduce`, through the mpi_f08 binding.
program allreduce
    use mpi_f08
    implicit none
    character(len=20) :: text
    integer :: repeats, index
    double precision :: one = 1, total, start
    call MPI_Init()
    call get_command_argument(2, text)
    read (text, *) repeats
    start = MPI_Wtime()
    do index = 1, repeats
        call MPI_Allreduce(one, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    end do
    print '(a, f0.3)', 'each: ', (MPI_Wtime() - start) * 1d9 / repeats
    call MPI_Finalize()
end program

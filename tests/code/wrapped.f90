! One wrapper, called from two places. Rank 1 has more work before the second only.
module work
    use mpi
    implicit none
    double precision, volatile :: sink = 0
contains
    subroutine global_sum()
        double precision :: one, total
        integer :: error
        one = 1
        call MPI_Allreduce(one, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
        sink = total
    end subroutine

    subroutine even_work()
        integer :: step
        do step = 1, 1000000
            sink = sink + 1
        end do
    end subroutine

    subroutine uneven_work(steps)
        integer, intent(in) :: steps
        integer :: step
        do step = 1, steps
            sink = sink * 0.5d0 + 1
        end do
    end subroutine
end module

program wrapped
    use work
    implicit none
    integer :: rank, error, round
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    do round = 1, 20
        call even_work()
        call global_sum()  ! balanced
        call uneven_work(merge(12000000, 1000, rank == 1))
        call global_sum()  ! after the imbalance
    end do
    call MPI_Finalize(error)
end program

program phased
    use rankscope
    implicit none
    character(20) :: padded = "solver"
    integer :: step

    do step = 1, 3
        call rankscope_begin(padded)
        call rankscope_end()
    end do
end program

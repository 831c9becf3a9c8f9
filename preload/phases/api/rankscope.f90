! Names the phases of a program for rankscope. Compile this file with the program.
!
!     use rankscope
!     call rankscope_begin("solver")
!     ...
!     call rankscope_end()
!
! Without the preload the calls do nothing. You may copy this file into your project.
module rankscope
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: rankscope_begin, rankscope_end

    interface
        function dlsym(handle, symbol) bind(C, name="dlsym")
            import :: c_char, c_funptr, c_ptr
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: symbol(*)
            type(c_funptr) :: dlsym
        end function
    end interface

    abstract interface
        subroutine tracer_function(name) bind(C)
            import :: c_char
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
    end interface

    ! Threads that race to set one of these store the same address.
    procedure(tracer_function), pointer :: begin_phase => null(), end_phase => null()

contains

    ! Begins a phase on the calling thread. Trailing blanks are no part of the name. Phases may nest.
    subroutine rankscope_begin(name)
        character(*), intent(in) :: name
        character(len_trim(name) + 1, kind=c_char) :: terminated
        if (.not. associated(begin_phase)) call find("rankscope_phase_begin", begin_phase)
        terminated = name
        terminated(len(terminated):) = c_null_char
        call begin_phase(terminated)
    end subroutine

    ! Ends the calling thread's innermost phase.
    subroutine rankscope_end()
        if (.not. associated(end_phase)) call find("rankscope_phase_end", end_phase)
        call end_phase(c_null_char)
    end subroutine

    subroutine find(symbol, known)
        character(*), intent(in) :: symbol
        procedure(tracer_function), pointer, intent(inout) :: known
        type(c_funptr) :: found
        found = dlsym(c_null_ptr, symbol // c_null_char)
        if (c_associated(found)) then
            call c_f_procpointer(found, known)
        else
            known => nothing
        end if
    end subroutine

    subroutine nothing(name) bind(C, name="rankscope_nothing")
        character(kind=c_char), intent(in) :: name(*)
        if (name(1) == c_null_char) return
    end subroutine

end module

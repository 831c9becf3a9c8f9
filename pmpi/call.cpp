#include "pmpi/call.hpp"

#include "pmpi/open_calls.hpp"

#include "preload/runtime/once.hpp"

namespace rankscope::mpi {

Call::Beginning Call::begin_unshown(Thread& thread, Treatment treatment, Caller caller) {
    static constexpr Region stand_in{"MPI (excluded call)", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION};
    if (thread.open_mpi_calls() != 0)
        thread.mpi_callers[thread.open_mpi_calls() - 1] |= OpenCall::without_enter;
    return {thread.now(), treatment == Treatment::under_stand_in ? thread.site(stand_in, caller) : 0,
            treatment};
}

void Call::note_omission(Thread& thread) {
    if (static Once note; note.is_first()) thread.write(journal::MessageOmitted{});
}

}  // namespace rankscope::mpi

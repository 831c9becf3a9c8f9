#include "pmpi/call.hpp"

#include "preload/runtime/once.hpp"

namespace rankscope::mpi {

Call::Beginning Call::begin_unshown(Thread& thread, Treatment treatment, Caller caller) {
    static constexpr Region stand_in{"MPI (excluded call)", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION};
    return {thread.now(), treatment == Treatment::under_stand_in ? thread.site(stand_in, caller) : 0,
            treatment};
}

void Call::note_omission(Thread& thread) {
    if (static Once note; note.is_first()) thread.write(journal::MessageOmitted{});
}

}  // namespace rankscope::mpi

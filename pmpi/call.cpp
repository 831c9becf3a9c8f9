#include "pmpi/call.hpp"

#include "pmpi/open_calls.hpp"
#include "preload/runtime/once.hpp"

namespace rankscope::mpi {

Call::Beginning Call::begin_unrecorded(Thread& thread, Treatment treatment, Caller caller) {
    static constexpr Region excluded{"MPI (excluded call)", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION};
    if (auto& calls = thread.state<OpenCalls>(); calls.depth != 0)
        calls.innermost() |= OpenCalls::without_enter;
    const Beginning beginning{
        thread.now(), treatment == Treatment::anonymous ? thread.site(excluded, caller) : 0, treatment};
    return beginning.site != PathCache::unknown ? beginning : begin_omitted(thread, caller);
}

Call::Beginning Call::begin_omitted(Thread& thread, Caller caller) {
    has_omitted_calls = true;
    return begin_unrecorded(thread, Treatment::dropped, caller);
}

void Call::note_omission(Thread& thread) {
    if (static Once note; note.is_first()) thread.write(journal::MessageOmitted{});
}

}  // namespace rankscope::mpi

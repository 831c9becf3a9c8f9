#include "pmpi/call.hpp"

namespace rankscope::mpi {

Call::Call(Thread& thread, const Region& region, Caller caller) : thread_(thread) {
    const uint32_t site = thread.site(region, caller);
    entered_ = thread.boundary();
    thread.write(journal::Enter{entered_, site});
    ++thread.mpi_depth;
}

Call::~Call() {
    thread_.write(journal::Leave{returned()});
    --thread_.mpi_depth;
}

}  // namespace rankscope::mpi

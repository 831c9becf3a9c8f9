#pragma once

// The two ways from journals and parts to an archive. Each can be killed at any moment and repeated.

#include "writers/run/run_use.hpp"

namespace rankscope::otf2 {

// For the last user to leave the run: seals it, unless a rank has died. Returns a warning, or "".
std::string seal_as_last_user(const journal::RunDirectory& run);

void refuse_if_running(const journal::RunDirectory& run);
std::unique_ptr<journal::RunLock> take_over_or_refuse(const journal::RunDirectory& run,
                                                      journal::Observer& observer);

// A quick check for a rank without a part, or parts without a seal.
bool needs_recovery(const journal::RunDirectory& run);

// One of several processes that recover a run together.
struct RecoveryWorker {
    uint32_t index = 0;
    uint32_t count = 1;
};

// Makes an archive of whatever a dead run has left. Returns warnings. Throws if the run is alive.
std::vector<std::string> recover(const journal::RunDirectory& run, RecoveryWorker worker = {});

}  // namespace rankscope::otf2

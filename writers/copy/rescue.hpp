#pragma once

// A process that is killed along with its companion leaves its local journal on its host.

#include "writers/run/run_directory.hpp"

namespace rankscope::journal {

// Whether the run has such a journal here, or has been given the rest of one since it was last recovered.
bool has_more_to_recover(const RunDirectory& run);

// Completes the journal from its local journal, if that is here, and removes the latter.
void rescue(const std::filesystem::path& stem);

// Does so for all that this account has left on this host. Those whose run is gone are only removed.
void rescue_all_on_this_host();

}  // namespace rankscope::journal

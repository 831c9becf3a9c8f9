#pragma once

// The two ways from journals to an archive. Each can be killed at any moment and repeated.

#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// At the end of a process: publishes its journal, and seals the archive if that was the last.
// `lock` is the process's open run file. Returns a warning, or "".
std::string finish_process(const std::filesystem::path& journal_stem, const journal::File& lock);

bool is_running(const journal::RunDirectory& run);
void refuse_if_running(const journal::RunDirectory& run);

// A quick check for a rank without a part, or parts without a seal.
bool needs_recovery(const journal::RunDirectory& run);

// One of several processes that recover a run together.
struct Share {
    uint32_t index = 0;
    uint32_t count = 1;
};

// Makes an archive of whatever a dead run has left. Returns warnings. Throws if the run is alive.
std::vector<std::string> recover(const journal::RunDirectory& run, Share share = {});

}  // namespace rankscope::otf2

#pragma once

#include "writers/run/run_directory.hpp"

namespace rankscope::journal {

// `identity` is any text that the processes of one run have in common.
std::string run_id(const std::string& identity);

struct RunRequest {
    std::string id;                // the same in all processes of the run
    std::filesystem::path wanted;  // empty for a fresh name
    std::filesystem::path start_directory;
    std::string program;
    bool alone;
    std::string tag;
    bool starts_mpi = false;
};

struct RunClaim {
    RunDirectory directory;
    File running_lock;
    File in_use_lock;
    bool first;  // this process made the directory
    // Set if the run could not have the directory that it wanted.
    std::string occupied_by;
};

// Finds the run's directory, or makes it. An earlier run in its place is moved beside it.
RunClaim claim_run_directory(const RunRequest& request);

// The runs that asked for `output` and have that tag or that id, wherever they went. The oldest comes first.
std::vector<RunDirectory> find_runs(const std::string& output, const std::string& tag, const std::string& id);

}  // namespace rankscope::journal

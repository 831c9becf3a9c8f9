#pragma once

#include "writers/run/run_directory.hpp"

namespace rankscope::journal {

// `identity` is any text that the processes of one run have in common.
std::string run_id(const std::string& identity);

struct RunRequest {
    std::string id;      // the same in all processes of the run
    std::string wanted;  // an absolute path, or empty for a fresh name
    std::string start_directory;
    std::string program;
    std::string tag;
    bool alone = true;
    bool is_fragment = false;
    bool starts_mpi = false;
    auto fields() {
        return std::tie(id, wanted, start_directory, program, tag, alone, is_fragment, starts_mpi);
    }
};

struct RunClaim {
    RunDirectory directory;
    RunName name;
    bool first;  // this process made the directory
    // Set if the run could not have the directory that it wanted.
    std::string occupied_by;
};

// Where a later run of the same name moves the directory.
std::filesystem::path path_aside(const RunDirectory& directory, const RunName& name);

// A directory with anything else in it is never moved or removed.
bool holds_only_a_run(const RunDirectory& directory);

// Finds the run's directory, or makes it. An earlier run in its place is moved beside it.
RunClaim claim_run_directory(const RunRequest& request);

// The runs that asked for `output` and have that tag or that id, wherever they went. The oldest comes first.
std::vector<RunDirectory> find_runs(const std::string& output, const std::string& tag, const std::string& id);

}  // namespace rankscope::journal

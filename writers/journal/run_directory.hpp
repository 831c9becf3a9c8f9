#pragma once

#include <optional>
#include <vector>

#include "writers/journal/file.hpp"

namespace rankscope::journal {

// The directory of one run. Its processes never communicate: all that they agree on, they find here.
class RunDirectory {
public:
    // Names the run. Each process of the run holds a shared lock on it until its journal is converted.
    static constexpr const char* run_file = ".rankscope-run";
    static constexpr off_t in_use_byte = 0;
    static constexpr off_t sealing_byte = 1;

    explicit RunDirectory(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path run() const { return path_ / run_file; }
    std::filesystem::path anchor() const { return path_ / "traces.otf2"; }
    // All that is not part of the archive. It goes once the archive is whole.
    std::filesystem::path journals() const { return path_ / "journals"; }
    // What a rank publishes once its events are in place. Processes that never started MPI stand apart.
    std::filesystem::path part(uint32_t rank, bool uses_mpi) const;

    // The journals' paths, without their suffixes.
    std::vector<std::filesystem::path> journal_stems() const;

    // True for the first process of the run that raises the flag.
    bool raise_flag(std::string_view name) const;
    bool has_flag(std::string_view name) const;
    static constexpr std::string_view mpi_flag = "mpi";

    // Removes the link through which the ranks agreed on a fresh name, if there is one.
    void remove_name_link() const;

private:
    std::filesystem::path path_;
};

struct RunRequest {
    std::string id;                // the same in all processes of the run
    std::filesystem::path wanted;  // empty for a fresh name
    std::filesystem::path start_directory;
    std::string program;
    bool alone;
};

struct RunClaim {
    RunDirectory directory;
    File lock;
    bool first;  // this process made the directory
    // Set if the run could not have the directory that it wanted.
    std::string occupied_by;
};

// Finds the run's directory, or makes it. An earlier run in its place is moved beside it.
RunClaim claim_run_directory(const RunRequest& request);

}  // namespace rankscope::journal

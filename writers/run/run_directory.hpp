#pragma once

#include <optional>
#include <vector>

#include "writers/journal/file.hpp"
#include "writers/run/archive_files.hpp"

namespace rankscope::journal {

// The run file has a line for each of these.
struct RunName {
    std::string id;
    std::string suffix;  // that the directory gets when a later run moves it aside
    std::string tag;
    bool is_fragment = false;  // nothing identifies the job, so some of its ranks may be in other directories

    // Nothing while the file is still being written.
    static std::optional<RunName> read(const File& file);
    void write(const File& file) const;
};

// The link through which the ranks of a run agree on a fresh name for its directory, or on whether to take an
// earlier run's place.
std::filesystem::path name_link(const std::filesystem::path& parent, const std::string& id);

// The directory of one run. Its processes never communicate: all that they agree on, they find here.
class RunDirectory {
public:
    static constexpr const char* journals_name = "journals";
    // The journals, while they are being removed.
    static constexpr const char* trash = ".rankscope-trash";
    static constexpr const char* run_file = ".rankscope-run";
    // Made by the one `rankscope run` that reports, where each rank has its own.
    static constexpr const char* reported_file = ".rankscope-reported";
    static constexpr const char* users_name = "users";

    explicit RunDirectory(std::filesystem::path path) : path_(std::move(path)) {}

    static RunDirectory of_journal(const std::filesystem::path& stem) {
        return RunDirectory(stem.parent_path().parent_path());
    }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path run() const { return path_ / run_file; }
    std::filesystem::path anchor() const { return path_ / archive_files::anchor; }
    // All that is not part of the archive. It goes once the archive is whole.
    std::filesystem::path journals() const { return path_ / journals_name; }
    // Has a Presence for each process that may add to the run, and is removed by the last of them.
    std::filesystem::path users() const { return journals() / users_name; }
    std::filesystem::path lock() const { return journals() / "lock"; }
    // What a rank publishes once its events are in place. Processes that never started MPI stand apart.
    std::filesystem::path part(uint32_t rank, bool uses_mpi) const;

    struct Listing {
        std::vector<std::filesystem::path> parts;  // sorted, so that those of MPI ranks come last
        std::vector<std::filesystem::path> journal_stems;
    };
    Listing list() const;
    std::vector<std::filesystem::path> parts() const { return list().parts; }
    std::vector<std::filesystem::path> journal_stems() const { return list().journal_stems; }

    static std::string new_journal_name(uint32_t launcher_rank);
    static uint32_t launcher_rank(const std::filesystem::path& journal_stem);

    // Work in progress, which a killed process leaves behind.
    std::filesystem::path staging_path(const std::string& name) const;
    void remove_leftovers() const;
    void remove_journals() const;

    std::optional<RunName> name() const;

    // True for the first process of the run that raises the flag. For the others, errno is EEXIST.
    bool raise_flag(std::string_view name) const;
    bool has_flag(std::string_view name) const;
    void lower_flag(std::string_view name) const;
    static constexpr std::string_view mpi_flag = "mpi";
    static constexpr std::string_view rescued_flag = "rescued";
    // So that the job says each thing once.
    static std::string flag_for_saying(std::string_view text);

    void remove_name_link() const;

private:
    std::filesystem::path flag(std::string_view name) const;

    std::filesystem::path path_;
};

}  // namespace rankscope::journal

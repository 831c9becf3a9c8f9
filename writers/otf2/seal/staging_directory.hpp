#pragma once

#include <unistd.h>

#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// A private directory for the OTF2 library to write an archive in. Only whole files are moved from it into
// the run's archive, so a kill or a full disk never leaves half of one there.
class StagingDirectory {
public:
    explicit StagingDirectory(const journal::RunDirectory& run)
        : run_(run), path_(run.staging_path(journal::random_name())) {
        create_directory(path_);
    }
    StagingDirectory(const StagingDirectory&) = delete;
    ~StagingDirectory() {
        const std::filesystem::path locations = path_ / archive_files::locations;
        if (rmdir(locations.c_str()) == 0 && rmdir(path_.c_str()) == 0) return;
        std::error_code ignored;
        // A file that the OTF2 library still has open would go on taking its room.
        for (const auto& file : std::filesystem::directory_iterator(locations, ignored))
            resize_file(file, 0, ignored);
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    // `file` is relative to both directories.
    void move_into_run(const std::filesystem::path& file) const { rename(path_ / file, run_.path() / file); }

    // Removes it, unless this directory is gone. A process that was suspended may have lost the run to
    // another.
    void take_from_run(const std::filesystem::path& file) const {
        if (::rename((run_.path() / file).c_str(), (path_ / "replaced").c_str()) != 0 && errno != ENOENT)
            journal::throw_errno(run_.path() / file);
    }

private:
    const journal::RunDirectory& run_;
    std::filesystem::path path_;
};

}  // namespace rankscope::otf2

#pragma once

#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// A private directory to write an archive in. Only whole files are moved from it into the run's archive,
// so a kill or a full disk never leaves half of one there.
class StagingDirectory {
public:
    explicit StagingDirectory(const journal::RunDirectory& run)
        : run_(run), path_(run.staging_path(journal::random_name())) {
        create_directory(path_);
    }
    StagingDirectory(const StagingDirectory&) = delete;
    ~StagingDirectory() {
        std::error_code ignored;
        // A file that the OTF2 library still has open would go on taking its room.
        for (const auto& file :
             std::filesystem::directory_iterator(path_ / archive_files::locations, ignored))
            resize_file(file, 0, ignored);
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    void move_location_files() const {
        create_directory(run_.path() / archive_files::locations);
        // Listed first: a directory that changes while it is read may skip entries on some file systems.
        const std::vector<std::filesystem::path> files(
            std::filesystem::directory_iterator(path_ / archive_files::locations), {});
        for (const std::filesystem::path& file : files)
            rename(file, run_.path() / archive_files::locations / file.filename());
    }

private:
    const journal::RunDirectory& run_;
    std::filesystem::path path_;
};

}  // namespace rankscope::otf2

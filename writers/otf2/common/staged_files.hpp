#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// Files of a run that are written under other names. Only whole files are moved into place, so a kill or a
// full disk never leaves half of one there.
class StagedFiles {
public:
    explicit StagedFiles(const journal::RunDirectory& run) : run_(run) {}
    StagedFiles(const StagedFiles&) = delete;
    ~StagedFiles() {
        for (const std::filesystem::path& file : files_) unlink(staged(file).c_str());
    }

    const journal::RunDirectory& run() const { return run_; }

    // Where to write what will be `file`.
    std::filesystem::path add(const std::filesystem::path& file) { return staged(files_.emplace_back(file)); }

    // In the order in which they were added.
    void move_into_place() {
        for (const std::filesystem::path& file : files_) {
            if (::rename(staged(file).c_str(), file.c_str()) == 0) continue;
            mkdir(file.parent_path().c_str(), 0777);
            rename(staged(file), file);
        }
        files_.clear();
    }

private:
    std::filesystem::path staged(const std::filesystem::path& file) const {
        return run_.staging_path(prefix_ + file.filename().string());
    }

    const journal::RunDirectory& run_;
    std::string prefix_ = journal::random_name() + "-";
    std::vector<std::filesystem::path> files_;
};

}  // namespace rankscope::otf2

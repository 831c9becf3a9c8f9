#pragma once

#include <filesystem>
#include <string>

namespace rankscope {

// Where a process's journal files go.
struct JournalPath {
    std::filesystem::path stem;
    std::string problem;  // why the configured directory could not be used

    // `directory` is the config's, which may name environment variables. If it is used, links to the files
    // stand at `stem_in_run`, where they would otherwise be.
    static JournalPath choose(const std::string& directory, const std::filesystem::path& stem_in_run);
};

}  // namespace rankscope

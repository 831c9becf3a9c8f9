#include "preload/runtime/journal_path.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "config/path.hpp"
#include "preload/shim/interface.hpp"
#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"

namespace rankscope {
namespace fs = std::filesystem;

JournalPath JournalPath::choose(const std::string& directory, const fs::path& stem_in_run) try {
    if (directory.empty()) return {stem_in_run, ""};
    // Each host has its own value of a variable such as TMPDIR, so only a rank can expand it.
    const fs::path local = fs::path(rankscope_shim.start_directory) /
                           config::expand_path({directory, "journal.directory"}, config::Source::file);
    fs::create_directories(local);
    if (access(local.c_str(), W_OK | X_OK) != 0) journal::throw_errno(local);
    // The directory may be shared with other users.
    const fs::path stem = local / ("rankscope-" + journal::random_name());
    for (const auto file : journal::journal_files) fs::create_symlink(file(stem), file(stem_in_run));
    return {stem, ""};
} catch (const std::runtime_error& failure) {
    return {stem_in_run, fmt::format("cannot keep journals in {} ({}); they stay in the output directory",
                                     directory, failure.what())};
}

}  // namespace rankscope

#include "writers/run/run_directory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "config/text/text.hpp"
#include "writers/journal/format.hpp"

namespace rankscope::journal {
namespace fs = std::filesystem;
namespace {

constexpr const char* fragment_line = "\nfragment of a job\n";
constexpr const char* staging_suffix = ".staged";

std::vector<fs::path> sorted_files(const fs::path& directory) {
    std::error_code gone;
    std::vector<fs::path> files(fs::directory_iterator(directory, gone), {});
    std::sort(files.begin(), files.end());
    return files;
}

}  // namespace

std::optional<RunName> RunName::read(const File& file) {
    const std::string text = file ? file.read_all() : "";
    const std::vector<std::string> lines = split(text, '\n');
    const size_t whole_lines = lines.size() - 1;
    if (whole_lines < 3 || (lines[0] + lines[1]).find('/') != std::string::npos) return {};
    return RunName{lines[0], lines[1], lines[2], text.ends_with(fragment_line)};
}

void RunName::write(const File& file) const {
    file.write_at(0, fmt::format("{}\n{}\n{}{}", id, suffix, tag, is_fragment ? fragment_line : "\n"));
}

fs::path name_link(const fs::path& parent, const std::string& id) {
    return parent / (".rankscope-" + id);
}

fs::path RunDirectory::part(uint32_t rank, bool uses_mpi) const {
    return journals() / fmt::format("{}-{}.part", uses_mpi ? "rank" : "process", rank);
}

RunDirectory::Listing RunDirectory::list() const {
    Listing listing;
    for (fs::path& file : sorted_files(journals())) {
        if (file.extension() == ".part") listing.parts.push_back(file);
        if (file.extension() == blocks_suffix) listing.journal_stems.push_back(file.replace_extension());
    }
    return listing;
}

std::string RunDirectory::new_journal_name(uint32_t launcher_rank) {
    return fmt::format("{}-{}", launcher_rank, random_name());
}

uint32_t RunDirectory::launcher_rank(const fs::path& journal_stem) {
    return static_cast<uint32_t>(strtoul(journal_stem.filename().c_str(), nullptr, 10));
}

fs::path RunDirectory::staging_path(const std::string& name) const {
    return journals() / (name + staging_suffix);
}

void RunDirectory::remove_leftovers() const {
    for (const fs::path& file : sorted_files(journals())) {
        if (file.extension() == staging_suffix) remove_all(file);
    }
}

// All at once: were some parts gone and others not, a later seal would take the gone for missing ranks.
void RunDirectory::remove_journals() const {
    const fs::path removed = path_ / trash;
    if (rename(journals().c_str(), removed.c_str()) != 0) {
        remove_all(removed);
        rename(journals(), removed);
    }
    // A network file system keeps a file that is still open under another name for a moment.
    for (useconds_t pause = 1000; pause < 1'000'000; usleep(pause *= 2)) {
        std::error_code gone;
        for (const fs::path& file : sorted_files(removed)) {
            if (unlink(file.c_str()) != 0) remove_all(file, gone);
        }
        if (rmdir(removed.c_str()) == 0 || errno == ENOENT) return;
    }
}

std::optional<RunName> RunDirectory::name() const {
    return RunName::read(File::try_open(run(), O_RDONLY));
}

fs::path RunDirectory::flag(std::string_view name) const {
    return journals() / fmt::format("{}.flag", name);
}

bool RunDirectory::raise_flag(std::string_view name) const {
    return static_cast<bool>(File::try_open(flag(name), O_WRONLY | O_CREAT | O_EXCL));
}

bool RunDirectory::has_flag(std::string_view name) const {
    return exists(flag(name));
}

void RunDirectory::lower_flag(std::string_view name) const {
    unlink(flag(name).c_str());
}

std::string RunDirectory::flag_for_saying(std::string_view text) {
    return fmt::format("said-{:08x}", checksum(text.data(), text.size()));
}

void RunDirectory::remove_name_link() const {
    if (const auto own = name()) unlink(name_link(path_ / "..", own->id).c_str());
}

}  // namespace rankscope::journal

#include "writers/run/run_directory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "writers/journal/format.hpp"

namespace rankscope::journal {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> sorted_files(const fs::path& directory, const char* extension) {
    std::vector<fs::path> files;
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, gone)) {
        if (entry.path().extension() == extension) files.push_back(entry);
    }
    std::sort(files.begin(), files.end());
    return files;
}

}  // namespace

std::optional<RunName> RunName::read(const File& file) {
    const std::string text = file ? file.read_all() : "";
    const size_t first = text.find('\n');
    const size_t second = text.find('\n', first + 1);
    if (std::count(text.begin(), text.end(), '\n') < 3 || text.find('/') < second) return {};
    return RunName{text.substr(0, first), text.substr(first + 1, second - first - 1),
                   text.substr(second + 1, text.size() - second - 2)};
}

void RunName::write(const File& file) const {
    file.write_at(0, fmt::format("{}\n{}\n{}\n", id, suffix, tag));
}

fs::path name_link(const fs::path& parent, const std::string& id) {
    return parent / (".rankscope-" + id);
}

fs::path RunDirectory::part(uint32_t rank, bool uses_mpi) const {
    return journals() / fmt::format("{}-{}.part", uses_mpi ? "rank" : "process", rank);
}

std::vector<fs::path> RunDirectory::parts() const {
    return sorted_files(journals(), ".part");
}

fs::path RunDirectory::new_journal_stem(uint32_t launcher_rank) const {
    return journals() / fmt::format("{}-{}", launcher_rank, random_name());
}

std::vector<fs::path> RunDirectory::journal_stems() const {
    std::vector<fs::path> stems = sorted_files(journals(), blocks_suffix);
    for (fs::path& stem : stems) stem.replace_extension();
    return stems;
}

uint32_t RunDirectory::launcher_rank(const fs::path& journal_stem) {
    return static_cast<uint32_t>(strtoul(journal_stem.filename().c_str(), nullptr, 10));
}

fs::path RunDirectory::new_staging_directory() const {
    return journals() / (random_name() + ".draft");
}

void RunDirectory::remove_leftovers() const {
    for (const fs::path& staging : sorted_files(journals(), ".draft")) remove_all(staging);
    remove_all(path_ / trash);
}

// All at once: were some parts gone and others not, a later seal would take the gone for missing ranks.
void RunDirectory::remove_journals() const {
    rename(journals(), path_ / trash);
    std::error_code still_open;  // on NFS
    remove_all(path_ / trash, still_open);
}

std::optional<RunName> RunDirectory::name() const {
    return RunName::read(File::try_open(run(), O_RDONLY));
}

bool RunDirectory::raise_flag(std::string_view name) const {
    return static_cast<bool>(
        File::try_open(journals() / fmt::format("{}.flag", name), O_WRONLY | O_CREAT | O_EXCL));
}

bool RunDirectory::has_flag(std::string_view name) const {
    return exists(journals() / fmt::format("{}.flag", name));
}

bool RunDirectory::is_first_to_say(std::string_view topic, uint32_t rank) const {
    // On a full disk even the flag may not fit.
    return raise_flag(fmt::format("said-{:08x}", checksum(topic.data(), topic.size()))) ||
           (errno != EEXIST && rank == 0);
}

void RunDirectory::remove_name_link() const {
    if (const auto own = name()) unlink(name_link(path_ / "..", own->id).c_str());
}

}  // namespace rankscope::journal

#include "writers/journal/code_files.hpp"

#include <sys/utsname.h>

#include <algorithm>

namespace rankscope::journal {
namespace {

// Each host may have a copy of its own, made at another time.
bool is_other_hosts_twin(const Contents& contents, const struct stat& file, FileStamp stamp) {
    utsname system{};
    uname(&system);
    const auto start_s = static_cast<time_t>(contents.first_reading.wall_ns / 1'000'000'000);
    return contents.process.host != system.nodename && FileStamp::of(file).size == stamp.size &&
           file.st_ctime <= start_s;
}

}  // namespace

std::string code_file(const Contents& contents, uint32_t module) {
    const ModuleDefinition& definition = contents.modules[module];
    const auto stamped = std::ranges::find(contents.stamps, module, &ModuleStamp::id);
    if (stamped == contents.stamps.end()) return definition.path;
    const FileStamp stamp = stamped->stamp;

    struct stat file {};
    const bool exists = stat(definition.path.c_str(), &file) == 0;
    if (exists && FileStamp::of(file) == stamp) return definition.path;
    std::string copy = contents.directory / stamp.name_of_copy(definition.path);
    if (struct stat unused{}; stat(copy.c_str(), &unused) == 0) return copy;
    // A build-id is compared when the file is read.
    return !definition.build_id.empty() || (exists && is_other_hosts_twin(contents, file, stamp))
               ? definition.path
               : "";
}

}  // namespace rankscope::journal

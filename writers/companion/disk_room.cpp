#include "writers/companion/disk_room.hpp"

#include <sys/statvfs.h>

#include <algorithm>

namespace rankscope::companion {
namespace {

constexpr int64_t mebibyte = 1 << 20;
constexpr int64_t plenty = INT64_MAX / 4;

// The free bytes beyond those left to the application.
int64_t spare_bytes(const std::filesystem::path& directory) {
    struct statvfs disk {};
    if (statvfs(directory.c_str(), &disk) != 0 || disk.f_blocks == 0) return plenty;
    const uint64_t reserve = std::min<uint64_t>(disk.f_blocks * disk.f_frsize / 10, 256 * mebibyte);
    return static_cast<int64_t>(std::min<uint64_t>(disk.f_bavail * disk.f_frsize, plenty) - reserve);
}

}  // namespace

DiskRoom::DiskRoom(journal::Control& control, std::filesystem::path archive_directory,
                   std::filesystem::path journal_directory)
    : control_(control),
      archive_directory_(std::move(archive_directory)),
      journal_directory_(std::move(journal_directory)) {}

void DiskRoom::update() {
    const uint64_t spent = control_.spent;
    if (std::exchange(ranks_, control_.ranks) == control_.ranks && spent < next_check_) return;
    int64_t room = spare_bytes(archive_directory_) / ranks_ - static_cast<int64_t>(spent);
    if (!journal_directory_.empty()) room = std::min(room, spare_bytes(journal_directory_) / ranks_);
    room = std::max<int64_t>(room, 0);
    // The journal takes at most half as much as the archive.
    control_.affordable = spent + room / 3 * 2;
    next_check_ = spent + std::clamp(room / 4, mebibyte / 4, 256 * mebibyte);
}

}  // namespace rankscope::companion

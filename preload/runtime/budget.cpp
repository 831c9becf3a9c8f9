#include "preload/runtime/budget.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>

namespace rankscope {
namespace {

constexpr uint64_t mebibyte = 1 << 20;

// The free bytes beyond those left to the application.
int64_t spare_bytes(const std::filesystem::path& directory) {
    struct statvfs disk {};
    if (statvfs(directory.c_str(), &disk) != 0 || disk.f_blocks == 0) return INT64_MAX;
    const uint64_t reserve = std::min<uint64_t>(disk.f_blocks * disk.f_frsize / 10, 256 * mebibyte);
    return static_cast<int64_t>(disk.f_bavail * disk.f_frsize - reserve);
}

}  // namespace

Budget::Budget(const config::Recording& config, uint32_t ranks, std::filesystem::path archive_directory,
               std::filesystem::path journal_directory)
    : limit_(std::min(config.rank_limit_mib * mebibyte, config.job_limit_mib * mebibyte / ranks)),
      ranks_(ranks),
      archive_directory_(std::move(archive_directory)),
      journal_directory_(std::move(journal_directory)) {
    rlimit file_size{};
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < limit_) {
        limit_ = file_size.rlim_cur;
        limited_by_ = journal::Stop::file_size_limit;
    }
}

bool Budget::spend(uint64_t journal_bytes, uint64_t boundaries, size_t counters) noexcept {
    // What OTF2 will make of it, rounded up: a timestamp, a record and its call path, and a Metric record.
    const uint64_t bytes = 2 * journal_bytes + boundaries * (24 + (counters > 0 ? 3 + 6 * counters : 0));
    const uint64_t spent = spent_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
    if (spent + bytes > limit_) return is_spent_ = true;
    return spent > next_disk_check_.load(std::memory_order_relaxed);
}

journal::Stop Budget::reason_to_stop() noexcept {
    if (is_spent_) return limited_by_;
    return disk_has_room(spent_) ? journal::Stop::none : journal::Stop::disk_nearly_full;
}

bool Budget::disk_has_room(uint64_t spent) noexcept {
    const int64_t room = std::min(spare_bytes(archive_directory_) / ranks_ - static_cast<int64_t>(spent),
                                  spare_bytes(journal_directory_) / ranks_);
    if (room <= 0) return false;
    // Asking a parallel file system is dear, so it is asked more often only as the room runs out.
    next_disk_check_ = spent + std::min<uint64_t>(room / 4, 256 * mebibyte);
    return true;
}

}  // namespace rankscope

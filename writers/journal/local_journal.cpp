#include "writers/journal/local_journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace rankscope::journal {
namespace fs = std::filesystem;
namespace {

constexpr const char* directory = "/dev/shm";
// A smaller one, as containers have, is left to MPI.
constexpr uint64_t least_room = uint64_t{256} << 20;

// Bytes of the live file that are locked for as long as these two live.
constexpr off_t process_byte = 0;
constexpr off_t companion_byte = 1;

std::string prefix() {
    return fmt::format("rankscope-{}-", geteuid());
}

fs::path live_path(const std::string& name) {
    return live_file(fs::path(directory) / (prefix() + name));
}

fs::path queue_path(const std::string& name) {
    return live_path(name).replace_extension(".queue");
}

// The lock belongs to the open file, so a mapping keeps it even if the descriptor is closed.
int lock_command(const File& file, int command, struct flock& lock, off_t byte) {
    lock = {};
    lock.l_type = F_WRLCK;
    lock.l_start = byte;
    lock.l_len = 1;
    return fcntl(file.descriptor(), command, &lock);
}

bool try_lock(const File& file, off_t byte) {
    struct flock lock {};
    return lock_command(file, F_OFD_SETLK, lock, byte) == 0;
}

void reserve(const File& file, uint64_t offset, size_t size) {
    file.write_at(offset + size - 1, std::string(1, '\0'));  // this minds `ulimit -f`
    if (const int error =
            posix_fallocate(file.descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size)))
        throw std::system_error(error, std::generic_category(), "cannot reserve memory for the journal");
}

void* map(const File& file, uint64_t offset, size_t size) {
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file.descriptor(),
                         static_cast<off_t>(offset));
    if (mapping == MAP_FAILED) throw_errno("cannot map the journal");
    return mapping;
}

File create_file(const fs::path& path, bool with_name) {
    File file = with_name ? File::try_open(path, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR) : File();
    if (!file) file = File(static_cast<int>(syscall(SYS_memfd_create, path.filename().c_str(), MFD_CLOEXEC)));
    if (!file) throw_errno("cannot keep a journal in memory");
    return file;
}

// Anyone may put files in the directory.
File open_own(const fs::path& path, struct stat& status) {
    File file = File::try_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    const bool is_own = file && fstat(file.descriptor(), &status) == 0 && status.st_uid == geteuid();
    return is_own ? std::move(file) : File();
}

void remove_files(const std::string& name) {
    unlink(queue_path(name).c_str());
    unlink(live_path(name).c_str());
}

}  // namespace

fs::path Control::find_stem() const {
    for (const char* path : {stem, stem_aside}) {
        if (*path != '\0' && exists(blocks_file(path))) return path;
    }
    return {};
}

LocalJournal::LocalJournal(std::string name, File live, File queue)
    : name_(std::move(name)),
      live_(std::move(live)),
      queue_(std::move(queue)),
      control_(static_cast<Control*>(map(live_.get(), 0, sizeof(Control)))),
      queue_front_(static_cast<char*>(map(queue_.get(), 0, queue_front_size))) {}

LocalJournal::LocalJournal(LocalJournal&& other) noexcept
    : name_(std::move(other.name_)),
      live_(std::move(other.live_)),
      queue_(std::move(other.queue_)),
      control_(std::exchange(other.control_, nullptr)),
      queue_front_(other.queue_front_) {}

LocalJournal::~LocalJournal() {
    if (control_ == nullptr) return;
    munmap(control_, sizeof(Control));
    munmap(queue_front_, queue_front_size);
}

LocalJournal LocalJournal::create(const std::string& name) try {
    struct statvfs memory {};
    const bool has_room = statvfs(directory, &memory) == 0 && memory.f_bavail * memory.f_frsize >= least_room;
    File live = create_file(live_path(name), has_room);
    if (!try_lock(live, process_byte)) throw_errno("cannot lock the journal in memory");
    reserve(live, 0, sizeof(Control));
    File queue = create_file(queue_path(name), has_room);
    reserve(queue, 0, queue_front_size);
    LocalJournal journal(name, std::move(live), std::move(queue));
    journal.control().affordable = UINT64_MAX;
    journal.control().magic = Control::expected_magic;
    return journal;
} catch (const std::system_error&) {
    remove_files(name);
    throw;
}

LocalJournal LocalJournal::adopt(const std::string& name, const File& live, File queue) {
    File own = File::open(fmt::format("/proc/self/fd/{}", live.descriptor()), O_RDWR);
    // An earlier companion of the process may be dying just now.
    for (int tries = 0; !try_lock(own, companion_byte); ++tries) {
        if (tries == 100) throw_errno("cannot lock the journal in memory");
        usleep(10'000);
    }
    return {name, std::move(own), std::move(queue)};
}

std::optional<LocalJournal> LocalJournal::abandoned(const std::string& name) {
    struct stat status {};
    File live = open_own(live_path(name), status);
    if (!live) return std::nullopt;
    uint64_t magic = 0;
    live.read_at(offsetof(Control, magic), &magic, sizeof magic);
    // Its process has only just begun, or was killed then.
    if (magic == 0 && time(nullptr) - status.st_mtime > 60) remove_files(name);
    if (magic != Control::expected_magic || status.st_size < static_cast<off_t>(sizeof(Control)) ||
        !try_lock(live, process_byte) || !try_lock(live, companion_byte))
        return std::nullopt;
    File queue = open_own(queue_path(name), status);
    if (queue && status.st_size >= static_cast<off_t>(queue_front_size))
        return LocalJournal(name, std::move(live), std::move(queue));
    remove_files(name);  // someone was killed while removing them
    return std::nullopt;
}

bool LocalJournal::exists(const std::string& name) {
    return access(live_path(name).c_str(), W_OK) == 0;
}

std::vector<std::string> LocalJournal::names() {
    std::vector<std::string> names;
    const std::string own = prefix();
    std::error_code unlisted;
    for (const fs::path& path : fs::directory_iterator(directory, unlisted)) {
        const std::string stem = path.stem();
        if (stem.starts_with(own) && path == live_path(stem.substr(own.size())))
            names.push_back(stem.substr(own.size()));
    }
    return names;
}

char* LocalJournal::map_new_buffer(uint32_t location) const {
    reserve(live(), buffer_offset(location), buffer_size);
    return static_cast<char*>(map(live(), buffer_offset(location), buffer_size));
}

bool LocalJournal::has_process() const {
    struct flock lock {};
    return lock_command(live(), F_OFD_GETLK, lock, process_byte) == 0 && lock.l_type != F_UNLCK;
}

void LocalJournal::remove() const {
    remove_files(name_);
}

void LocalJournal::abandon() noexcept {
    make_private(control_, sizeof(Control));
    make_private(queue_front_, queue_front_size);
    live_ = {};
    queue_ = {};
}

void make_private(void* mapping, size_t size) noexcept {
    [[maybe_unused]] void* same =
        mmap(mapping, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

}  // namespace rankscope::journal

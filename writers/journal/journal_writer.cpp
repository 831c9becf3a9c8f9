#include "writers/journal/journal_writer.hpp"

#include <unistd.h>

#include "config/system/signals_blocked.hpp"

namespace rankscope::journal {
namespace {

constexpr uint64_t worth_waking_for = buffer_size / 2;
// The queue grows beyond its front only while the companion or the file system lags.
constexpr uint64_t usual_queue_size = 8 * buffer_size;
constexpr uint64_t largest_queue_size = uint64_t{64} << 20;
constexpr int longest_wait_ms = 5000;

}  // namespace

JournalWriter::JournalWriter(LocalJournal& local, ProcessDefinition process, Callbacks callbacks)
    : callbacks_(std::move(callbacks)), local_(local), control_(local.control()), header_(control_.process) {
    header_.version = format_version;
    header_.rank = process.rank;
    control_.ranks = header_.ranks = process.ranks;
    header_.start_ticks = process.start.ticks;
    header_.magic = ProcessHeader::expected_magic;
    define(std::move(process));
}

char* JournalWriter::map_buffer(uint32_t location) noexcept try {
    if (closed_) return nullptr;
    char* buffer = local_.map_new_buffer(location);
    control_.locations = location + 1;
    return buffer;
} catch (const std::system_error& failure) {
    stop(Stop::write_failed, failure.code().value());
    return nullptr;
} catch (const std::exception&) {
    stop(Stop::out_of_memory, 0);
    return nullptr;
}

bool JournalWriter::try_to_queue(const BlockHeader& header, std::string_view contents) {
    const SignalsBlocked blocked;
    const std::lock_guard lock(queue_mutex_);
    const uint64_t queued = control_.queued;
    if (control_.taken == queued) {
        if (queued - control_.queue_start > usual_queue_size)
            std::ignore = ftruncate(local_.queue().descriptor(), LocalJournal::queue_front_size);
        control_.queue_start = queued;
    }
    const uint64_t offset = queued - control_.queue_start;
    const size_t size = sizeof header + contents.size();
    if (offset + size <= LocalJournal::queue_front_size) {
        std::memcpy(local_.queue_front() + offset, &header, sizeof header);
        contents.copy(local_.queue_front() + offset + sizeof header, contents.size());
    } else if (offset > largest_queue_size || !try_to_write(offset, header, contents)) {
        return false;
    }
    control_.queued = queued + size;
    return true;
}

// False if there will be room once the queue is empty.
bool JournalWriter::try_to_write(uint64_t offset, const BlockHeader& header, std::string_view contents) const
    try {
    const File& queue = local_.queue();
    queue.write_at(offset, bytes_of(header));
    queue.write_at(offset + sizeof header, contents);
    return true;
} catch (const std::system_error& failure) {
    if (offset == 0 || failure.code() == std::errc::bad_file_descriptor) throw;
    return false;
}

// A companion that is summing needs only CPU time, and is waited for. One that waits for the file system is
// not.
void JournalWriter::queue_when_there_is_room(const BlockHeader& header, std::string_view contents) {
    uint64_t summed = control_.blocks_summed;
    for (int waited_ms = 0; !try_to_queue(header, contents); ++waited_ms) {
        if (std::exchange(summed, control_.blocks_summed) != control_.blocks_summed) waited_ms = 0;
        const int error = control_.error;
        if (error != 0 || waited_ms == longest_wait_ms || closed_)
            throw std::system_error(error != 0 ? error : ETIME, std::generic_category());
        if (waited_ms % 100 == 0) callbacks_.wake_companion();
        usleep(1000);
    }
}

bool JournalWriter::append(uint32_t location, uint32_t sequence, std::string_view contents,
                           bool is_dated) noexcept try {
    if (closed_) return false;
    const BlockHeader header =
        describe_block(location, sequence, contents, is_dated ? read_clock() : ClockReading());
    queue_when_there_is_room(header, contents);
    // Records are charged a page at a time. A definition takes room in the journal, and about as much later.
    if (location == BlockHeader::definitions) control_.spent += 2 * (sizeof header + contents.size());
    if (const uint64_t taken = control_.taken; control_.queued - taken >= worth_waking_for)
        callbacks_.wake_companion();
    return true;
} catch (const std::system_error& failure) {
    stop(Stop::write_failed, failure.code().value());
    return false;
} catch (const std::exception&) {
    stop(Stop::out_of_memory, 0);
    return false;
}

void JournalWriter::stop(Stop reason, int error) noexcept {
    if (keeps_totals(reason) ? closed_.load() : closed_.exchange(true)) return;
    if (!keeps_totals(reason)) header_.failure_ticks = read_clock().ticks;
    if (Stop none = Stop::none; stop_.compare_exchange_strong(none, reason)) {
        header_.stop_ticks = read_clock().ticks;
        header_.stop_errno = error;
        std::atomic_ref(header_.stop).store(reason, std::memory_order_release);
    } else if (keeps_totals(reason)) {
        return;
    }
    callbacks_.on_stop(reason, error);
}

void JournalWriter::record_exit(int status) noexcept {
    closed_ = true;
    header_.exit = read_clock();
    header_.exit_status = status;
    std::atomic_ref(header_.exited).store(1, std::memory_order_release);
}

void JournalWriter::abandon() noexcept {
    closed_ = true;
    stop_ = Stop::write_failed;
    local_.abandon();
}

}  // namespace rankscope::journal

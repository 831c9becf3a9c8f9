#include "writers/otf2/common/event_file.hpp"

#include <fcntl.h>

#include "writers/otf2/common/byte_order.hpp"
#include "writers/otf2/common/library.hpp"

namespace rankscope::otf2 {
namespace {

#if OTF2_VERSION_MAJOR != 3
#error \
    "rankscope encodes events as OTF2 3 does. Check another version with tests/journal/event_file_test.cpp first."
#endif

constexpr uint8_t end_of_chunk = 0;
constexpr uint8_t end_of_buffer = 1;
constexpr uint8_t end_of_file = 2;
constexpr uint8_t chunk_header_id = 3;
constexpr uint8_t buffer_flush_id = 10;
constexpr uint8_t metric_id = 31;
constexpr uint8_t program_begin_id = 83;

// A chunk's header ends in the numbers of its first and last events, which count from 1.
constexpr size_t last_event_offset = 2 + sizeof(uint64_t);
// For an event's time, id and length, for what a cursor writes beyond it, and for the marks at the end.
constexpr size_t reserve = 32;
// A network file system takes a megabyte about as quickly as it takes one chunk.
constexpr size_t bytes_per_write = 4 * EventFile::chunk_size;

}  // namespace

EventFile::EventFile(const std::filesystem::path& path)
    : chunks_(new uint8_t[bytes_per_write]), chunk_(chunks_.get()) {
    begin_chunk();
    if (path.empty()) return;
    file_ = journal::File::try_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (!file_) throw_write_error(std::generic_category().message(errno));
}

void EventFile::begin_chunk() {
    limit_ = chunk_ + chunk_size - reserve;
    Cursor cursor{chunk_};
    cursor.put(chunk_header_id, little_endian);
    cursor.put_whole(events_ + 1);
    next_ = cursor.next + sizeof(uint64_t);
}

void EventFile::end_chunk() {
    Cursor{chunk_ + last_event_offset}.put_whole(events_);
}

void EventFile::write_chunks(const uint8_t* end) try {
    const size_t size = end - chunks_.get();
    if (file_) file_.write_at(file_size_, journal::bytes_of(chunks_[0], size));
    file_size_ += size;
    chunk_ = chunks_.get();
} catch (const std::system_error& failure) {
    throw_write_error(failure.code().message());
}

void EventFile::turn_chunk(uint64_t time, size_t most_bytes) {
    if (most_bytes > chunk_size / 2) throw_write_error("an event is too long");
    std::fill(next_, chunk_ + chunk_size, end_of_chunk);
    end_chunk();
    chunk_ += chunk_size;
    if (chunk_ == chunks_.get() + bytes_per_write) write_chunks(chunk_);
    begin_chunk();
    time_ = ~time;  // a reader may start at any chunk, so each gives the time anew
}

void EventFile::write_list(uint8_t id, uint64_t time, Attributes attributes, size_t most_bytes,
                           auto put_contents) {
    Cursor cursor = begin_event(time, most_bytes + longest_fixed_event);
    if (!attributes.empty()) cursor.put(attributes);
    if (most_bytes < UINT8_MAX) [[likely]] {
        cursor.put_record(id, [&] { put_contents(cursor); });
    } else {
        cursor.put(id, uint8_t{UINT8_MAX});
        Cursor length{std::exchange(cursor.next, cursor.next + sizeof(uint64_t))};
        put_contents(cursor);
        length.put_whole(cursor.next - length.next - sizeof(uint64_t));
    }
    next_ = cursor.next;
}

[[gnu::flatten]] void EventFile::write_metric(uint64_t time, Attributes attributes, OTF2_MetricRef metric,
                                              std::span<const TypedValue> members) {
    write_list(metric_id, time, attributes, 2 + sizeof metric + members.size() * (1 + longest_number),
               [&](Cursor& cursor) {
                   cursor.put(metric, static_cast<uint8_t>(members.size()));
                   for (const TypedValue& member : members) cursor.put(member);
               });
}

void EventFile::write_buffer_flush(uint64_t time, uint64_t stop_time) {
    write_list(buffer_flush_id, time, {}, sizeof stop_time,
               [&](Cursor& cursor) { cursor.put_whole(stop_time); });
}

void EventFile::write_program_begin(uint64_t time, Attributes attributes, uint32_t arguments) {
    write_list(program_begin_id, time, attributes, (size_t{arguments} + 2) * (1 + sizeof arguments),
               [&](Cursor& cursor) {
                   cursor.put(OTF2_StringRef{0}, arguments);
                   for (OTF2_StringRef argument = 1; argument <= arguments; ++argument) cursor.put(argument);
               });
}

uint64_t EventFile::finish() try {
    Cursor cursor{next_};
    cursor.put(end_of_file, end_of_buffer);
    end_chunk();
    write_chunks(cursor.next);
    if (file_) file_.close();
    return events_;
} catch (const std::system_error& failure) {
    throw_write_error(failure.code().message());
}

}  // namespace rankscope::otf2

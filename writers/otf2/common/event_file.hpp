#pragma once

// Writes a location's events in OTF2's file format. The OTF2 library would take longer over this than all the
// rest of the conversion does. A test holds each event's bytes against the library's.

#include <endian.h>
#include <otf2/OTF2_EvtWriter.h>

#include <bit>
#include <cstring>
#include <limits>
#include <memory>
#include <span>

#include "writers/journal/file.hpp"
#include "writers/run/archive_files.hpp"

namespace rankscope::otf2 {

namespace event {

// A record that is a single number says by that number how long it is.
enum Framing : bool { bare, with_length };

template <Framing framing, typename... Fields>
struct Event {
    uint8_t id;
};

template <Framing framing, typename... Fields>
Event<framing, Fields...> with_fields_of(OTF2_ErrorCode (*)(OTF2_EvtWriter*, OTF2_AttributeList*,
                                                            OTF2_TimeStamp, Fields...));

#define EVENT(name, id, framing) \
    inline constexpr auto name = decltype(with_fields_of<framing>(OTF2_EvtWriter_##name)){id};
#include "writers/otf2/common/events.def"
#undef EVENT

}  // namespace event

// A number or a reference. Attributes and the members of a metric are such.
struct TypedValue {
    OTF2_Type type;
    uint64_t bits;
};

struct EventAttribute {
    OTF2_AttributeRef id;
    TypedValue value;
};

inline std::filesystem::path event_file(const std::filesystem::path& archive_directory,
                                        OTF2_LocationRef location) {
    return archive_directory / archive_files::locations / (std::to_string(location) + ".evt");
}

// Times must not go back. Failures are thrown as std::runtime_error.
class EventFile {
public:
    // The same in all archives, so that the files of all ranks can be put together.
    static constexpr uint64_t chunk_size = OTF2_CHUNK_SIZE_MIN;
    static constexpr size_t most_attributes = 12;
    using Attributes = std::span<const EventAttribute>;

    // With no path, all that is written is dropped.
    explicit EventFile(const std::filesystem::path& path);

    template <event::Framing framing, typename... Fields>
    [[gnu::always_inline]] void write(event::Event<framing, Fields...> event, uint64_t time,
                                      Attributes attributes, std::type_identity_t<Fields>... fields) {
        Cursor cursor = begin_event(time, longest_fixed_event);
        if (!attributes.empty()) cursor.put(attributes);
        if constexpr (framing == event::bare) {
            cursor.put(event.id, fields...);
        } else {
            cursor.put_record(
                event.id, [&]() __attribute__((always_inline)) { cursor.put(fields...); });
        }
        next_ = cursor.next;
    }

    void write_metric(uint64_t time, Attributes attributes, OTF2_MetricRef metric,
                      std::span<const TypedValue> members);
    void write_buffer_flush(uint64_t time, uint64_t stop_time);
    // The program's name is string 0, and its arguments are the strings that follow.
    void write_program_begin(uint64_t time, Attributes attributes, uint32_t arguments);

    // Returns the number of events.
    uint64_t finish();

private:
    static constexpr uint8_t timestamp_id = 5;
    static constexpr uint8_t attribute_list_id = 6;
    static constexpr size_t longest_number = 1 + sizeof(uint64_t);
    static constexpr size_t longest_fixed_event = 256;  // with its attributes

    // It may write up to eight bytes past `next`.
    struct Cursor {
        uint8_t* next;

        [[gnu::always_inline]] void put_whole(uint64_t value) {
            value = htole64(value);
            std::memcpy(next, &value, sizeof value);
            next += sizeof value;
        }

        // The count of its bytes that matter, and those bytes. OTF2's "undefined", all ones, is a byte alone.
        template <std::integral Number>
        [[gnu::always_inline]] void put(Number number) {
            const auto bits = static_cast<uint64_t>(number);
            if (sizeof number == 1 ||
                (std::is_unsigned_v<Number> && number == std::numeric_limits<Number>::max())) {
                *next++ = static_cast<uint8_t>(bits);
                return;
            }
            // The CPU guesses how often a loop turns, but would wait for the result of a formula.
            unsigned bytes = 0;
            for (uint64_t rest = bits; rest != 0; rest >>= 8) ++bytes;
            *next++ = static_cast<uint8_t>(bytes);
            Cursor{next}.put_whole(bits);
            next += bytes;
        }

        [[gnu::always_inline]] void put(TypedValue value) { put(value.type, value.bits); }

        [[gnu::always_inline]] void put(Attributes attributes) {
            put_record(
                attribute_list_id, [&]() __attribute__((always_inline)) {
                    put(static_cast<uint32_t>(attributes.size()));
                    for (const EventAttribute& attribute : attributes) put(attribute.id, attribute.value);
                });
        }

        template <typename... Several>
        [[gnu::always_inline]] void put(Several... several) requires(sizeof...(Several) != 1) {
            (put(several), ...);
        }

        // For contents that are shorter than 255 bytes.
        [[gnu::always_inline]] void put_record(uint8_t id, auto put_contents) {
            *next++ = id;
            uint8_t* const length = next++;
            put_contents();
            *length = static_cast<uint8_t>(next - length - 1);
        }
    };

    [[gnu::always_inline]] Cursor begin_event(uint64_t time, size_t most_bytes) {
        if (limit_ - next_ < static_cast<ptrdiff_t>(most_bytes)) [[unlikely]]
            turn_chunk(time, most_bytes);
        Cursor cursor{next_};
        ++events_;
        if (time != time_) {
            time_ = time;
            cursor.put(timestamp_id);
            cursor.put_whole(time);
        }
        return cursor;
    }

    void write_list(uint8_t id, uint64_t time, Attributes attributes, size_t most_bytes, auto put_contents);
    void turn_chunk(uint64_t time, size_t most_bytes);
    void begin_chunk();
    void end_chunk();
    void write_chunks(const uint8_t* end);

    uint8_t* next_ = nullptr;
    uint8_t* limit_;
    uint64_t time_ = 0;
    uint64_t events_ = 0;
    std::unique_ptr<uint8_t[]> chunks_;  // that are not written yet
    uint8_t* chunk_;                     // the last of them
    journal::File file_;
    uint64_t file_size_ = 0;
};

}  // namespace rankscope::otf2

#include <bit>

#include "tools/report/formats/perfetto/trace_file.hpp"

namespace rankscope::report {
namespace {

// The numbers of the fields of Perfetto's messages, from its perfetto_trace.proto.
namespace trace {
constexpr uint32_t packet = 1;
}
namespace packet {
constexpr uint32_t timestamp = 8, sequence = 10, event = 11, interned = 12, flags = 13, defaults = 59,
                   track = 60;
constexpr uint64_t state_is_cleared = 1, needs_state = 2;
}  // namespace packet
namespace defaults {
constexpr uint32_t of_events = 11, track = 11;
}
namespace track {
constexpr uint32_t id = 1, name = 2, process = 3, thread = 4, parent = 5, counter = 8;
constexpr uint32_t pid = 1, tid = 2, thread_name = 5, process_name = 6;
}  // namespace track
namespace event {
constexpr uint32_t annotation = 4, type = 9, name_id = 10, track = 11, place_id = 34, value = 44,
                   begins_flow = 47, ends_flow = 48;
constexpr uint64_t slice_begin = 1, slice_end = 2, instant = 3, counter = 4;
}  // namespace event
namespace annotation {
constexpr uint32_t name_id = 1, number = 3;
}
namespace interned {
constexpr uint32_t event_name = 2, annotation_name = 3, place = 4;
constexpr uint32_t id = 1, name = 2, file = 2, function = 3, line = 4;
}  // namespace interned

// A message in the wire format of Protocol Buffers.
class Fields {
public:
    Fields& number(uint32_t field, uint64_t value) { return varint(field << 3).varint(value); }
    Fields& fixed(uint32_t field, uint64_t value) {
        static_assert(std::endian::native == std::endian::little);
        varint(field << 3 | 1).bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        return *this;
    }
    Fields& text(uint32_t field, std::string_view value) {
        varint(field << 3 | 2).varint(value.size()).bytes_.append(value);
        return *this;
    }
    Fields& message(uint32_t field, const Fields& inner) { return text(field, inner.bytes_); }
    // Keeps its memory, for the next of millions.
    Fields& clear() {
        bytes_.clear();
        return *this;
    }
    const std::string& bytes() const { return bytes_; }

private:
    Fields& varint(uint64_t value) {
        for (; value >= 128; value >>= 7) bytes_ += static_cast<char>(value | 128);
        bytes_ += static_cast<char>(value);
        return *this;
    }

    std::string bytes_;
};

// Each location is a sequence of packets, which names a region or a place once, and from then on by its
// number.
class NativeTrace : public TraceFile {
public:
    using TraceFile::TraceFile;

    void begin_location(uint32_t location) override {
        location_ = location;
        begin_sequence(Fields().number(defaults::track, thread_track(location)));
        const Location& where = definitions_.locations[location];
        if (where.thread == 0) {
            describe(Fields()
                         .number(track::id, process_track())
                         .message(track::process,
                                  Fields()
                                      .number(track::pid, process_id(location))
                                      .text(track::process_name, "rank " + std::to_string(where.rank))));
        }
        describe(Fields()
                     .number(track::id, thread_track(location))
                     .message(track::thread,
                              Fields()
                                  .number(track::pid, process_id(location))
                                  .number(track::tid, thread_id(location))
                                  .text(track::thread_name, "thread " + std::to_string(where.thread))));
        has_region_.assign(definitions_.regions.size(), false);
        has_site_.assign(definitions_.sites.size(), false);
        has_track_.assign(definitions_.counter_columns, false);
    }

    void begin_slice(Ticks time, uint32_t region, CallDetails details) override {
        if (is_new(has_region_, region))
            intern(interned::event_name, named(region + 1, definitions_.regions[region].name));
        event_.clear().number(event::type, event::slice_begin).number(event::name_id, region + 1);
        if (details.site != none) {
            if (is_new(has_site_, details.site)) intern_place(details.site);
            event_.number(event::place_id, details.site + 1);
        }
        if (details.calls != 1) annotate(calls_name, details.calls);
        write_event(time);
    }
    void end_slice(Ticks time, uint32_t) override {
        event_.clear().number(event::type, event::slice_end);
        write_event(time);
    }
    void count(Ticks time, uint32_t column, double value) override {
        const uint64_t id =
            2 * definitions_.locations.size() + 1 + uint64_t{location_} * has_track_.size() + column;
        if (is_new(has_track_, column)) {
            describe(Fields()
                         .number(track::id, id)
                         .number(track::parent, process_track())
                         .text(track::name, track_name(location_, column))
                         .message(track::counter, {}));
        }
        event_.clear().number(event::type, event::counter).number(event::track, id);
        event_.fixed(event::value, std::bit_cast<uint64_t>(value));
        write_event(time);
    }
    // Only an event can carry an arrow, so each end is an instant within its call.
    void arrow(const Message& message, uint64_t flow) override {
        constexpr uint64_t sent = 1, received = 2;
        if (flow == 1) {
            begin_sequence({});
            intern(interned::event_name, named(sent, "send"));
            intern(interned::event_name, named(received, "receive"));
        }
        const auto instant = [&](uint32_t location, uint64_t name) -> Fields& {
            return event_.clear()
                .number(event::type, event::instant)
                .number(event::track, thread_track(location))
                .number(event::name_id, name);
        };
        instant(message.sender, sent).fixed(event::begins_flow, flow);
        annotate(bytes_name, message.bytes);
        write_event(message.begin);
        instant(message.receiver, received).fixed(event::ends_flow, flow);
        write_event(message.end);
    }

private:
    static constexpr uint64_t calls_name = 1, bytes_name = 2;

    static bool is_new(std::vector<bool>& seen, size_t index) { return !seen[index] && (seen[index] = true); }
    static Fields named(uint64_t id, std::string_view name) {
        return Fields().number(interned::id, id).text(interned::name, name);
    }
    static uint64_t thread_track(uint32_t location) { return location + 1; }
    uint64_t process_track() const { return definitions_.locations.size() + process_id(location_); }

    void begin_sequence(const Fields& event_defaults) {
        ++sequence_;
        write(
            packet_.clear().message(packet::defaults, Fields().message(defaults::of_events, event_defaults)),
            packet::state_is_cleared);
        intern(interned::annotation_name, named(calls_name, "calls"));
        intern(interned::annotation_name, named(bytes_name, "bytes"));
    }
    void describe(const Fields& track) { write(packet_.clear().message(packet::track, track)); }
    void intern(uint32_t kind, const Fields& entry) {
        write(packet_.clear().message(packet::interned, Fields().message(kind, entry)));
    }
    void intern_place(uint32_t site) {
        const Place& place = definitions_.sites[site].place;
        intern(interned::place, Fields()
                                    .number(interned::id, site + 1)
                                    .text(interned::file, place.line != 0 ? place.file : place.address)
                                    .text(interned::function, place.function)
                                    .number(interned::line, place.line));
    }
    void annotate(uint64_t name, uint64_t value) {
        event_.message(event::annotation,
                       Fields().number(annotation::name_id, name).number(annotation::number, value));
    }
    void write_event(Ticks time) {
        write(packet_.clear().number(packet::timestamp, nanoseconds(time)).message(packet::event, event_));
    }
    void write(Fields& fields, uint64_t flags = packet::needs_state) {
        fields.number(packet::sequence, sequence_).number(packet::flags, flags);
        write_bytes(framed_.clear().message(trace::packet, fields).bytes());
    }

    uint32_t location_ = 0;
    uint64_t sequence_ = 1;  // which is that of Perfetto's own service
    std::vector<bool> has_region_;
    std::vector<bool> has_site_;
    std::vector<bool> has_track_;
    Fields event_;
    Fields packet_;
    Fields framed_;
};

}  // namespace

std::unique_ptr<TraceFile> open_native_trace(const Definitions& definitions, std::ostream& out) {
    return std::make_unique<NativeTrace>(definitions, out);
}

}  // namespace rankscope::report

#include "tools/report/read/reader.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "tools/report/read/event_count.hpp"
#include "writers/otf2/common/errors.hpp"

namespace rankscope::report {
namespace {

constexpr uint64_t events_per_batch = 1 << 18;

thread_local std::exception_ptr callback_exception;

// Mapping tables and clock offsets. A location that needs neither may have no such file.
// Returns whether there were any.
bool read_local_definitions(const Reader& reader, uint64_t location) {
    reader.check(OTF2_Reader_OpenDefFiles(reader.handle()));
    OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader.handle(), location);
    if (definitions == nullptr && otf2::first_error().code == OTF2_ERROR_ENOENT) {
        otf2::watch_for_errors();
        return false;
    }
    uint64_t read = 0;
    reader.check(OTF2_Reader_ReadAllLocalDefinitions(reader.handle(), reader.check(definitions), &read));
    reader.check(OTF2_Reader_CloseDefReader(reader.handle(), definitions));
    return read > 0;
}

}  // namespace

Reader::Reader(const std::string& anchor) {
    otf2::watch_for_errors();
    handle_.reset(check(OTF2_Reader_Open(anchor.c_str())));
    check(OTF2_Reader_SetSerialCollectiveCallbacks(handle()));
}

void Reader::keep_exception() {
    callback_exception = std::current_exception();
}

void Reader::check(OTF2_ErrorCode code) const {
    if (callback_exception) std::rethrow_exception(std::exchange(callback_exception, nullptr));
    if (code == OTF2_SUCCESS) return;
    const auto& [cause, details] = otf2::first_error();
    if (cause == OTF2_SUCCESS) throw Damage(OTF2_Error_GetDescription(code));
    throw Damage(fmt::format("{} ({})", OTF2_Error_GetDescription(cause), details));
}

CallDetails call_details(const Definitions& definitions, const OTF2_AttributeList* attributes) {
    CallDetails details;
    for (uint32_t index = OTF2_AttributeList_GetNumberOfElements(attributes); index-- > 0;) {
        OTF2_AttributeRef id = 0;
        OTF2_Type type = OTF2_TYPE_NONE;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(attributes, index, &id, &type, &value);
        if (type == OTF2_TYPE_CALLING_CONTEXT) {
            (id == definitions.phase_attribute ? details.masters_phase : details.site) =
                definitions.context_ids.find(value.callingContextRef);
        } else if (type == OTF2_TYPE_SOURCE_CODE_LOCATION && details.site == none) {
            details.site = definitions.source_ids.find(value.sourceCodeLocationRef);
        } else if (id == definitions.folded_calls_attribute && type == OTF2_TYPE_UINT64) {
            details.calls = value.uint64;
        }
    }
    return details;
}

std::optional<uint64_t> collective_number(const Definitions& definitions,
                                          const OTF2_AttributeList* attributes) {
    const uint32_t id = definitions.collective_number_attribute;
    if (id == none || !OTF2_AttributeList_TestAttributeByID(attributes, id)) return std::nullopt;
    uint64_t number = 0;
    if (OTF2_AttributeList_GetUint64(attributes, id, &number) != OTF2_SUCCESS)
        throw Damage("a collective's number is malformed");
    return number;
}

void read_events(const Definitions& definitions, const Location& location, const EventCallbacks& callbacks,
                 void* visitor, const std::function<void(uint64_t)>& advance) try {
    const Reader reader(definitions.anchor);
    reader.check(OTF2_Reader_SelectLocation(reader.handle(), location.id));
    const bool has_definitions = read_local_definitions(reader, location.id);
    reader.check(OTF2_Reader_OpenEvtFiles(reader.handle()));
    OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader.handle(), location.id);
    if (events == nullptr && location.events == 0) return;
    EventContext context{visitor, SpanCheck(definitions)};
    reader.check(OTF2_Reader_RegisterEvtCallbacks(reader.handle(), reader.check(events),
                                                  callbacks.handle.get(), &context));

    // The library would otherwise look for them at every event.
    reader.check(OTF2_EvtReader_ApplyMappingTables(events, has_definitions));
    reader.check(OTF2_EvtReader_ApplyClockOffsets(events, has_definitions));

    // In a file that was cut short, the library reads its last whole chunk again and again.
    std::error_code packed_with_others;
    const uint64_t bytes = file_size(event_file(definitions, location.id), packed_with_others);
    uint64_t total = 0;
    for (uint64_t read = events_per_batch; read == events_per_batch;) {
        reader.check(OTF2_Reader_ReadLocalEvents(reader.handle(), events, events_per_batch, &read));
        total += read;
        advance(read);
        if (total > bytes / 2) throw Damage("their file is cut short");
    }
    if (total < location.events) {
        throw Damage(fmt::format("they end after {} of {}", total, location.events));
    }
    context.span_check.finish();
} catch (const Damage& damage) {
    const std::string owner = location.rank == none
                                  ? fmt::format("location {}", location.id)
                                  : fmt::format("rank {}, thread {}", location.rank, location.thread);
    throw std::runtime_error(fmt::format("{} is damaged: cannot read the events of {}: {}",
                                         definitions.anchor, owner, damage.what()));
}

}  // namespace rankscope::report

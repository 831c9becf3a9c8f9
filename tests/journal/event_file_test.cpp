// Holds the event files that rankscope writes against those of the OTF2 library.

#include "writers/otf2/common/event_file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "writers/otf2/common/library.hpp"

namespace {

using namespace rankscope;
using otf2::check;
namespace fs = std::filesystem;

// Writes all that it is given both ways. Ours stands in the archive as location 1, beside the library's 0.
class EventFiles : public testing::Test {
protected:
    EventFiles() {
        check(OTF2_Archive_OpenEvtFiles(archive.get()));
        theirs = check(OTF2_Archive_GetEvtWriter(archive.get(), 0));
    }
    ~EventFiles() override {
        OTF2_AttributeList_Delete(list);
        std::error_code ignored;
        remove_all(directory, ignored);
    }

    // Numbers of every length, and the two that have forms of their own.
    template <typename Number>
    Number any() {
        const uint64_t choice = random() % 8;
        return static_cast<Number>(choice == 0 ? 0 : choice == 1 ? UINT64_MAX : random() >> random() % 64);
    }

    uint64_t next_time() { return time += random() % 2 * (random() % 100'000); }

    template <otf2::event::Framing framing, typename... Fields>
    void write(otf2::event::Event<framing, Fields...> event, auto library_write) {
        std::vector<otf2::EventAttribute> attributes(random() % 2 * (random() % (ours.most_attributes + 1)));
        for (uint32_t id = 0; id < attributes.size(); ++id) {
            if (random() % 2 == 0) {
                attributes[id] = {id, {OTF2_TYPE_UINT64, any<uint64_t>()}};
                check(OTF2_AttributeList_AddUint64(list, id, attributes[id].value.bits));
            } else {
                const uint32_t context = any<uint32_t>() / 2;
                attributes[id] = {id, {OTF2_TYPE_CALLING_CONTEXT, context}};
                check(OTF2_AttributeList_AddCallingContextRef(list, id, context));
            }
        }
        std::apply(
            [&](Fields... fields) {
                ours.write(event, next_time(), attributes, fields...);
                check(library_write(theirs, list, time, fields...));
            },
            std::tuple<Fields...>{any<Fields>()...});
    }

    void write_one_of_each() {
#define EVENT(name, ...) write(otf2::event::name, OTF2_EvtWriter_##name);
#include "writers/otf2/common/events.def"
#undef EVENT
        const auto stop_time = any<uint64_t>();
        ours.write_buffer_flush(next_time(), stop_time);
        check(OTF2_EvtWriter_BufferFlush(theirs, nullptr, time, stop_time));
    }

    void write_lists(uint8_t length) {
        std::vector<otf2::TypedValue> members(length);
        std::vector<OTF2_Type> types;
        std::vector<OTF2_MetricValue> values;
        for (int member = 0; member < length; ++member) {
            members[member] = {types.emplace_back(member % 2 == 0 ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE),
                               values.emplace_back().unsigned_int = any<uint64_t>()};
        }
        ours.write_metric(next_time(), {}, length, members);
        check(OTF2_EvtWriter_Metric(theirs, nullptr, time, length, length, types.data(), values.data()));

        std::vector<OTF2_StringRef> arguments(length);
        std::iota(arguments.begin(), arguments.end(), 1);
        ours.write_program_begin(next_time(), {}, length);
        check(OTF2_EvtWriter_ProgramBegin(theirs, nullptr, time, 0, length, arguments.data()));
    }

    uint64_t finish() {
        uint64_t events = 0;
        check(OTF2_EvtWriter_GetNumberOfEvents(theirs, &events));
        EXPECT_EQ(ours.finish(), events);
        check(OTF2_Archive_CloseEvtWriter(archive.get(), theirs));
        check(OTF2_Archive_CloseEvtFiles(archive.get()));
        archive.close();
        return events;
    }

    std::string bytes_of(const char* file) const {
        return journal::File::open(directory / "traces" / file, O_RDONLY).read_all();
    }

    fs::path directory = fs::temp_directory_path() / ("rankscope-events-" + journal::random_name());
    otf2::ArchiveWriter archive{directory, OTF2_CHUNK_SIZE_MIN};
    otf2::EventFile ours{directory / "traces/1.evt"};
    OTF2_EvtWriter* theirs;
    OTF2_AttributeList* list = OTF2_AttributeList_New();
    std::mt19937_64 random{1};
    uint64_t time = 1;
};

TEST_F(EventFiles, AreEqualWithoutEvents) {
    finish();
    EXPECT_EQ(bytes_of("1.evt"), bytes_of("0.evt"));
}

TEST_F(EventFiles, AreEqualForEachEvent) {
    for (int round = 0; round < 100; ++round) write_one_of_each();
    for (uint8_t length : {0, 1, 24, 25, 26, 48, 49, 50, 255}) write_lists(length);
    finish();
    ASSERT_LT(bytes_of("0.evt").size(), otf2::EventFile::chunk_size);
    EXPECT_TRUE(bytes_of("1.evt") == bytes_of("0.evt"));
}

// The two end their chunks at different events, so here the library's reader must judge.
TEST_F(EventFiles, ReadAlikeFromAnyEventOfManyChunks) {
    for (int round = 0; round < 1000; ++round) {
        write_one_of_each();
        write_lists(any<uint8_t>());
    }
    const uint64_t events = finish();
    ASSERT_GT(bytes_of("1.evt").size(), 5 * otf2::EventFile::chunk_size);

    using Seen = std::vector<std::array<uint64_t, 3>>;
    auto read = [&](OTF2_LocationRef location, uint64_t first) {
        OTF2_Reader* reader = check(OTF2_Reader_Open((directory / "traces.otf2").c_str()));
        check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
        check(OTF2_Reader_SelectLocation(reader, location));
        check(OTF2_Reader_OpenEvtFiles(reader));
        OTF2_EvtReader* file = check(OTF2_Reader_GetEvtReader(reader, location));
        OTF2_EvtReaderCallbacks* callbacks = OTF2_EvtReaderCallbacks_New();
        OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(
            callbacks, [](OTF2_LocationRef, OTF2_TimeStamp at, uint64_t position, void* seen,
                          OTF2_AttributeList*, uint64_t request) {
                static_cast<Seen*>(seen)->push_back({at, position, request});
                return OTF2_CALLBACK_SUCCESS;
            });
        Seen seen;
        check(OTF2_EvtReader_SetCallbacks(file, callbacks, &seen));
        OTF2_EvtReaderCallbacks_Delete(callbacks);
        if (first > 1) check(OTF2_EvtReader_Seek(file, first));
        uint64_t count = 0;
        check(OTF2_EvtReader_ReadEvents(file, UINT64_MAX, &count));
        EXPECT_EQ(count, events - first + 1);
        check(OTF2_Reader_Close(reader));
        return seen;
    };
    EXPECT_EQ(read(1, 1).size(), 1000U);
    for (uint64_t first = 1; first < events; first += events / 23)
        EXPECT_TRUE(read(1, first) == read(0, first));
}

}  // namespace

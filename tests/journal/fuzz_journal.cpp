// A libFuzzer target for all that reads a journal: the reader, the converter and the sealer.
//
// Random bytes would never get past a checksum, so the input is a list of steps that write a journal
// and then damage it.

#include <fcntl.h>

#include "writers/copy/journal_copier.hpp"
#include "writers/journal/journal_writer.hpp"
#include "writers/otf2/finish.hpp"
#include "writers/run/run_directory.hpp"

namespace {

using namespace rankscope::journal;
namespace fs = std::filesystem;

constexpr uint32_t locations = 3;

void define_the_usual(JournalWriter& journal) {
    journal.define(CounterList{{CounterDefinition{}}});
    journal.define(CounterSelection{0, {0}});
    journal.define(GroupDefinition{1, {{0, 1, 2}}});
    journal.define(CommunicatorDefinition{1, Origin::world, 0, 0, 1, 0});
    for (uint32_t id = 0; id < locations; ++id) journal.define(LocationDefinition{id, {0, 0, id}, {}});
    for (uint32_t id = 0; id < 4; ++id)
        journal.define(SiteDefinition{id, "MPI_Wait", 4, 1, id > 1, {}, {{0, id}}});
}

void store_samples(JournalCopier& copier, std::string_view bytes) try {
    auto block = Decoder(bytes).read<rankscope::totals::SampleBlock>();
    copier.take_samples_from(
        [&](rankscope::totals::SampleBlock& collected) { collected = std::exchange(block, {}); });
    copier.copy_all(true);
    copier.take_samples_from({});
} catch (const Damaged&) {
    // They are no block.
}

void write_journal(const fs::path& stem, std::string_view steps) {
    ProcessDefinition process{};
    process.ranks = 2;
    uint64_t now = 0;
    LocalJournal local = LocalJournal::create(stem.filename());
    local.remove();
    JournalCopier copier(local, JournalFiles::open(stem, O_CREAT));
    JournalWriter journal(local, process,
                          {[&] {
                               return ClockReading{++now, now, now};
                           },
                           [](Stop, int) {}, [] {}});
    copier.copy_all(true);
    define_the_usual(journal);
    uint32_t spilled[locations] = {};
    while (steps.size() >= 2) {
        const auto kind = static_cast<uint8_t>(steps[0]) % 16U;
        const std::string_view bytes = steps.substr(2, static_cast<uint8_t>(steps[1]));
        steps.remove_prefix(2 + bytes.size());
        if (kind < 3 * locations) {
            journal.append(kind % locations, spilled[kind % locations]++, bytes);
        } else if (kind < 12) {
            store_samples(copier, bytes);
        } else if (kind < 14) {
            journal.append(BlockHeader::definitions, 0, bytes);
        } else if (!bytes.empty()) {
            copier.store_blocks();
            const File file = File::open(kind == 14 ? blocks_file(stem) : live_file(stem), O_WRONLY);
            const size_t place = static_cast<uint8_t>(bytes[0]);
            file.write_at(kind == 14 ? place * 8 : place % 4 * buffer_size + place / 4, bytes.substr(1));
        }
    }
    // Last, so that it holds: a job of millions of ranks is no fault, but takes long.
    journal.define(MpiStarted{0, 2, ""});
    copier.store_blocks();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const RunDirectory run(fs::temp_directory_path() / ("rankscope-fuzz-" + random_name()));
    create_directories(run.journals());
    write_journal(run.journals() / RunDirectory::new_journal_name(0),
                  {reinterpret_cast<const char*>(data), size});
    try {
        rankscope::otf2::recover(run);
    } catch (const std::runtime_error& refusal) {
        // Damage must never cost the whole archive, unless it hides whose journal this is.
        const std::string_view reason = refusal.what();
        if (reason.find("reads format") == std::string::npos &&
            reason.find("which process") == std::string::npos)
            throw;
    }
    remove_all(run.path());
    return 0;
}

// many-ranks DIR RANKS: writes the journals of a job that is too large to run here, with 4 threads a rank and
// 32 ranks a host, and times what follows. It prints the seconds to publish all ranks, and to seal.

#include <fcntl.h>
#include <fmt/format.h>
#include <otf2/OTF2_Definitions.h>

#include <chrono>

#include "writers/copy/journal_copier.hpp"
#include "writers/journal/journal_writer.hpp"
#include "writers/otf2/publish.hpp"
#include "writers/otf2/seal/seal.hpp"

namespace {

using namespace rankscope::journal;

constexpr uint32_t threads = 4;
constexpr uint32_t ranks_per_host = 32;
constexpr uint32_t steps = 200;
constexpr uint32_t call_sites = 100;
constexpr uint64_t step_ticks = 100'000;

class Stream {
public:
    template <typename... Records>
    void write(Records... records) {
        ((encoder_.number(Records::kind), encoder_(records)), ...);
    }
    std::string bytes;

private:
    Previous previous_;
    Encoder<std::back_insert_iterator<std::string>> encoder_{std::back_inserter(bytes), previous_};
};

void define_rank(JournalWriter& journal, uint32_t rank, uint32_t ranks) {
    journal.define(MpiStarted{rank, ranks, "generated"});
    journal.define(GroupDefinition{1, {{0, 1, ranks}}});
    journal.define(
        GroupDefinition{2, {{static_cast<int32_t>(rank - rank % ranks_per_host), 1, ranks_per_host}}});
    journal.define(CommunicatorDefinition{1, Origin::world, 0, 0, 1, 0});
    journal.define(CommunicatorDefinition{2, Origin::collective_on_parent, 1, 0, 2, 0});
    for (uint32_t id = 0; id < threads; ++id) journal.define(LocationDefinition{id, {0, 0, id}, {id}});
    auto define_site = [&](uint32_t id, const char* name, OTF2_Paradigm paradigm, OTF2_RegionRole role) {
        journal.define(
            SiteDefinition{id, name, paradigm, role, false, {}, {{0, 100 + id}, {0, 10 + id % 7}, {0, 1}}});
    };
    define_site(0, "!$omp parallel", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_PARALLEL);
    define_site(1, "!$omp implicit barrier", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_IMPLICIT_BARRIER);
    for (uint32_t id = 2; id < 2 + call_sites; ++id)
        define_site(id, "MPI_Sendrecv", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_POINT2POINT);
    journal.define(MpiFinished{});
}

void write_rank(const std::filesystem::path& stem, uint32_t rank, uint32_t ranks) {
    ProcessDefinition process{};
    process.start = {step_ticks};
    process.rank = rank;
    process.ranks = ranks;
    process.host = process.clock = fmt::format("host{}", rank / ranks_per_host);
    uint64_t now = step_ticks;
    LocalJournal local = LocalJournal::create(stem.filename());
    local.remove();
    JournalWriter journal(local, process, {[&] { return ClockReading{now, now, now}; }, nullptr, [] {}});
    define_rank(journal, rank, ranks);

    Stream streams[threads];
    for (uint32_t step = 0; step < steps; ++step, now += step_ticks) {
        streams[0].write(Fork{{now}, 0, threads});
        for (Stream& stream : streams)
            stream.write(TeamBegin{{now + 1000}, 0, threads}, TeamArrive{{now + 50'000}});
        const uint32_t distance = step % 2 == 0 ? 1 : ranks - 1;
        streams[0].write(Join{{now + 51'000}}, Enter{{now + 60'000}, 2 + step % call_sites},
                         Sent{{1, (rank + distance) % ranks, 0, 800}},
                         Received{{now + 65'000}, {1, (rank + ranks - distance) % ranks, 0, 800}},
                         Leave{{now + 65'000}});
    }
    // All is spilled, and each buffer is an empty header, which spares the disk a megabyte for each rank.
    JournalCopier copier(local, JournalFiles::open(stem, O_CREAT));
    const BufferHeader buffer{BufferHeader::expected_magic, 0, uint64_t{1} << 32, {}, {}};
    for (uint32_t location = 0; location < threads; ++location) {
        journal.append(location, 0, streams[location].bytes);
        copier.files().live.write_at(buffer_offset(location), bytes_of(buffer));
    }
    journal.record_exit(0);
    copier.copy_all(true);
}

double seconds_of(auto work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) return 2;
    const RunDirectory run(argv[1]);
    const auto ranks = static_cast<uint32_t>(std::stoul(argv[2]));
    create_directories(run.journals());
    double publishing = 0;
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        const std::filesystem::path stem = run.journals() / RunDirectory::new_journal_name(rank);
        write_rank(stem, rank, ranks);
        publishing += seconds_of([&] { rankscope::otf2::publish(run, stem, JournalReader(stem)); });
    }
    fmt::print("{} {}\n", publishing, seconds_of([&] { rankscope::otf2::seal(run, {ranks, true}); }));
    run.remove_journals();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

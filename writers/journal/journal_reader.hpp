#pragma once

#include <map>
#include <optional>

#include "writers/journal/definitions.hpp"
#include "writers/journal/definitions_mpi.hpp"
#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"
#include "writers/journal/records/all.hpp"

namespace rankscope::journal {

// All that a process has defined. Lists are indexed by id.
struct Contents {
    ProcessDefinition process{};
    std::vector<LocationDefinition> locations;
    std::vector<ModuleDefinition> modules;
    std::vector<SiteDefinition> sites;
    std::vector<CounterDefinition> counters;
    std::vector<CounterSelection> selections;
    std::vector<std::string> notes;
    MpiContents mpi;
    ClockReading first_reading{};
    ClockReading last_reading{};
    auto fields() {
        return std::tie(process, locations, modules, sites, counters, selections, notes, mpi, first_reading,
                        last_reading);
    }

    std::vector<IoHandleDefinition> io_handles;
    std::vector<NestedPhase> nested_phases;
    auto fields_since_2() { return std::tie(io_handles, nested_phases); }

    std::vector<ModuleStamp> stamps;
    std::vector<Untraced> untraced;
    CpuLoad cpu_load{};               // zeros if the process did not get to measure it
    bool has_heartbeat = false;       // else it may have lived long after its last record
    std::filesystem::path directory;  // that it was read from

    bool has_site(uint32_t id) const { return id < sites.size() && !sites[id].callers.empty(); }
    bool uses_mpi() const { return mpi.started.ranks != 0; }
    uint32_t rank() const { return uses_mpi() ? mpi.started.rank : process.rank; }
    uint32_t ranks() const { return uses_mpi() ? mpi.started.ranks : process.ranks; }
};

// Reads one process's journal, whether the process is running, has exited or was killed.
class JournalReader {
public:
    // Throws Damaged if the journal does not even say which process wrote it.
    explicit JournalReader(const std::filesystem::path& stem);
    JournalReader(const std::filesystem::path& stem, File live, File blocks);

    const ProcessHeader& header() const { return header_; }
    bool has_stopped() const { return header_.stop != Stop::none; }
    const Contents& contents() const { return contents_; }
    // Whether the process has ended, and nothing more will be added.
    bool is_final() const { return copy_.is_valid() ? copy_.is_final != 0 : header_.exited != 0; }
    // The time until which all locations have their records. Some may have later ones.
    uint64_t whole_until() const { return whole_until_; }
    // Zeros if the buffer is missing or damaged.
    BufferHeader buffer_header(uint32_t location) const;
    bool lost_definitions() const { return lost_definitions_; }

    // What the companion had summed into totals: the number of blocks, and the encoded state.
    struct Summed {
        uint32_t blocks = 0;
        std::string state;
    };
    Summed newest_summed(uint32_t location) const;
    // The one from which the location's records go on to `whole_until`.
    Summed summed(uint32_t location) const;

    size_t sample_blocks() const { return sample_blocks_.size(); }
    // False if it is damaged.
    bool read_samples(size_t block, std::string& bytes) const;

    // Makes each stream start with a Gap, in place of all but its newest records. These are read even if
    // the trace has ended.
    void skip_to_the_end();

private:
    friend class StreamReader;

    struct Block {
        uint64_t offset;
        uint32_t sequence;
        uint32_t size;
        uint32_t checksum;
    };

    void scan_blocks();
    void apply_copy_state();
    std::optional<uint64_t> find_block(uint64_t from) const;
    bool read_block(const Block& block, std::string& bytes) const;
    void add_records(uint32_t location, const Block& block);
    void add_definition(std::string_view bytes, uint32_t expected_checksum);
    void note_reading(const ClockReading& reading);

    File live_;
    File blocks_;
    ProcessHeader header_{};
    CopyState copy_{};
    uint64_t whole_until_ = UINT64_MAX;
    Contents contents_;
    std::vector<std::vector<Block>> blocks_by_location_;
    std::multimap<uint32_t, Block> totals_by_location_;
    std::vector<Block> sample_blocks_;
    bool lost_definitions_ = false;
};

// Goes through one location's records.
class StreamReader {
public:
    // The records that belong to the trace.
    StreamReader(const JournalReader& journal, uint32_t location);
    // All that follow the first `blocks`.
    StreamReader(const JournalReader& journal, uint32_t location, uint32_t blocks);

    // Hands records, and Gaps, to `visit` until that makes `is_done()` hold. False if the stream ends first.
    // A visitor that finds a record senseless throws Damaged, and gets a Gap for the rest of the block.
    template <typename Visitor>
    bool read_until(Visitor& visit, auto is_done) {
        do {
            if (!decoder_.at_end()) {
                read_in_block(visit, is_done);
            } else if (std::exchange(gap_, false)) {
                visit(Gap{});
                in_lost_call_ = true;
            } else if (!load_next_block()) {
                return false;
            }
        } while (!is_done());
        return true;
    }
    template <typename Visitor>
    void read_all(Visitor visit) {
        read_until(visit, [] { return false; });
    }

    // The time of the stream's last record, or 0.
    static uint64_t last_time(const JournalReader& journal, uint32_t location);

private:
    template <typename Visitor>
    void read_in_block(Visitor& visit, auto is_done) try {
        if (in_lost_call_) return read_after_gap(visit);
        // A copy can stay in registers.
        Decoder decoder = decoder_;
        do {
            Records::read(decoder, visit);
        } while (!decoder.at_end() && !is_done());
        decoder_ = decoder;
    } catch (const Damaged&) {
        decoder_ = {};
        gap_ = true;
    }

    // What an MPI call did means nothing without the call's Enter.
    template <typename Visitor>
    [[gnu::noinline]] void read_after_gap(Visitor& visit) {
        auto filter = [&]<typename Record>(const Record& record) {
            if constexpr (std::is_same_v<Record, Enter>) in_lost_call_ = false;
            if constexpr (!MpiRecords::has<Record>) visit(record);
        };
        Records::read(decoder_, filter);
    }

    bool load_next_block();
    bool load_buffer();

    const JournalReader& journal_;
    uint32_t location_;
    size_t next_block_ = 0;
    uint32_t next_sequence_ = 0;
    bool buffer_read_ = false;
    bool gap_ = false;
    bool in_lost_call_ = false;
    std::string bytes_;
    Decoder decoder_;
};

}  // namespace rankscope::journal

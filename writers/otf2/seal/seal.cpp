#include "writers/otf2/seal/seal.hpp"

#include <fmt/format.h>

#include "writers/otf2/common/event_file.hpp"
#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/seal/call_paths.hpp"
#include "writers/otf2/seal/clocks.hpp"
#include "writers/otf2/seal/code_notes.hpp"
#include "writers/otf2/seal/communicators.hpp"
#include "writers/otf2/seal/deadlock_property.hpp"
#include "writers/otf2/seal/fixed_definitions.hpp"
#include "writers/otf2/seal/metric_definitions.hpp"
#include "writers/otf2/seal/properties.hpp"
#include "writers/otf2/seal/resources.hpp"
#include "writers/otf2/seal/staging_directory.hpp"
#include "writers/otf2/seal/system_tree.hpp"
#include "writers/otf2/seal/totals_writer.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
namespace {

// What must be known of all parts before the first definition is written. Parts are read once for this and
// once more to be defined, so that only one is in memory at a time.
struct Survey {
    Survey(const journal::RunDirectory& run, Processes processes) {
        size_t longest_list = processes.ranks;
        for (uint32_t rank = 0; rank < processes.ranks; ++rank) {
            const std::optional<Part> part = Part::try_load(run.part(rank, processes.uses_mpi));
            if (!part) {
                if (exists(run.part(rank, processes.uses_mpi)))
                    properties.add_note(
                        fmt::format("The definitions of rank {} are damaged, so it is left out.", rank));
                missing.push_back(rank);
                continue;
            }
            cut_short = cut_short || part->cut_short;
            clocks.add(*part);
            properties.add(*part);
            pairing.add(part->contents, part->message_ranges);
            for (uint32_t thread = 0; thread < part->locations.size(); ++thread) {
                locations.push_back(part->location(thread));
            }
            longest_list =
                std::max({longest_list, locations.size(), part->contents.sites.size(),
                          part->first_io_handle() + part->contents.io_handles.size(),
                          part->first_team() + part->teams.size() + 2 * part->message_ranges.size()});
        }
        if (locations.empty()) throw std::runtime_error("no rank has left anything that can be read");
        if (!clocks.align()) {
            properties.add_note(
                "Some hosts exchanged too few messages to bound the error between their clocks.");
        }
        pairing.decide();
        // A list must fit one chunk. A larger chunk than needed would be cleared for each location.
        chunk_size =
            std::min<uint64_t>(OTF2_CHUNK_SIZE_MIN + longest_list * 9 / 4096 * 4096, OTF2_CHUNK_SIZE_MAX);
    }

    std::vector<uint32_t> missing;
    bool cut_short = false;
    std::vector<uint64_t> locations;
    Clocks clocks;
    Properties properties;
    Pairing pairing;
    uint64_t chunk_size;
};

class Sealer {
public:
    Sealer(Survey& survey, uint32_t ranks, const fs::path& staging)
        : survey_(survey),
          staging_(staging),
          archive_(staging, survey.chunk_size),
          communicators_(definitions_, ranks, survey.locations),
          totals_(staging / archive_files::totals, call_paths_, survey.clocks) {
        define_paradigms(definitions_);
        define_attributes(definitions_);
        check(OTF2_Archive_OpenDefFiles(archive_.get()));
    }

    void add(const Part& part) {
        system_tree_.add(part);
        Mapping strings;
        for (const std::string& word : part.contents.process.command)
            strings.push_back(definitions_.string(word));
        CallPaths::Mappings paths = call_paths_.add(part);
        if (survey_.cut_short) deadlock_.add(part, paths.contexts, survey_.clocks);
        const Mapping communicators = communicators_.add(part);
        const Mapping ranges = communicators_.add_message_ranges(part, communicators, survey_.pairing);
        Resources::Mappings resources = resources_.add(part, communicators);
        totals_.add(part, paths, resources.files);
        const std::pair<OTF2_MappingType, Mapping> mappings[] = {
            {OTF2_MAPPING_STRING, std::move(strings)},
            {OTF2_MAPPING_REGION, std::move(paths.regions)},
            {OTF2_MAPPING_CALLING_CONTEXT, std::move(paths.contexts)},
            {OTF2_MAPPING_GROUP, communicators_.groups_of_events(part)},
            {OTF2_MAPPING_RMA_WIN, std::move(resources.windows)},
            {OTF2_MAPPING_IO_FILE, std::move(resources.files)},
            {OTF2_MAPPING_IO_HANDLE, std::move(resources.file_handles)},
            {OTF2_MAPPING_METRIC, metrics_.add(part)},
        };
        for (uint32_t thread = 0; thread < part.locations.size(); ++thread) {
            OTF2_DefWriter* writer = check(OTF2_Archive_GetDefWriter(archive_.get(), part.location(thread)));
            for (const auto& [type, mapping] : mappings) write_mapping(writer, type, mapping);
            write_mapping(writer, OTF2_MAPPING_COMM, communicators, ranges, MessageRange::first_id);
            survey_.clocks.write_offsets(writer, part);
            check(OTF2_Archive_CloseDefWriter(archive_.get(), writer));
        }
    }

    // Readers expect files for every location, even for one without events.
    void add_missing(uint32_t rank) {
        system_tree_.add_missing(rank);
        EventFile(event_file(staging_, absent_location(rank))).finish();
        check(OTF2_Archive_CloseDefWriter(
            archive_.get(), check(OTF2_Archive_GetDefWriter(archive_.get(), absent_location(rank)))));
    }

    void finish() {
        totals_.finish();
        if (totals_.lacks_barriers()) {
            survey_.properties.add_note(
                "The totals of some teams do not end together, so their workers' waits at the end of "
                "parallel regions count as idle time.");
        }
        check(OTF2_Archive_CloseDefFiles(archive_.get()));
        add_code_notes(call_paths_.modules(), survey_.properties);
        survey_.properties.write(archive_.get(), survey_.missing);
        deadlock_.write(archive_.get());
        metrics_.describe(archive_.get());
        OTF2_GlobalDefWriter* writer = check(OTF2_Archive_GetGlobalDefWriter(archive_.get()));
        survey_.clocks.write_properties(writer);
        definitions_.write(writer);
        archive_.close();
    }

private:
    Survey& survey_;
    fs::path staging_;
    ArchiveWriter archive_;
    GlobalDefinitions definitions_;
    SystemTree system_tree_{definitions_};
    CallPaths call_paths_{definitions_};
    Communicators communicators_;
    Resources resources_{definitions_};
    MetricDefinitions metrics_{definitions_, system_tree_};
    TotalsWriter totals_;
    DeadlockProperty deadlock_;
};

}  // namespace

Sealed seal(const journal::RunDirectory& run, Processes processes) {
    Survey survey(run, processes);
    const StagingDirectory staging(run);
    Sealer sealer(survey, processes.ranks, staging.path());
    for (uint32_t rank = 0; rank < processes.ranks; ++rank) {
        if (std::binary_search(survey.missing.begin(), survey.missing.end(), rank)) {
            sealer.add_missing(rank);
        } else {
            sealer.add(Part::load(run.part(rank, processes.uses_mpi)));
        }
    }
    sealer.finish();

    const auto definition_file = [](uint64_t location) {
        return event_file("", location).replace_extension(".def");
    };
    staging.take_from_run(archive_files::anchor);
    const bool was_sealed_before = exists(run.path() / archive_files::definitions);
    for (uint32_t rank = 0; rank < processes.ranks && was_sealed_before; ++rank) {
        staging.take_from_run(event_file("", absent_location(rank)));
        staging.take_from_run(definition_file(absent_location(rank)));
    }
    for (const uint32_t rank : survey.missing) {
        staging.move_into_run(event_file("", absent_location(rank)));
        staging.move_into_run(definition_file(absent_location(rank)));
    }
    for (const uint64_t location : survey.locations) staging.move_into_run(definition_file(location));
    for (const char* file : {archive_files::totals, archive_files::definitions, archive_files::anchor})
        staging.move_into_run(file);
    Sealed sealed{survey.missing.empty() && !survey.cut_short, survey.properties.notes()};
    if (!survey.missing.empty())
        sealed.notes.push_back(fmt::format("No trace of rank {}.", as_ranges(survey.missing)));
    return sealed;
}

}  // namespace rankscope::otf2

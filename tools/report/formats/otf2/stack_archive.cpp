#include "tools/report/formats/otf2/stack_archive.hpp"

#include <fmt/format.h>

#include "tools/report/analysis/samples.hpp"
#include "writers/otf2/common/event_file.hpp"
#include "writers/otf2/common/library.hpp"
#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::report {
namespace {

using otf2::check;
using otf2::DefinitionKind;

// One thread's events.
class Lane {
public:
    Lane(const std::filesystem::path& file, TimeSpan span, Ticks period)
        : file_(file), span_(span), period_(period), now_(span.begin) {}

    // Each lasts for its length. They follow each other, as long as that keeps them near their times.
    void add(Ticks time, Ticks length, const std::vector<OTF2_RegionRef>& stack) {
        const Ticks leeway = 3 * std::max(length, period_);
        if (time > now_ + length + leeway) {
            leave_down_to(0);
            now_ = span_.clamp(time - length);
        }
        leave_down_to(std::ranges::mismatch(open_, stack).in1 - open_.begin());
        while (open_.size() < stack.size())
            file_.write(otf2::event::Enter, now_, {}, open_.emplace_back(stack[open_.size()]));
        now_ = span_.clamp(std::max(now_, std::min(now_ + length, time + leeway)));
    }

    // Returns the number of events.
    uint64_t finish() {
        leave_down_to(0);
        return file_.finish();
    }

private:
    void leave_down_to(size_t depth) {
        for (; open_.size() > depth; open_.pop_back())
            file_.write(otf2::event::Leave, now_, {}, open_.back());
    }

    otf2::EventFile file_;
    std::vector<OTF2_RegionRef> open_;
    TimeSpan span_;
    Ticks period_;
    Ticks now_;
};

class StackArchive {
public:
    StackArchive(const Analysis& analysis, const std::filesystem::path& directory)
        : analysis_(analysis),
          report_(analysis.report),
          directory_(directory),
          archive_(directory, OTF2_CHUNK_SIZE_MIN) {
        check(OTF2_Archive_OpenDefFiles(archive_.get()));
    }

    void add(uint32_t index) {
        std::map<uint32_t, std::vector<Sample>> threads;
        for_each_sample(analysis_.tables, analysis_.maps, report_, index, [&](const Sample& sample) {
            if (!sample.is_summed) threads[sample.other_thread].push_back(sample);
        });
        const Definitions& definitions = report_.definitions;
        const auto ticks = [&](double seconds) {
            return static_cast<Ticks>(seconds * definitions.ticks_per_second);
        };
        const Location& location = definitions.locations[index];
        for (const auto& [other_thread, samples] : threads) {
            Lane lane(otf2::event_file(directory_, locations_), {definitions.begin, definitions.end},
                      ticks(report_.sampling.period));
            for (const Sample& sample : samples)
                lane.add(sample.time, ticks(sample.seconds), stack_of(sample));
            const std::string name = other_thread != 0 ? fmt::format("Other thread {}", other_thread)
                                                       : fmt::format("Thread {}", location.thread);
            definitions_.add(DefinitionKind::location, OTF2_GlobalDefWriter_WriteLocation, locations_,
                             definitions_.string(name), OTF2_LOCATION_TYPE_CPU_THREAD, lane.finish(),
                             process(location));
            check(OTF2_Archive_CloseDefWriter(
                archive_.get(), check(OTF2_Archive_GetDefWriter(archive_.get(), locations_++))));
        }
    }

    void finish() {
        const Definitions& own = report_.definitions;
        check(OTF2_Archive_CloseDefFiles(archive_.get()));
        OTF2_GlobalDefWriter* writer = check(OTF2_Archive_GetGlobalDefWriter(archive_.get()));
        check(OTF2_GlobalDefWriter_WriteClockProperties(writer, std::llround(own.ticks_per_second), own.begin,
                                                        own.end - own.begin, OTF2_UNDEFINED_TIMESTAMP));
        definitions_.write(writer);
        archive_.close();
    }

private:
    OTF2_SystemTreeNodeRef node(const std::string& name, const char* kind, OTF2_SystemTreeNodeRef parent) {
        return definitions_.define(DefinitionKind::system_tree, OTF2_GlobalDefWriter_WriteSystemTreeNode,
                                   definitions_.string(name), definitions_.string(kind), parent);
    }

    OTF2_LocationGroupRef process(const Location& location) {
        const auto [host, is_new_host] = hosts_.try_emplace(location.host);
        if (is_new_host) host->second = node(location.host, "node", machine_);
        const auto [process, is_new] = processes_.try_emplace(location.rank);
        if (is_new) {
            process->second = definitions_.define(
                DefinitionKind::location_group, OTF2_GlobalDefWriter_WriteLocationGroup,
                definitions_.string(fmt::format("Rank {}", location.rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
                host->second, OTF2_UNDEFINED_LOCATION_GROUP);
        }
        return process->second;
    }

    OTF2_RegionRef region(const std::string& name, OTF2_Paradigm paradigm = OTF2_PARADIGM_SAMPLING) {
        const auto [entry, added] = regions_.try_emplace(name);
        if (added) {
            entry->second = definitions_.define(DefinitionKind::region, OTF2_GlobalDefWriter_WriteRegion,
                                                definitions_.string(name), definitions_.string(name),
                                                definitions_.string(""), OTF2_REGION_ROLE_FUNCTION, paradigm,
                                                OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
        }
        return entry->second;
    }

    std::vector<OTF2_RegionRef> stack_of(const Sample& sample) {
        std::vector<OTF2_RegionRef> stack;
        const Row* row = sample.row != none && sample.other_thread == 0 ? &report_.rows[sample.row] : nullptr;
        if (row != nullptr && row->activity == Activity::idle) return stack;
        if (row != nullptr && row->activity != Activity::computation) {
            stack.push_back(region(row->at.name, row->activity == Activity::mpi      ? OTF2_PARADIGM_MPI
                                                 : row->activity == Activity::openmp ? OTF2_PARADIGM_OPENMP
                                                                                     : OTF2_PARADIGM_NONE));
        } else if (sample.state != CpuState::user) {
            stack.push_back(region(cpu_state_names[index_of(sample.state)].node));
        }
        for (uint32_t frame = sample.frame; frame != none; frame = report_.sampling.frames[frame].caller)
            stack.push_back(region(report_.functions[report_.sampling.frames[frame].function].name));
        if (sample.is_cut) stack.push_back(region(cut_stack));
        std::ranges::reverse(stack);
        return stack;
    }

    const Analysis& analysis_;
    const Report& report_;
    std::filesystem::path directory_;
    otf2::ArchiveWriter archive_;
    otf2::GlobalDefinitions definitions_;
    OTF2_SystemTreeNodeRef machine_ = node("machine", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    std::map<std::string, OTF2_SystemTreeNodeRef> hosts_;
    std::map<uint32_t, OTF2_LocationGroupRef> processes_;
    std::map<std::string, OTF2_RegionRef> regions_;
    OTF2_LocationRef locations_ = 0;
};

}  // namespace

void write_stack_archive(const Analysis& analysis, const std::filesystem::path& directory) {
    const Report& report = analysis.report;
    bool has_times = false;
    analysis.tables.samples.for_each(
        [&](const Sample& sample) { has_times = has_times || !sample.is_summed; });
    if (!has_times)
        throw std::runtime_error(
            "this run has no samples with times; it must be a trace, not a profile, with samples turned on");
    if (exists(directory) && !(is_directory(directory) && is_empty(directory)))
        throw std::runtime_error(directory.string() + " is there already; name a new directory");
    StackArchive archive(analysis, directory);
    for (uint32_t location = 0; location < report.definitions.locations.size(); ++location)
        archive.add(location);
    archive.finish();
}

}  // namespace rankscope::report

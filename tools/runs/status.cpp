#include "tools/runs/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/system/symbols/modules.hpp"
#include "config/system/symbols/names.hpp"
#include "tools/report/model/words.hpp"
#include "tools/runs/recover.hpp"
#include "writers/journal/code_files.hpp"
#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/convert/convert.hpp"
#include "writers/otf2/seal/wait_graph.hpp"
#include "writers/run/liveness.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace words = report::words;
using otf2::LastState;
using otf2::WaitGraph;
namespace {

// In seconds since the epoch.
double wall_time(const journal::Contents& contents, uint64_t ticks) {
    const auto& first = contents.first_reading;
    return (static_cast<double>(first.wall_ns) +
            static_cast<double>(static_cast<int64_t>(ticks - first.ticks)) /
                journal::ticks_per_ns(first, contents.last_reading)) /
           1e9;
}

std::string ranks_text(const std::vector<uint32_t>& ranks) {
    constexpr size_t most_ranges = 16;
    return words::ranks(ranks, most_ranges);
}

class Status {
public:
    explicit Status(bool is_live) : is_live_(is_live) {}

    void add(const otf2::Part& part) {
        const uint32_t rank = part.contents.rank();
        seen_.resize(std::max<size_t>(seen_.size(), part.contents.ranks()));
        if (seen_[rank]) return;
        seen_[rank] = true;
        const auto seconds = [&](uint64_t ticks) { return wall_time(part.contents, ticks); };
        last_sign_of_life_ = std::max(last_sign_of_life_, seconds(part.end_of_totals));
        has_heartbeat_ = has_heartbeat_ || part.contents.has_heartbeat;
        const WaitGraph::Waiter first = waits_.add(part, seconds);
        if (!part.cut_short) return rows_.push_back({rank, "", "finished", {}, {}});

        for (uint32_t location = 0; location < part.locations.size(); ++location) {
            const LastState& last_state = part.locations[location].last_state;
            if (last_state.kind == LastState::unknown && location > 0) continue;
            Row row{rank,
                    location == 0 ? "" : otf2::thread_name(part.contents.locations, location),
                    describe(part, last_state),
                    {},
                    {}};
            if (last_state.kind != LastState::unknown) row.since = seconds(last_state.since);
            row.waiter = first + location;
            rows_.push_back(std::move(row));
        }
    }

    void print() {
        if (seen_.empty() && !is_live_) throw std::runtime_error("no rank has recorded anything");
        fmt::print("The run {}.\n\n",
                   is_live_ ? "is going" : "has ended. Times are up to the last sign of life of any rank");
        std::stable_sort(rows_.begin(), rows_.end(),
                         [](const Row& a, const Row& b) { return a.rank < b.rank; });
        for (const std::vector<const Row*>& group : groups()) print(group);

        std::vector<uint32_t> absent;
        for (uint32_t rank = 0; rank < seen_.size(); ++rank) {
            if (!seen_[rank]) absent.push_back(rank);
        }
        if (!absent.empty()) fmt::print("{}: no journal here\n", ranks_text(absent));
        print_deadlock();
    }

private:
    struct Row {
        uint32_t rank;
        std::string thread;
        std::string doing;
        std::optional<double> since;
        std::optional<WaitGraph::Waiter> waiter;
    };

    void print_deadlock() const {
        auto deadlock = waits_.deadlock_at(waits_.first_death());
        if (!deadlock && !is_live_ && !has_heartbeat_) {
            // Such a run may have stood still for any time.
            deadlock = waits_.deadlock_at(last_sign_of_life_ + 2 * WaitGraph::least_seconds);
            if (deadlock) deadlock->is_certain = false;
        }
        if (!deadlock) return;
        const uint32_t first = deadlock->steps.front().rank;
        if (deadlock->finalized) {
            return fmt::print("\nRank {} {} for rank {}, which has called MPI_Finalize.\n", first,
                              deadlock->is_certain ? "waits" : "may wait", *deadlock->finalized);
        }
        fmt::print("\nThese ranks {}wait for each other in a cycle: ", deadlock->is_certain ? "" : "may ");
        for (const WaitGraph::Step& step : deadlock->steps) fmt::print("{} -> ", step.rank);
        fmt::print("{}\n", first);
    }

    std::string describe(const otf2::Part& part, const LastState& last_state) {
        if (last_state.kind == LastState::unknown) return "not being recorded";
        if (last_state.kind == LastState::idle) return "idle";
        const journal::SiteDefinition& site = part.contents.sites[last_state.site];
        return fmt::format("{} {} at {}",
                           last_state.kind == LastState::inside ? "in" : "in its own code, after", site.name,
                           place(part.contents, site.callers.front()));
    }

    std::string place(const journal::Contents& contents, journal::CodeAddress address) {
        if (address.module >= contents.modules.size()) return "an unknown place";
        const journal::ModuleDefinition& module = contents.modules[address.module];
        const symbols::Frame frame =
            modules_.open(module.path, module.build_id, journal::code_file(contents, address.module))
                .frames_at(address.offset)
                .front();
        const std::string where = frame.line != 0 ? symbols::line_name(frame.file, frame.line)
                                                  : symbols::address_name(module.path, address.offset);
        return frame.function.empty() ? where : fmt::format("{} ({})", where, frame.function);
    }

    WaitGraph::Targets targets(const Row& row) const {
        return row.waiter ? waits_.targets(*row.waiter) : WaitGraph::Targets{};
    }

    // Like rows stay apart if they wait for different ranks, unless that would make too many lines.
    std::vector<std::vector<const Row*>> groups() const {
        std::map<std::pair<std::string, std::string>, std::map<WaitGraph::Targets, std::vector<const Row*>>>
            alike;
        for (const Row& row : rows_) alike[{row.thread, row.doing}][targets(row)].push_back(&row);
        std::vector<std::vector<const Row*>> groups;
        for (const auto& [doing, by_targets] : alike) {
            for (const auto& [awaited, rows] : by_targets) {
                if (by_targets.size() <= 4 || &rows == &by_targets.begin()->second) groups.emplace_back();
                groups.back().insert(groups.back().end(), rows.begin(), rows.end());
            }
            std::sort(groups.back().begin(), groups.back().end());
        }
        std::sort(groups.begin(), groups.end());
        return groups;
    }

    void print(const std::vector<const Row*>& group) const {
        std::vector<uint32_t> ranks;
        std::vector<double> seconds;
        std::set<uint32_t> awaited;
        bool anyone = false;
        bool uncertain = false;
        for (const Row* row : group) {
            ranks.push_back(row->rank);
            if (row->since) seconds.push_back(std::max(last_sign_of_life_ - *row->since, 0.0));
            const WaitGraph::Targets own = targets(*row);
            awaited.insert(own.ranks.begin(), own.ranks.end());
            anyone = anyone || own.anyone;
            uncertain = uncertain || own.uncertain;
        }
        const Row& first = *group.front();
        std::string line = fmt::format("{}{}{}: {}", ranks_text(ranks), first.thread.empty() ? "" : ", ",
                                       first.thread, first.doing);
        if (!seconds.empty()) {
            const auto [least, most] = std::minmax_element(seconds.begin(), seconds.end());
            line += *most - *least < 0.1 ? fmt::format(", for {:.1f} s", *most)
                                         : fmt::format(", for {:.1f} to {:.1f} s", *least, *most);
        }
        if (!awaited.empty())
            line += (uncertain ? ", with requests open to " : ", waiting for ") +
                    ranks_text({awaited.begin(), awaited.end()});
        if (anyone) line += awaited.empty() ? ", waiting for any rank" : " and any rank";
        fmt::print("{}\n", words::printable(line));
    }

    bool is_live_;
    double last_sign_of_life_ = 0;
    bool has_heartbeat_ = false;
    std::vector<bool> seen_;
    std::vector<Row> rows_;
    WaitGraph waits_;
    symbols::Modules modules_;
};

}  // namespace

void print_status(const std::string& directory) {
    const journal::RunDirectory run = existing_run(directory);
    if (!exists(run.journals())) return fmt::print("The run has ended, and all ranks finished.\n");

    Status status(is_running(run));
    const bool uses_mpi = run.has_flag(journal::RunDirectory::mpi_flag);
    auto add = [&](const fs::path& source, auto read) {
        try {
            const otf2::Part part = read(source);
            if (part.contents.uses_mpi() == uses_mpi) status.add(part);
        } catch (const std::system_error&) {
            // It has just been converted, or is on another host.
        } catch (const journal::Damaged& damage) {
            fmt::print(stderr, "rankscope: {} is left out: {}\n", source.string(), damage.what());
        }
    };
    for (const fs::path& stem : run.journal_stems()) add(stem, otf2::convert_tail);
    for (const fs::path& path : run.parts()) add(path, otf2::Part::load);
    status.print();
}

}  // namespace rankscope::tools

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/text/counter_text.hpp"
#include "tools/report/formats/text/file_text.hpp"
#include "tools/report/formats/text/parts.hpp"
#include "tools/report/formats/text/phase_text.hpp"
#include "tools/report/formats/text/verdict_text.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {
namespace {

using Cells = Terminal::Cells;
using words::counted;
using words::duration;
using words::percent;

std::string unless_zero(double seconds) {
    return seconds > 0 ? duration(seconds) : "";
}

class TextReport {
public:
    TextReport(const Report& report, size_t top, std::ostream& out)
        : report_(report), definitions_(report.definitions), top_(top), terminal_(out) {}

    void write() {
        write_run(report_, 200, terminal_);
        write_what_is_missing(report_, top_, terminal_);
        write_steps(report_, terminal_);
        write_findings(report_, report_.findings.size(), terminal_);
        write_efficiency();
        write_phases(report_, top_, terminal_);
        write_functions(report_, top_, terminal_);
        write_waits();
        write_critical_path();
        write_regions();
        write_rows();
        write_threads();
        write_other_threads();
        write_verdicts(report_, top_, terminal_);
        write_counters(report_, top_, terminal_);
        write_files(report_, top_, terminal_);
        write_communication();
        write_notes();
    }

private:
    size_t half_top() const { return (top_ + 1) / 2; }
    // A row is left out if it has under a thousandth of one thread's time.
    bool is_negligible(double seconds) const { return seconds < report_.efficiency.recorded / 1000; }

    void write_waits() {
        std::vector<Cells> rows;
        for (const WaitState& state : report_.wait_states) {
            if (rows.size() == half_top() + 1 || is_negligible(state.time)) break;
            rows.push_back({duration(state.time), counted(state.count, ""), traits(state.kind).label,
                            fmt::format("{} ({:.0f}%)", words::location(definitions_, state.culprits[0].who),
                                        100 * state.culprits[0].time / state.time),
                            words::wait_place(report_, state)});
        }
        if (rows.empty()) return;
        terminal_.heading("Waiting");
        terminal_.table({"time", "times", "kind", "caused by", "where"}, rows);
    }

    void write_critical_path() {
        if (report_.critical_length == 0) return;
        std::string owners;
        for (const uint32_t location : largest(report_.threads, &Thread::critical, 3)) {
            owners +=
                fmt::format("{}{} {}", owners.empty() ? "" : ", ", words::location(definitions_, location),
                            percent(report_.threads[location].critical / report_.critical_length));
        }
        std::vector<Cells> rows;
        for (const uint32_t index : largest(report_.rows, &Row::critical, half_top())) {
            const Row& row = report_.rows[index];
            if (is_negligible(row.critical)) break;
            rows.push_back(
                {duration(row.critical), percent(row.critical / report_.critical_length), words::row(row)});
        }
        terminal_.heading(fmt::format("Critical path ({})", owners));
        terminal_.table({"time", "share", "where (A -> B is the computation between two calls)"}, rows);
    }

    void write_efficiency() {
        const Efficiency& efficiency = report_.efficiency;
        const bool has_overall = !std::isnan(efficiency.overall.parallel);
        if (!has_overall && !efficiency.mpi) return;
        terminal_.heading(fmt::format("Efficiency (POP model, over {})", duration(efficiency.runtime())));
        std::vector<Cells> rows;
        const auto add = [&](const Factors& factors, const char* name) {
            const bool is_split = &factors == &efficiency.overall && !std::isnan(efficiency.transfer);
            rows.push_back({percent(factors.parallel), percent(factors.load_balance),
                            percent(factors.communication), is_split ? percent(efficiency.serialisation) : "",
                            is_split ? percent(efficiency.transfer) : "",
                            is_split && efficiency.io_matters() ? percent(efficiency.io) : "", name});
        };
        if (has_overall) add(efficiency.overall, "overall");
        if (efficiency.mpi) add(*efficiency.mpi, "MPI");
        if (efficiency.openmp) add(*efficiency.openmp, "OpenMP");
        terminal_.table(
            {"parallel", "= load balance", "x communication", "= serialisation", "x transfer", "x I/O", ""},
            rows);
    }

    void write_profile(const std::string& title, const std::vector<Row>& rows, const char* name,
                       bool by_name) {
        const auto size = [&](const Row& row) {
            if (by_name) return row.time.sum;
            return row.is_start_or_end() || row.activity == Activity::idle || row.encloses_stretches()
                       ? 0
                       : row.exclusive;
        };
        std::vector<Cells> cells;
        for (const uint32_t index : largest(rows, size, top_)) {
            const Row& row = rows[index];
            if (is_negligible(row.time.sum)) continue;
            cells.push_back({duration(row.time.sum), counted(row.calls, ""), duration(row.time.min),
                             duration(row.time.mean()), duration(row.time.max),
                             by_name ? row.at.name : words::row(row)});
        }
        if (cells.empty()) return;
        terminal_.heading(title);
        terminal_.table({"time", "calls", "min", "mean", "max", name}, cells);
    }

    void write_regions() {
        write_profile("Regions (min, mean and max are over threads)", report_.regions, "region", true);
    }
    void write_rows() {
        write_profile("Call sites, and the computation between them", report_.rows, "where", false);
    }

    // With many threads, those that compute most and least.
    void write_threads() {
        std::vector<uint32_t> shown = largest(report_.threads, [](const Thread& thread) {
            return thread.present ? 1 + thread.time_in(Activity::computation) : 0;
        });
        const bool all = shown.size() <= top_;
        if (all) {
            std::sort(shown.begin(), shown.end());
        } else {
            shown.erase(shown.begin() + static_cast<ptrdiff_t>(half_top()),
                        shown.end() - static_cast<ptrdiff_t>(top_ / 2));
        }
        std::vector<Cells> rows;
        for (const uint32_t location : shown) {
            const Thread& thread = report_.threads[location];
            Cells cells;
            for (const Activity activity :
                 {Activity::computation, Activity::mpi, Activity::openmp, Activity::io, Activity::idle}) {
                cells.push_back(unless_zero(thread.time_in(activity)));
            }
            cells.push_back(counted(thread.calls, ""));
            cells.push_back(thread.sent.count > 0 ? words::bytes(thread.sent.bytes) : "");
            const Placement& placement = definitions_.locations[location].placement;
            cells.push_back(unless_zero(placement.off_cpu));
            const bool has_memory = definitions_.locations[location].thread == 0 && placement.peak_memory > 0;
            cells.push_back(has_memory ? words::bytes(static_cast<uint64_t>(placement.peak_memory)) : "");
            cells.push_back(words::location(definitions_, location) +
                            (placement.cpus.empty() ? "" : " on CPU " + placement.cpus.substr(0, 24)));
            rows.push_back(cells);
        }
        terminal_.heading(all ? "Threads" : "The threads that compute most and least");
        terminal_.table(
            {"computation", "MPI", "OpenMP", "I/O", "idle", "calls", "sent", "off CPU", "memory", ""}, rows);
    }

    void write_other_threads() {
        std::map<uint32_t, double> times;
        for (const auto& [rank, threads] : report_.sampling.other_threads) times[rank] = threads.cpu;
        std::vector<Cells> rows;
        for (const Share& rank : longest_first(times)) {
            if (rows.size() == top_ || rank.time == 0 || is_negligible(rank.time)) break;
            rows.push_back({duration(rank.time), words::ranks({rank.who})});
        }
        if (rows.empty()) return;
        terminal_.heading("Threads that call neither MPI nor OpenMP");
        terminal_.table({"CPU time", ""}, rows);
    }

    void write_communication() {
        std::vector<Cells> rows;
        const auto add = [&](const Amount& amount, const std::string& name) {
            if (amount.count > 0)
                rows.push_back({counted(amount.count, ""), words::bytes(amount.bytes), name});
        };
        add(report_.messages, "messages");
        const auto* commonest =
            std::max_element(report_.sizes.begin(), report_.sizes.end() - 1,
                             [](const Amount& a, const Amount& b) { return a.count < b.count; });
        const uint64_t limit = uint64_t{1} << (commonest - report_.sizes.begin());
        add(*commonest, limit == 1 ? "  commonest size: empty"
                                   : fmt::format("  commonest size: {} to under {}", words::bytes(limit / 2),
                                                 words::bytes(limit)));
        const auto bytes = [](const Link& link) { return static_cast<double>(link.amount.bytes); };
        for (const uint32_t index : largest(report_.matrix, bytes, 1)) {
            const Link& link = report_.matrix[index];
            add(link.amount, fmt::format("  busiest of {}: rank {} to rank {}",
                                         counted(report_.matrix.size(), "pair"), link.sender, link.receiver));
        }
        for (size_t kind = 0; kind < volumes; ++kind) add(report_.volume[kind], volume_names[kind].label);
        if (rows.empty()) return;
        terminal_.heading("Communication");
        terminal_.table({"count", "bytes", ""}, rows);
    }

    void write_notes() {
        terminal_.heading("Notes");
        for (const std::string& note : report_.notes) terminal_.paragraph("  ", note);
        terminal_.paragraph("  ",
                            fmt::format("Tracing added at least about {} to the thread with most events.",
                                        duration(report_.overhead)));
    }

    const Report& report_;
    const Definitions& definitions_;
    size_t top_;
    Terminal terminal_;
};

}  // namespace

void write_text(const Report& report, size_t top, std::ostream& out) {
    TextReport(report, top, out).write();
}

}  // namespace rankscope::report

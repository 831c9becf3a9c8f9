#include "tools/report/findings/io.hpp"

#include <fmt/format.h>

#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_files = 8;
constexpr uint64_t small_call_bytes = 4096;

// The calls that one function of the program makes on files, from MPI_Init to MPI_Finalize.
struct FunctionIo {
    std::vector<uint32_t> rows;  // the longest first
    std::vector<Share> threads;  // those that count in the efficiencies
    std::vector<Share> files;    // the longest first
    uint64_t read_bytes = 0;
    uint64_t written_bytes = 0;

    bool writes() const { return written_bytes >= read_bytes; }
    uint64_t bytes() const { return std::max(read_bytes, written_bytes); }
};

std::map<std::string, FunctionIo> gather(const Tables& tables, const RowMaps& maps, const Report& report) {
    std::map<std::string, FunctionIo> functions;
    std::vector<FunctionIo*> by_row(report.rows.size());
    const auto io_time = [](const Row& row) { return row.activity == Activity::io ? row.in_focus : 0; };
    for (const uint32_t row : largest(report.rows, io_time)) {
        by_row[row] = &functions[report.rows[row].at.place.function];
        by_row[row]->rows.push_back(row);
    }
    const auto add = [](std::vector<Share>& shares, uint32_t who, double time) {
        if (shares.empty() || shares.back().who != who) shares.push_back({who, 0});
        shares.back().time += time;
    };
    for (uint32_t location = 0; location < maps.size() && !functions.empty(); ++location) {
        if (!report.threads[location].in_model) continue;
        const std::vector<RowTotals> rows = tables.rows.all(location);
        for (size_t row = 0; row < rows.size(); ++row) {
            if (FunctionIo* io = by_row[maps[location][row]])
                add(io->threads, location, report.definitions.seconds(rows[row].in_focus));
        }
        tables.files.for_each(location, [&](const FileTotals& totals) {
            FunctionIo* io = by_row[maps[location][totals.row]];
            if (io == nullptr) return;
            io->read_bytes += totals.amount.read_bytes;
            io->written_bytes += totals.amount.written_bytes;
        });
    }
    for (uint32_t file = 0; file < report.files.size(); ++file) {
        for (const auto& [row, time] : report.files[file].rows) {
            if (by_row[row] != nullptr) add(by_row[row]->files, file, time);
        }
    }
    for (auto& [name, io] : functions) keep_largest(io.files, &Share::time);
    return functions;
}

class IoWording {
public:
    IoWording(const Report& report, const FunctionIo& io) : report_(report), io_(io) {
        for (const Share& thread : io.threads) time_.add(thread.time, thread.who);
        for (const Share& thread : io.threads) {
            const uint32_t rank = report.definitions.locations[thread.who].rank;
            if (thread.time >= time_.max / 10 && (ranks_.empty() || ranks_.back() != rank))
                ranks_.push_back(rank);
        }
        for (const uint32_t row : io.rows) {
            critical_ += report.rows[row].critical;
            transfers_ += report.rows[row].bytes > 0 ? report.rows[row].calls : 0;
        }
    }

    // Without a critical path, the slowest thread's time is the best guess.
    double cost() const {
        return report_.critical_length > 0 ? std::max(critical_, time_.sum / report_.efficiency.threads)
                                           : time_.max;
    }

    Finding finding() const {
        Finding finding;
        finding.kind = FindingKind::io;
        finding.title = title();
        finding.text = text();
        finding.advice = advice();
        finding.cost = cost();
        finding.row = finding.cause_row = io_.rows[0];
        if (ranks_.size() == 1) finding.culprit = time_.max_location;
        finding.caller = {longest().at.place, time_.max};
        finding.files = io_.files;
        finding.files.resize(std::min(most_files, finding.files.size()));
        return finding;
    }

private:
    const Row& longest() const { return report_.rows[io_.rows[0]]; }

    std::string title() const {
        const char* what = io_.bytes() == 0 ? "File operations" : io_.writes() ? "Writing" : "Reading";
        const Place& place = longest().at.place;
        if (place.line == 0)
            return place.function.empty() ? what : fmt::format("{} in {}", what, words::place(place));
        return fmt::format("{} in {} @{}", what, words::without_parameters(place.function),
                           words::place(place));
    }

    std::string files() const {
        if (io_.files.empty()) return "files";
        const std::string& first = report_.files[io_.files[0].who].name;
        if (io_.files.size() == 1) return first;
        return fmt::format("{} and {}", first,
                           io_.files.size() == 2 ? report_.files[io_.files[1].who].name
                                                 : words::counted(io_.files.size() - 1, "other file"));
    }

    std::string text() const {
        const bool is_one = ranks_.size() == 1;
        const char* ending = is_one ? "s" : "";
        const std::string deed = io_.bytes() == 0
                                     ? fmt::format("work{} on", ending)
                                     : fmt::format("{}{} {} {}", io_.writes() ? "write" : "read", ending,
                                                   words::bytes(io_.bytes()), io_.writes() ? "to" : "from");
        std::string text =
            fmt::format("{}{} {} {}, for {}{}. Of that, {:.0f}% is in {} of {}.", is_alone() ? "only " : "",
                        words::ranks(ranks_), deed, files(), time_.threads > 1 ? "up to " : "",
                        words::duration(time_.max), 100 * std::min(1.0, longest().in_focus / time_.sum),
                        words::counted(longest().calls_in_focus, "call"), longest().at.name);
        return words::capitalised(std::move(text));
    }

    bool is_alone() const { return ranks_.size() == 1 && report_.efficiency.ranks > 1; }

    std::string advice() const {
        const std::string& call = longest().at.name;
        std::string advice;
        if (call == "fsync" || call == "fdatasync" || call == "fflush") {
            advice = fmt::format("Call {} less often, or not at all.", call);
        } else if (longest().bytes == 0 && call != "fseek") {
            advice =
                "Use fewer files and keep them open, rather than look up, open or close them again and "
                "again.";
        } else if (transfers_ > 0 && io_.bytes() / transfers_ < small_call_bytes) {
            advice = fmt::format("A call moves only {} on average: {} large binary blocks instead.",
                                 words::bytes(io_.bytes() / transfers_), io_.writes() ? "write" : "read");
        } else {
            advice = fmt::format("{} less or less often, or use a faster file system.",
                                 io_.writes() ? "Write" : "Read");
        }
        if (is_alone())
            advice += " Or share the work among the ranks, as with MPI-IO, or give it to another thread.";
        return advice;
    }

    const Report& report_;
    const FunctionIo& io_;
    Spread time_;
    std::vector<uint32_t> ranks_;  // those that have a fair part in it
    double critical_ = 0;
    uint64_t transfers_ = 0;  // calls that move bytes
};

}  // namespace

std::vector<Finding> find_slow_io(const Tables& tables, const RowMaps& maps, const Report& report,
                                  double least) {
    std::vector<Finding> findings;
    for (const auto& [name, io] : gather(tables, maps, report)) {
        const IoWording explanation(report, io);
        if (!io.threads.empty() && explanation.cost() > least) findings.push_back(explanation.finding());
    }
    return findings;
}

}  // namespace rankscope::report

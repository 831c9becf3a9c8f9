// Puts the findings about calls' own time into words.

#include <fmt/format.h>

#include "tools/report/findings/call_group.hpp"
#include "tools/report/findings/findings.hpp"
#include "tools/report/model/words.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

using words::counted;
using words::duration;

std::string other_calls(const Report& report, const CallGroup& group, const Finding& finding) {
    const auto others =
        static_cast<uint64_t>(std::count_if(group.rows.begin() + 1, group.rows.end(), [&](uint32_t row) {
            return report.rows[row].role != Role::synthetic &&
                   cost_of_calls(report, row) >= finding.cost / 100;
        }));
    return others == 0 ? "" : fmt::format(" The cost includes {}.", counted(others, "other call site"));
}

std::string advice_on(const Report& report, const Row& row, bool is_transfer) {
    if (row.activity == Activity::openmp)
        return "Make fewer of these calls, with more work between them: larger tasks or chunks, or a "
               "reduction.";
    if (row.role == Role::poll)
        return "Poll less often, or block in MPI_Wait when there is nothing else to do.";
    if (row.at.name == "MPI_File_open" || row.at.name == "MPI_File_close")
        return "Use fewer files, and keep them open.";
    if (row.at.name.starts_with("MPI_File_"))
        return "Read or write less often and in larger pieces, with collective calls.";
    const bool is_whole_trace =
        !report.from_totals && report.definitions.property(otf2::names::messages_complete) != "false";
    if (!is_transfer && !is_whole_trace)
        return "Record a whole trace, of all ranks, to tell waiting from transfer.";
    if (!is_transfer)
        return "The trace does not tell whom this call waits for. If the load balance is low, even out the "
               "work before it.";
    if (row.at.name.starts_with("MPI_Win_"))
        return "Synchronise less often, with more transfers each time, or move less data.";
    if (!moves_data(row))
        return "Call it less often: if it sets something up, do that once and keep the result.";
    return "Send less data, or start the transfer early with a non-blocking call and compute meanwhile.";
}

std::string typical_calls(const Row& row, double time) {
    return fmt::format("{} of {}{}{}", counted(row.calls_in_focus, "call"),
                       duration(time / static_cast<double>(row.calls_in_focus)),
                       row.bytes > 0 ? " and " + words::bytes(row.bytes / row.calls) : "",
                       row.calls_in_focus > 1 ? " on average" : "");
}

}  // namespace

void word_long_calls(const Report& report, const CallGroup& group, Finding& finding) {
    const Row& row = report.rows[finding.row];
    const double time = own_time(report, row);
    const bool is_transfer = row.activity == Activity::mpi && !report.from_totals && !may_wait(report, row) &&
                             !row.at.name.starts_with("MPI_File_");
    finding.title = (is_transfer ? "Communication in " : "Time in ") + words::call(row.at);
    finding.text = fmt::format("It takes {} in total{}", duration(time),
                               report.from_totals                         ? ", waiting included"
                               : may_wait(report, row) && row.waiting > 0 ? ", besides its known waits"
                               : row.waiting >= time / 100                ? ", besides waiting"
                                                                          : "");
    if (row.calls_in_focus > 0) finding.text += ": " + typical_calls(row, time);
    if (may_wait(report, row)) {
        finding.text +=
            fmt::format(". For {} of that, the partner is unknown, so waiting cannot be told from transfer",
                        duration(row.maybe_waiting));
    }
    finding.text += "." + other_calls(report, group, finding);
    finding.advice = advice_on(report, row, is_transfer);
}

void word_tiny_calls(const Report& report, const CallGroup& group, Finding& finding) {
    const Row& row = report.rows[finding.row];
    const std::string call = words::call(row.at);
    if (row.role == Role::synthetic) {
        finding.symptom = Symptom::other;
        finding.title = "Starting and ending parallel regions";
        finding.text = fmt::format("It takes {} in total.", duration(row.in_focus));
        finding.advice =
            "Use fewer and longer regions, and keep idle threads awake with OMP_WAIT_POLICY=active.";
        return;
    }
    finding.text =
        fmt::format("There are {}.{}", typical_calls(row, row.in_focus), other_calls(report, group, finding));
    if (finding.symptom == Symptom::tiny_messages) {
        finding.title = "Many tiny messages in " + call;
        finding.advice =
            "Each pays the latency anew: pack the data for one neighbour into one larger message.";
    } else if (finding.symptom == Symptom::tiny_collectives) {
        finding.title = "Many tiny collectives in " + call;
        finding.advice =
            "Each pays the latency anew: combine several values in one call, or call it less often.";
    } else if (finding.symptom == Symptom::needless_barrier) {
        finding.title = "Many needless barriers at " + call;
        finding.advice = barrier_advice;
    } else {
        finding.title = "Parallel regions too short to pay, before " + call;
        finding.text =
            fmt::format("{} times a thread works for only {}, and then spends {} in the barrier.{}",
                        counted(row.calls_in_focus, ""),
                        duration(group.work_before / static_cast<double>(row.calls_in_focus)),
                        duration(row.in_focus / static_cast<double>(row.calls_in_focus)),
                        other_calls(report, group, finding));
        finding.advice =
            "Move the parallel region out of the loop around it, fuse the loops, or run small cases "
            "serially with an if clause.";
    }
}

// A call that never returned has no record of what it waited for.
bool explain_hang(const Report& report, const CallGroup& group, Finding& finding) {
    const Row& row = report.rows[group.rows[0]];
    std::vector<uint32_t> ranks;
    for (const LastCall& last : report.last_calls) {
        if (last.at == row.at) ranks.push_back(last.rank);
    }
    if (ranks.empty() || finding.symptom != Symptom::other) return false;
    finding.kind = FindingKind::cut_short;
    finding.title = "The run ended at " + words::call(row.at);
    finding.text = fmt::format("It is the last call of {}. The longest time that a thread spent in it is {}.",
                               words::ranks(ranks), duration(row.time.max));
    if (!report.first_death.empty()) finding.text += " " + report.first_death;
    finding.advice = "Look at the ranks that were elsewhere: the call was probably waiting for them.";
    return true;
}

}  // namespace rankscope::report

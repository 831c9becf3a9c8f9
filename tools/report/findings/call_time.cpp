// Time in MPI and OpenMP that is not waiting for a partner to arrive, and the waits that it causes.

#include <fmt/format.h>

#include <set>

#include "tools/report/findings/findings.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using words::counted;
using words::duration;

// Calls are tiny if there are this many on each thread, and their cost is latency rather than bandwidth.
constexpr uint64_t many_calls = 500;
constexpr double most_time_of_tiny_call = 20e-6;
constexpr uint64_t most_bytes_of_tiny_call = 4096;
// Starting and ending a team's work takes some microseconds, and tens of them if its threads sleep.
constexpr double most_work_of_short_region = 50e-6;

// The calls of one finding.
struct CallGroup {
    std::vector<uint32_t> rows;
    std::vector<uint32_t> states;  // the waits that go with them
};

class CallTimes {
public:
    explicit CallTimes(const Evidence& evidence) : evidence_(evidence), report_(evidence.report) {
        for (uint32_t index = 0; index < report_.rows.size(); ++index) {
            const Row& row = report_.rows[index];
            if (!row.to || !row.in_team) continue;
            work_by_section_[evidence.sections.of_threads[index]] += row.in_phase;
            section_before_[row.to_row] = evidence.sections.of_threads[index];
        }
        const auto overhead = [](const Row& row) {
            const bool counts = row.activity == Activity::mpi || row.activity == Activity::openmp;
            return counts && !row.is_start_or_end() ? row.in_phase : 0;
        };
        for (const uint32_t row : largest(report_.rows, overhead)) groups_[key_of(row)].rows.push_back(row);
    }

    // Whether the wait is one of latency, or is for a partner that is itself busy in a call or in the tracer.
    bool take(uint32_t index) {
        const WaitState& state = report_.wait_states[index];
        const Row& row = report_.rows[state.row];
        const Key own = key_of(state.row);
        const bool is_brief =
            state.time <= most_time_of_tiny_call / 4 * static_cast<double>(row.calls_in_phase);
        auto group = groups_.end();
        if (own.first == Symptom::short_regions || (own.first != Symptom::other && is_brief)) {
            group = groups_.find(own);
        } else if (!state.code.empty() && report_.rows[state.code[0].who].activity == Activity::tracer) {
            return true;
        } else if (!state.code.empty() && state.code[0].time >= state.time / 2) {
            const Row& cause = report_.rows[state.code[0].who];
            // Ranks do not leave MPI_Init together, which is no fault of the program.
            if (cause.role == Role::init) return true;
            if (cause.activity == Activity::mpi && row.activity == Activity::mpi &&
                state.kind != WaitKind::window_lock)
                group = groups_.find(key_of(state.code[0].who));
        }
        if (group != groups_.end()) group->second.states.push_back(index);
        return group != groups_.end();
    }

    void explain(std::vector<Explanations>& losses) {
        for (auto& [key, group] : groups_) {
            keep_largest(group.rows, [&](uint32_t row) {
                return report_.rows[row].role == Role::synthetic ? 0 : cost_of(row);
            });
            Finding finding;
            finding.row = group.rows[0];
            finding.kind = report_.rows[finding.row].activity == Activity::mpi ? FindingKind::mpi_time
                                                                               : FindingKind::openmp_time;
            finding.symptom = key.first;
            finding.wait_states = group.states;
            for (const uint32_t row : group.rows) finding.cost += cost_of(row);
            for (const uint32_t state : group.states) finding.cost += report_.wait_states[state].cost;
            finding.cost = std::min(finding.cost, report_.efficiency.recorded);
            if (finding.cost <= evidence_.least) continue;
            if (explain_hang(group, finding)) {
                losses.push_back({{finding}});
                continue;
            }
            key.first == Symptom::other ? word_long_calls(group, finding) : word_tiny_calls(group, finding);
            losses.push_back({{finding, remedy_for(group, finding)}});
        }
    }

private:
    using Key = std::pair<Symptom, uint64_t>;

    double own_time(const Row& row) const { return row.in_phase - (report_.from_totals ? 0 : row.waiting); }

    double cost_of(uint32_t index) const {
        const Row& row = report_.rows[index];
        // While a master is in MPI, its workers have nothing to do either.
        const bool holds_up_rank =
            row.activity == Activity::mpi && row.time.threads <= report_.definitions.ranks;
        return own_time(row) / std::max(holds_up_rank ? report_.efficiency.ranks : report_.efficiency.threads,
                                        row.time.threads);
    }

    static bool moves_messages(const Row& row) {
        return std::ranges::any_of(
            std::array{"send", "Send", "recv", "Recv", "MPI_Wait", "MPI_Start"},
            [&](const char* part) { return row.at.name.find(part) != std::string::npos; });
    }

    Key key_of(uint32_t index) const {
        const Row& row = report_.rows[index];
        const auto calls = static_cast<double>(row.calls_in_phase);
        const bool is_frequent = row.calls_in_phase >= many_calls * std::max(row.time.threads, 1U);
        if (row.activity == Activity::openmp) {
            const auto section = section_before_.find(index);
            const bool is_short = row.role == Role::team_barrier && is_frequent &&
                                  section != section_before_.end() &&
                                  work_by_section_.at(section->second) <= most_work_of_short_region * calls;
            return is_short || row.role == Role::synthetic ? Key{Symptom::short_regions, 0}
                                                           : Key{Symptom::other, index};
        }
        const bool is_tiny = is_frequent && own_time(row) <= most_time_of_tiny_call * calls &&
                             row.bytes <= most_bytes_of_tiny_call * row.calls;
        if (moves_messages(row)) {
            // A transfer keeps both of its sides busy.
            return is_tiny ? Key{Symptom::tiny_messages, 0}
                           : Key{Symptom::other, pair_key(1, evidence_.section_of(index))};
        }
        if (is_tiny && row.at.name == "MPI_Barrier") return {Symptom::needless_barrier, 0};
        if (is_tiny && row.bytes > 0)
            return {row.role == Role::blocking ? Symptom::tiny_collectives : Symptom::tiny_messages, 0};
        return {Symptom::other, index};
    }

    std::string other_calls(const CallGroup& group, const Finding& finding) const {
        const auto others =
            static_cast<uint64_t>(std::count_if(group.rows.begin() + 1, group.rows.end(), [&](uint32_t row) {
                return report_.rows[row].role != Role::synthetic && cost_of(row) >= finding.cost / 100;
            }));
        return others == 0 ? "" : fmt::format(" The cost includes {}.", counted(others, "other call site"));
    }

    bool may_wait(const Row& row) const {
        return !report_.from_totals && row.maybe_waiting >= own_time(row) / 10;
    }

    void word_long_calls(const CallGroup& group, Finding& finding) const {
        const Row& row = report_.rows[finding.row];
        const double time = own_time(row);
        const bool is_transfer = row.activity == Activity::mpi && !report_.from_totals && !may_wait(row) &&
                                 !row.at.name.starts_with("MPI_File_");
        finding.title = (is_transfer ? "Communication in " : "Time in ") + words::call(row.at);
        finding.text = fmt::format("It takes {} in total{}", duration(time),
                                   report_.from_totals                ? ", waiting included"
                                   : may_wait(row) && row.waiting > 0 ? ", besides its known waits"
                                   : row.waiting >= time / 100        ? ", besides waiting"
                                                                      : "");
        if (row.calls_in_phase > 0) finding.text += ": " + typical_calls(row, time);
        if (may_wait(row)) {
            finding.text += fmt::format(
                ". For {} of that, the partner is unknown, so waiting cannot be told from transfer",
                duration(row.maybe_waiting));
        }
        finding.text += "." + other_calls(group, finding);
        finding.advice = advice_on(row, is_transfer);
    }

    static std::string advice_on(const Row& row, bool is_transfer) {
        if (row.activity == Activity::openmp)
            return "Make fewer of these calls, with more work between them: larger tasks or chunks, or a "
                   "reduction.";
        if (row.role == Role::poll)
            return "Poll less often, or block in MPI_Wait when there is nothing else to do.";
        if (row.at.name == "MPI_File_open" || row.at.name == "MPI_File_close")
            return "Use fewer files, and keep them open.";
        if (row.at.name.starts_with("MPI_File_"))
            return "Read or write less often and in larger pieces, with collective calls.";
        if (row.at.name.starts_with("MPI_Win_"))
            return "No trace tells whom this call waits for. If the load balance is low, even out the work "
                   "before it.";
        if (!is_transfer) return "Record a whole trace, of all ranks, to tell waiting from transfer.";
        // The report has no bytes for a neighbourhood collective, although it moves some.
        if (row.bytes == 0 && !row.at.name.starts_with("MPI_Neighbor_"))
            return "Call it less often: if it sets something up, do that once and keep the result.";
        return "Send less data, or start the transfer early with a non-blocking call and compute meanwhile.";
    }

    static std::string typical_calls(const Row& row, double time) {
        return fmt::format("{} of {}{}{}", counted(row.calls_in_phase, "call"),
                           duration(time / static_cast<double>(row.calls_in_phase)),
                           row.bytes > 0 ? " and " + words::bytes(row.bytes / row.calls) : "",
                           row.calls_in_phase > 1 ? " on average" : "");
    }

    void word_tiny_calls(const CallGroup& group, Finding& finding) const {
        const Row& row = report_.rows[finding.row];
        const std::string call = words::call(row.at);
        if (row.role == Role::synthetic) {
            finding.symptom = Symptom::other;
            finding.title = "Starting and ending parallel regions";
            finding.text = fmt::format("It takes {} in total.", duration(row.in_phase));
            finding.advice =
                "Use fewer and longer regions, and keep idle threads awake with OMP_WAIT_POLICY=active.";
            return;
        }
        finding.text =
            fmt::format("There are {}.{}", typical_calls(row, row.in_phase), other_calls(group, finding));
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
            const double work = work_by_section_.at(section_before_.at(finding.row));
            finding.title = "Parallel regions too short to pay, before " + call;
            finding.text = fmt::format(
                "{} times a thread works for only {}, and then spends {} in the barrier.{}",
                counted(row.calls_in_phase, ""), duration(work / static_cast<double>(row.calls_in_phase)),
                duration(row.in_phase / static_cast<double>(row.calls_in_phase)),
                other_calls(group, finding));
            finding.advice =
                "Move the parallel region out of the loop around it, fuse the loops, or run small cases "
                "serially with an if clause.";
        }
    }

    // By rank: what tracing these calls takes outside them, which goes when they do. Each call has a share in
    // writing out the records, and the interval before it holds as much of the tracer as the shortest does.
    std::vector<double> tracing_time(const std::set<uint32_t>& rows) const {
        std::vector<double> times(evidence_.masters.size(), 0);
        for (uint32_t rank = 0; rank < times.size() && report_.definitions.is_own(); ++rank) {
            const uint32_t master = evidence_.masters[rank];
            uint64_t calls = 0;
            auto row = evidence_.maps[master].begin();
            evidence_.tables.rows.for_each(master, [&](const RowTotals& totals) {
                if (rows.contains(*row++)) calls += totals.calls_in_phase;
            });
            const Ticks shortest = evidence_.tables.locations.only(master).shortest_interval;
            if (calls == 0 || shortest == UINT64_MAX) continue;
            const Thread& thread = report_.threads[master];
            times[rank] = static_cast<double>(calls) * report_.definitions.seconds(shortest) +
                          ratio(calls, thread.calls) * (thread.time_in(Activity::tracer) - thread.unmeasured);
        }
        return times;
    }

    // Calls that are gone do not wait either.
    Remedy without_calls(const std::set<uint32_t>& rows, double cost) const {
        Remedy remedy{{}, cost};
        remedy.scenario.cuts = tracing_time(rows);
        for (const uint32_t row : rows) {
            remedy.scenario.changes[row] = Scenario::instant | Scenario::buffered | Scenario::overlapped |
                                           Scenario::unblocked | Scenario::shortened;
        }
        const std::vector<double> before = evidence_.time_by_rank(
            [&](uint32_t row) {
                return rows.contains(report_.rows[row].to_row) ||
                       report_.rows[row].activity == Activity::tracer;
            },
            true);
        for (size_t rank = 0; rank < before.size(); ++rank) {
            double& cut = remedy.scenario.cuts[rank];
            cut = cut > 0 ? std::min(1.0, cut / before[rank]) : 0;
        }
        return remedy;
    }

    std::optional<Remedy> remedy_for(const CallGroup& group, const Finding& finding) const {
        const Row& first = report_.rows[finding.row];
        const std::set<uint32_t> rows(group.rows.begin(), group.rows.end());
        if (finding.symptom == Symptom::short_regions || first.role == Role::synthetic) {
            std::vector<double> gains =
                evidence_.time_by_rank([&](uint32_t row) { return rows.contains(row); }, true);
            std::ranges::transform(gains, tracing_time(rows), gains.begin(), std::plus());
            return evidence_.shorten(none, gains);
        }
        if (finding.symptom == Symptom::other && (report_.from_totals || may_wait(first)))
            return std::nullopt;
        if (finding.kind == FindingKind::openmp_time) {
            std::vector<double> gains =
                evidence_.time_by_rank([&](uint32_t row) { return row == finding.row; }, false);
            for (size_t rank = 0; rank < gains.size(); ++rank)
                gains[rank] *= own_time(first) / first.in_phase / evidence_.team_sizes[rank];
            return evidence_.shorten(finding.row, gains);
        }
        if (finding.symptom != Symptom::other) return without_calls(rows, finding.cost);
        Remedy remedy{{}, finding.cost};
        for (const uint32_t row : rows) remedy.scenario.changes[row] = Scenario::instant;
        return remedy;
    }

    // A call that never returned has no record of what it waited for.
    bool explain_hang(const CallGroup& group, Finding& finding) const {
        const Row& row = report_.rows[group.rows[0]];
        std::vector<uint32_t> ranks;
        for (const LastCall& last : report_.last_calls) {
            if (last.at == row.at) ranks.push_back(last.rank);
        }
        if (ranks.empty() || finding.symptom != Symptom::other) return false;
        finding.kind = FindingKind::cut_short;
        finding.title = "The run ended at " + words::call(row.at);
        finding.text =
            fmt::format("It is the last call of {}. The longest time that a thread spent in it is {}.",
                        words::ranks(ranks), duration(row.time.max));
        if (!report_.first_death.empty()) finding.text += " " + report_.first_death;
        finding.advice = "Look at the ranks that were elsewhere: the call was probably waiting for them.";
        return true;
    }

    const Evidence& evidence_;
    const Report& report_;
    // Of teams.
    std::map<uint32_t, double> work_by_section_;
    std::map<uint32_t, uint32_t> section_before_;
    std::map<Key, CallGroup> groups_;
};

}  // namespace

void explain_call_times(const Evidence& evidence, std::vector<uint32_t>& states,
                        std::vector<Explanations>& losses) {
    CallTimes times(evidence);
    std::erase_if(states, [&](uint32_t index) { return times.take(index); });
    times.explain(losses);
}

}  // namespace rankscope::report

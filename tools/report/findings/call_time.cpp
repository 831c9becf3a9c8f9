// Groups the time in MPI and OpenMP that is not waiting for a partner, and the waits that it causes.

#include "tools/report/findings/call_group.hpp"
#include "tools/report/findings/findings.hpp"
#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

// Calls are tiny if there are this many on each thread, and their cost is latency rather than bandwidth.
constexpr uint64_t many_calls = 500;
constexpr double most_time_of_tiny_call = 20e-6;
constexpr uint64_t most_bytes_of_tiny_call = 4096;
// Starting and ending a team's work takes some microseconds, and tens of them if its threads sleep.
constexpr double most_work_of_short_region = 50e-6;

class CallTimes {
public:
    explicit CallTimes(const Evidence& evidence) : evidence_(evidence), report_(evidence.report) {
        for (uint32_t index = 0; index < report_.rows.size(); ++index) {
            const Row& row = report_.rows[index];
            if (!row.to || !row.in_team) continue;
            work_by_section_[evidence.sections.of_threads[index]] += row.in_focus;
            section_before_[row.to_row] = evidence.sections.of_threads[index];
        }
        const auto overhead = [](const Row& row) {
            const bool counts = row.activity == Activity::mpi || row.activity == Activity::openmp;
            return counts && !row.is_start_or_end() ? row.in_focus : 0;
        };
        for (const uint32_t row : largest(report_.rows, overhead)) groups_[key_of(row)].rows.push_back(row);
    }

    // Whether the wait is one of latency, or is for a partner that is itself busy in a call or in the tracer.
    bool take(uint32_t index) {
        const WaitState& state = report_.wait_states[index];
        const Row& row = report_.rows[state.row];
        const Key own = key_of(state.row);
        const bool is_brief =
            state.time <= most_time_of_tiny_call / 4 * static_cast<double>(row.calls_in_focus);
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
                return report_.rows[row].role == Role::synthetic ? 0 : cost_of_calls(report_, row);
            });
            Finding finding;
            finding.row = group.rows[0];
            finding.kind = report_.rows[finding.row].activity == Activity::mpi ? FindingKind::mpi_time
                                                                               : FindingKind::openmp_time;
            finding.symptom = key.first;
            finding.wait_states = group.states;
            for (const uint32_t row : group.rows) finding.cost += cost_of_calls(report_, row);
            for (const uint32_t state : group.states) finding.cost += report_.wait_states[state].cost;
            finding.cost = std::min(finding.cost, report_.efficiency.recorded);
            if (finding.cost <= evidence_.least) continue;
            if (explain_hang(report_, group, finding)) {
                losses.push_back({{finding}});
                continue;
            }
            if (const auto section = section_before_.find(finding.row); section != section_before_.end())
                group.work_before = work_by_section_.at(section->second);
            key.first == Symptom::other ? word_long_calls(report_, group, finding)
                                        : word_tiny_calls(report_, group, finding);
            losses.push_back({{finding, remedy_for(evidence_, group, finding)}});
        }
    }

private:
    using Key = std::pair<Symptom, uint64_t>;

    static bool moves_messages(const Row& row) {
        return std::ranges::any_of(
            std::array{"send", "Send", "recv", "Recv", "MPI_Wait", "MPI_Start"},
            [&](const char* part) { return row.at.name.find(part) != std::string::npos; });
    }

    Key key_of(uint32_t index) const {
        const Row& row = report_.rows[index];
        const auto calls = static_cast<double>(row.calls_in_focus);
        const bool is_frequent = row.calls_in_focus >= many_calls * std::max(row.time.threads, 1U);
        if (row.activity == Activity::openmp) {
            const auto section = section_before_.find(index);
            const bool is_short = row.role == Role::team_barrier && is_frequent &&
                                  section != section_before_.end() &&
                                  work_by_section_.at(section->second) <= most_work_of_short_region * calls;
            return is_short || row.role == Role::synthetic ? Key{Symptom::short_regions, 0}
                                                           : Key{Symptom::other, index};
        }
        const bool is_tiny = is_frequent && own_time(report_, row) <= most_time_of_tiny_call * calls &&
                             row.bytes <= most_bytes_of_tiny_call * row.calls;
        if (moves_messages(row)) {
            // A transfer keeps both of its sides busy.
            return is_tiny ? Key{Symptom::tiny_messages, 0}
                           : Key{Symptom::other, pair_key(1, evidence_.section_of(index))};
        }
        if (is_tiny && row.at.name == "MPI_Barrier") return {Symptom::needless_barrier, 0};
        if (is_tiny && moves_data(row))
            return {row.role == Role::blocking ? Symptom::tiny_collectives : Symptom::tiny_messages, 0};
        return {Symptom::other, index};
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

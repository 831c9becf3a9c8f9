// Why ranks wait for each other.

#include <fmt/format.h>

#include <set>

#include "tools/report/findings/findings.hpp"
#include "tools/report/findings/wait_group.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// An imbalance stays in place if the rank that waits least waits under this share of the mean.
constexpr double most_wait_of_steady_culprit = 0.3;
// The system's noise moves too, so a loss that moves must be this many times the least that is a finding.
constexpr double unsteady_factor = 2;

// The culprit, if the wait's cause takes that much longer on it than on the other ranks that run the same.
uint32_t culprit_of_uneven_code(const Report& report, const WaitState& state) {
    if (state.code.empty()) return none;
    const Spread& time = report.rows[state.code[0].who].time;
    const bool is_uneven =
        time.max_location == state.culprits[0].who && time.max - time.mean() >= state.cost / 2;
    return is_uneven ? time.max_location : none;
}

// A section's waits have one cause, unless several ranks each have uneven code of their own in it.
std::vector<std::vector<uint32_t>> group_by_cause(const Evidence& evidence,
                                                  const std::vector<uint32_t>& states) {
    const Report& report = evidence.report;
    const auto section_of = [&](const WaitState& state) {
        return evidence.section_of(state.code.empty() ? state.row : state.code[0].who);
    };
    std::map<uint32_t, std::set<uint32_t>> culprits;  // by section
    for (const uint32_t index : states) {
        const WaitState& state = report.wait_states[index];
        if (const uint32_t culprit = culprit_of_uneven_code(report, state);
            culprit != none && state.cost > evidence.least)
            culprits[section_of(state)].insert(culprit);
    }
    std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> groups;
    for (const uint32_t index : states) {
        const WaitState& state = report.wait_states[index];
        const std::set<uint32_t>& known = culprits[section_of(state)];
        const uint32_t culprit = state.culprits[0].who;
        groups[{section_of(state), known.size() > 1 && known.contains(culprit) ? culprit : none}].push_back(
            index);
    }
    std::vector<std::vector<uint32_t>> lists;
    lists.reserve(groups.size());
    for (auto& [key, group] : groups) lists.push_back(std::move(group));
    return lists;
}

class RankWaits {
public:
    RankWaits(const Evidence& evidence, std::vector<uint32_t> states)
        : evidence_(evidence),
          report_(evidence.report),
          group_(report_, std::move(states)),
          base_(group_.finding()) {
        find_sharers();
        if (base_.cause_row == none) return;
        if (!is_steady()) name_moving_functions(evidence, base_);
        // Noise can make a steady imbalance seem to move.
        if (base_.functions.empty()) {
            std::vector<Share> others = group_.waiters;
            std::erase_if(others,
                          [&](const Share& other) { return rank_of(other.who) == rank_of(base_.culprit); });
            name_extra_functions(report_, evidence.sections.of_ranks, others, base_);
        }
    }

    const Finding& finding() const { return base_; }
    bool is_steady() const { return waits_.min <= most_wait_of_steady_culprit * waits_.mean(); }

    Explanations explain() const {
        Explanations all;
        if (group_.time_in(WaitKind::window_lock) >= group_.time / 2) return {contended_window()};
        if (group_.time_in(WaitKind::late_receiver) >= group_.time / 4) all.push_back(blocking_send());
        if (report_.rows[base_.row].at.name == "MPI_Barrier") all.push_back(needless_barrier());
        if (is_steady()) {
            all.push_back(uneven_work());
        } else if (base_.cost <= unsteady_factor * evidence_.least) {
            all.clear();
        } else {
            all.push_back(ranks_take_turns() ? serial_chain() : moving_imbalance());
        }
        return all;
    }

private:
    uint32_t rank_of(uint32_t location) const { return report_.definitions.locations[location].rank; }
    std::string call() const { return words::call(report_.rows[base_.row].at); }

    // The ranks that make the calls, or that are waited for in them.
    void find_sharers() {
        sharers_.resize(group_.by_rank.size());
        for (const uint32_t index : group_.states) {
            rows_.insert(report_.wait_states[index].row);
            for (const Share& awaited : report_.wait_states[index].awaited)
                sharers_[rank_of(awaited.who)] = true;
        }
        for (const Share& culprit : group_.culprits) sharers_[rank_of(culprit.who)] = true;
        for (uint32_t location = 0; location < evidence_.maps.size(); ++location) {
            if (std::ranges::any_of(evidence_.maps[location],
                                    [&](uint32_t row) { return rows_.contains(row); }))
                sharers_[rank_of(location)] = true;
        }
        for (uint32_t rank = 0; rank < sharers_.size(); ++rank) {
            if (sharers_[rank]) waits_.add(group_.by_rank[rank], evidence_.masters[rank]);
        }
    }

    // Where work is uneven, each step has a rank that does not wait. In a chain of messages, all wait in
    // each.
    bool ranks_take_turns() const {
        const double in_messages =
            group_.time_in(WaitKind::late_sender) + group_.time_in(WaitKind::late_receiver);
        if (in_messages < group_.time / 5) return false;
        double least = 0;
        double mean = 0;
        for (const TimeSteps::Span& step : report_.steps.series) {
            const auto [first, last] = evidence_.states.between(step.from, step.to);
            Spread waiting;
            for (uint32_t rank = 0; rank < sharers_.size(); ++rank) {
                if (!sharers_[rank]) continue;
                const uint32_t master = evidence_.masters[rank];
                double snapshots = 0;
                for (uint32_t snapshot = first; snapshot < last; ++snapshot) {
                    const bool waits = evidence_.states.root(master, snapshot) != master;
                    snapshots += waits && rows_.contains(evidence_.states.row(master, snapshot)) ? 1 : 0;
                }
                waiting.add(snapshots, master);
            }
            least += waiting.min;
            mean += waiting.mean();
        }
        return least >= most_wait_of_steady_culprit * mean;
    }

    Scenario change(uint8_t change) const {
        Scenario scenario;
        std::set<uint32_t> sections;
        for (const uint32_t row : rows_) sections.insert(evidence_.section_of(row));
        if (base_.cause_row != none) sections.insert(evidence_.section_of(base_.cause_row));
        for (const uint32_t section : sections)
            scenario.changes.merge(evidence_.change_section(section, change).changes);
        scenario.sharers = sharers_;
        return scenario;
    }

    Remedy spread_evenly(double most) const {
        return {change(Scenario::buffered | Scenario::overlapped | Scenario::pooled), most, most};
    }

    Finding worded(Symptom symptom, std::string title, std::string text, std::string advice) const {
        Finding finding = base_;
        finding.symptom = symptom;
        finding.title = std::move(title);
        finding.text = std::move(text);
        finding.advice = std::move(advice);
        return finding;
    }

    // The ranks that hardly wait, as they have about as much work as the culprit.
    std::vector<uint32_t> ranks_with(bool most_work) const {
        std::vector<uint32_t> ranks;
        for (uint32_t rank = 0; rank < sharers_.size(); ++rank) {
            const double slack = (group_.by_rank[rank] - waits_.min) / (waits_.max - waits_.min);
            if (sharers_[rank] && (most_work ? slack <= 0.1 : slack >= 0.5)) ranks.push_back(rank);
        }
        return ranks;
    }

    Explanation uneven_work() const {
        const std::vector<uint32_t> late = ranks_with(true);
        const std::vector<uint32_t> early = ranks_with(false);
        double extra = -waits_.min;
        for (const uint32_t rank : early) extra += group_.by_rank[rank] / static_cast<double>(early.size());
        const bool has_own_role =
            base_.cause_row != none && waits_.max > report_.efficiency.recorded / 3 &&
            std::ranges::count(evidence_.maps[waits_.max_location], base_.cause_row) == 0;
        std::string advice = decomposition_advice(words::ranks(late, 2), words::ranks(early, 2));
        if (has_own_role) {
            advice = fmt::format(
                "Move work from {} to {}, idle for {} of the run. If that is a role of its own, give it "
                "fewer ranks or none.",
                words::ranks(late, 2), words::ranks(early, 2),
                words::percent(waits_.max / report_.efficiency.recorded));
        }
        return {worded(Symptom::uneven_work,
                       fmt::format("{}: imbalance before {}",
                                   extra_work(report_, base_, words::ranks(late, 2), late.size() > 1, extra),
                                   call()),
                       group_.who_waits() + (base_.functions.empty() ? group_.where_caused()
                                                                     : further_functions(report_, base_)),
                       advice),
                spread_evenly(waits_.mean() - waits_.min)};
    }

    std::string where_they_work() const {
        if (!base_.functions.empty()) return words::blamed(report_, base_.functions[0].who);
        return base_.cause_row != none ? words::code(report_.rows[base_.cause_row]) : "their computation";
    }

    Explanation moving_imbalance() const {
        return {
            worded(
                Symptom::moving_imbalance,
                fmt::format("Extra work{} moves from rank to rank: imbalance before {}",
                            base_.functions.empty() ? "" : " in " + where_they_work(), call()),
                group_.who_waits() + " The late rank changes, so the totals hide it." +
                    (base_.functions.empty() ? group_.where_caused() : further_functions(report_, base_)),
                "No fixed decomposition fits: rebalance as the run goes, or hand out that work on demand."),
            spread_evenly(waits_.mean())};
    }

    Explanation serial_chain() const {
        return {
            worded(Symptom::serial_chain,
                   fmt::format("Ranks work one after another: a serial chain of messages through {}", call()),
                   fmt::format("{} Each waits for the one before it, which is busy in {}.",
                               group_.who_waits(), where_they_work()),
                   "Send before computing and receive only when the data is needed, or pass it on in smaller "
                   "pieces, so that the ranks' work overlaps."),
            Remedy{change(Scenario::buffered | Scenario::overlapped), waits_.min}};
    }

    Explanation blocking_send() const {
        const auto is_send = [&](uint32_t index) {
            return report_.wait_states[index].kind == WaitKind::late_receiver;
        };
        const WaitState& state = report_.wait_states[*std::ranges::find_if(group_.states, is_send)];
        const NamedPlace& send = report_.rows[state.row].at;
        Finding finding = worded(
            Symptom::blocking_send, fmt::format("{} blocks until its receive is posted", words::call(send)),
            fmt::format(
                "{} The receiver, {}, is busy in {}.", group_.who_waits(),
                words::location(report_.definitions, state.culprits[0].who),
                state.code.empty() ? "its computation" : words::code(report_.rows[state.code[0].who])),
            send.name.starts_with("MPI_Wait") ? "Complete the send later, after the sender's own work, or "
                                                "post the receive early with MPI_Irecv."
                                              : "Use MPI_Isend and complete it after the sender's own work, "
                                                "or post the receive early with MPI_Irecv.");
        finding.kind = FindingKind::late_receiver;
        finding.row = state.row;
        finding.culprit = state.culprits[0].who;
        finding.cause_row = state.code.empty() ? none : state.code[0].who;
        finding.worst = state.longest;
        return {finding, Remedy{change(Scenario::buffered)}};
    }

    Explanation needless_barrier() const {
        Remedy remedy;
        remedy.scenario.changes[base_.row] = Scenario::unblocked | Scenario::instant;
        return {worded(Symptom::needless_barrier,
                       fmt::format("A needless barrier adds up the imbalance before {} and after it", call()),
                       fmt::format("{} The rank that is late in {} would catch up later.", group_.who_waits(),
                                   where_they_work()),
                       barrier_advice),
                remedy};
    }

    Explanation contended_window() const {
        return {worded(Symptom::contended_lock, fmt::format("Ranks queue for a window's lock in {}", call()),
                       fmt::format("{} The holder is busy in {}.", group_.who_waits(), where_they_work()),
                       "Hold the lock for less time, use MPI_LOCK_SHARED with atomic operations, or spread "
                       "the data over more targets."),
                Remedy{change(Scenario::overlapped), group_.cost}};
    }

    const Evidence& evidence_;
    const Report& report_;
    WaitGroup group_;
    Finding base_;
    std::set<uint32_t> rows_;
    std::vector<bool> sharers_;
    Spread waits_;  // of the sharers
};

}  // namespace

void explain_rank_waits(const Evidence& evidence, const std::vector<uint32_t>& states,
                        std::vector<Explanations>& losses) {
    // One function may be uneven in several sections. Only small parts are left out of that search.
    std::map<std::array<uint32_t, 3>, std::vector<uint32_t>> by_function;
    for (const std::vector<uint32_t>& group : group_by_cause(evidence, states)) {
        if (WaitGroup(evidence.report, group).cost <= evidence.least / 4) continue;
        const RankWaits waits(evidence, group);
        const Finding& finding = waits.finding();
        const bool is_named = waits.is_steady() && !finding.functions.empty();
        std::vector<uint32_t>& same =
            by_function[is_named ? std::array{none, finding.culprit, finding.functions[0].who}
                                 : std::array{group[0], none, none}];
        same.insert(same.end(), group.begin(), group.end());
    }
    for (auto& [key, group] : by_function) {
        std::ranges::sort(group);
        const RankWaits waits(evidence, group);
        if (waits.finding().cost <= evidence.least) continue;
        if (Explanations all = waits.explain(); !all.empty()) losses.push_back(std::move(all));
    }
}

}  // namespace rankscope::report

#include "tools/report/findings/wait_group.hpp"

#include <fmt/format.h>

#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {

WaitGroup::WaitGroup(const Report& report, std::vector<uint32_t> all)
    : report(report),
      states(std::move(all)),
      longest(report.wait_states[states[0]]),
      by_rank(report.definitions.ranks, 0) {
    for (const uint32_t index : states) {
        const WaitState& state = report.wait_states[index];
        time += state.time;
        cost += state.cost;
        by_kind[index_of(state.kind)] += state.time;
        for (const Share& rank : state.ranks) by_rank[rank.who] += rank.time;
    }
    const auto add_up = [&](std::vector<Share> WaitState::*list) {
        std::map<uint32_t, double> sums;
        for (const uint32_t index : states) {
            for (const Share& share : report.wait_states[index].*list) sums[share.who] += share.time;
        }
        return longest_first(sums);
    };
    waiters = add_up(&WaitState::waiters);
    culprits = add_up(&WaitState::culprits);
    code = add_up(&WaitState::code);
}

Finding WaitGroup::finding() const {
    Finding finding;
    finding.kind = traits(longest.kind).finding;
    finding.cost = cost;
    finding.row = longest.row;
    finding.cause_row = code.empty() ? none : code[0].who;
    finding.culprit = culprits[0].who;
    finding.worst = longest.longest;
    finding.wait_states = states;
    return finding;
}

std::string WaitGroup::who_waits() const {
    // The rank that was late also waits a little, now and then.
    const double most = std::ranges::max(by_rank);
    std::vector<uint32_t> ranks;
    for (uint32_t rank = 0; rank < by_rank.size(); ++rank) {
        if (by_rank[rank] >= most / 4) ranks.push_back(rank);
    }
    const auto others = static_cast<uint64_t>(std::ranges::count_if(states, [&](uint32_t index) {
        const WaitState& state = report.wait_states[index];
        return state.row != longest.row && state.time >= time / 100;
    }));
    const bool of_threads = traits(longest.kind).of_threads;
    return words::capitalised(fmt::format(
        "{}{} wait{} for {}{}{}.", of_threads ? "threads of " : "", words::ranks(ranks),
        ranks.size() == 1 && !of_threads ? "s" : "", words::duration(time), ranks.size() > 1 ? " in all" : "",
        others > 0 ? ", there and in " + words::counted(others, "other call") : ""));
}

std::string WaitGroup::where_caused() const {
    if (code.empty()) return "";
    const double share = code[0].time / time;
    return fmt::format(
        " {} in {}.",
        share >= 0.9 ? "The extra time is" : fmt::format("Of the extra time, {:.0f}% is", share * 100),
        words::code(report.rows[code[0].who]));
}

}  // namespace rankscope::report

#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// Compares the ranks' masters with each other, or else the threads within each rank.
class ImbalanceSearch {
public:
    ImbalanceSearch(const Evidence& evidence, bool of_threads)
        : tables_(evidence.tables),
          maps_(evidence.maps),
          report_(evidence.report),
          of_threads_(of_threads),
          sections_(of_threads ? evidence.sections.of_threads : evidence.sections.of_ranks) {}

    void add_findings(double least, std::vector<Explanations>& losses) const {
        std::map<uint32_t, std::map<uint32_t, std::vector<Share>>> times;  // by section, group and location
        Spread useful;
        for (uint32_t location = 0; location < maps_.size(); ++location) {
            const Location& where = report_.definitions.locations[location];
            if (!report_.threads[location].in_model) continue;
            useful.add(report_.threads[location].time_in(Activity::computation), location);
            if (!of_threads_ && where.thread != 0) continue;
            std::map<uint32_t, double> own;
            for (const auto& [row, time] : rows_of(location)) own[sections_[row]] += time;
            for (const auto& [section, time] : own)
                times[section][of_threads_ ? where.rank : 0].push_back({location, time});
        }
        for (const auto& [section, groups] : times) {
            double cost = 0;
            const std::vector<Share>* worst = &groups.begin()->second;
            for (const auto& [rank, group] : groups) {
                const double part = static_cast<double>(group.size()) / report_.efficiency.threads;
                cost += excess(group) * (of_threads_ ? part : 1);
                if (excess(group) > excess(*worst)) worst = &group;
            }
            // A collective may be among few ranks, and then one section can make up for another.
            cost = std::min(cost, report_.efficiency.recorded - useful.mean());
            if (cost > least) losses.push_back({{explain(section, *worst, cost)}});
        }
    }

private:
    std::map<uint32_t, double> rows_of(uint32_t location) const {
        std::map<uint32_t, double> times;
        const std::vector<RowTotals> rows = tables_.rows.all(location);
        for (size_t index = 0; index < rows.size(); ++index) {
            const uint32_t row = maps_[location][index];
            if (sections_[row] != none && rows[index].in_focus > 0)
                times[row] += report_.definitions.seconds(rows[index].in_focus);
        }
        return times;
    }

    static Spread spread_of(const std::vector<Share>& group) {
        Spread spread;
        for (const Share& member : group) spread.add(member.time, member.who);
        return spread;
    }

    // The slowest member's time above the mean, less what the others may have done during their longer
    // pauses.
    double excess(const std::vector<Share>& group) const {
        const Spread spread = spread_of(group);
        // Parallel regions are recorded even during a pause.
        if (of_threads_) return spread.max - spread.mean();
        double unseen = -report_.threads[spread.max_location].unmeasured;
        for (const Share& member : group) unseen += report_.threads[member.who].unmeasured / spread.threads;
        return std::max(0.0, spread.max - spread.mean() - std::max(unseen, 0.0));
    }

    // The stretch in which the culprit is furthest behind the others.
    uint32_t cause(uint32_t section, const std::vector<Share>& group, uint32_t culprit) const {
        std::map<uint32_t, double> extra = rows_of(culprit);
        std::erase_if(extra, [&](const auto& entry) { return sections_[entry.first] != section; });
        std::map<uint32_t, double> elsewhere;
        const auto others = static_cast<double>(group.size() - 1);
        for (const Share& member : group) {
            if (member.who == culprit) continue;
            for (const auto& [row, time] : rows_of(member.who)) {
                if (extra.contains(row)) {
                    extra[row] -= time / others;
                } else if (sections_[row] == section) {
                    elsewhere[row] += time / others;
                }
            }
        }
        cancel_counterparts(report_, extra, elsewhere);
        const auto size = [&](const auto& entry) {
            return report_.rows[entry.first].to ? entry.second : -HUGE_VAL;
        };
        return std::ranges::max_element(extra, {}, size)->first;
    }

    Finding explain(uint32_t section, std::vector<Share> group, double cost) const {
        const Spread spread = spread_of(group);
        const uint32_t index = cause(section, group, spread.max_location);
        const Row& row = report_.rows[index];
        const bool before_mpi = row.to && report_.rows[row.to_row].activity == Activity::mpi;
        Finding finding{FindingKind::imbalance, "", "", cost, index, index, spread.max_location};
        for (Share& member : group) member.time = spread.max - member.time;
        name_extra_functions(report_, sections_, group, finding);
        const std::string culprit = words::location(report_.definitions, spread.max_location);
        const double extra = (spread.max - spread.mean()) * spread.threads / (spread.threads - 1);
        finding.symptom = Symptom::uneven_work;
        finding.title =
            fmt::format("{}: imbalance {} {}", extra_work(report_, finding, culprit, false, extra),
                        before_mpi ? "before" : "after", words::call(before_mpi ? *row.to : row.at));
        finding.text = fmt::format("Between its meetings with {} it works for {}, and the mean is {}.{}",
                                   of_threads_ ? "its team" : "other ranks", words::duration(spread.max),
                                   words::duration(spread.mean()),
                                   finding.functions.empty()
                                       ? fmt::format(" The largest difference is in {}.", words::code(row))
                                       : further_functions(report_, finding));
        finding.advice = of_threads_ ? schedule_advice : decomposition_advice(culprit, "the others");
        finding.saves = cost;
        return finding;
    }

    const Tables& tables_;
    const RowMaps& maps_;
    const Report& report_;
    bool of_threads_;
    const std::vector<uint32_t>& sections_;
};

}  // namespace

void explain_imbalances(const Evidence& evidence, std::vector<Explanations>& losses) {
    for (const bool of_threads : {false, true})
        ImbalanceSearch(evidence, of_threads).add_findings(evidence.least, losses);
}

}  // namespace rankscope::report

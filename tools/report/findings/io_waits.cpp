#include "tools/report/findings/findings.hpp"
#include "tools/report/findings/io.hpp"

namespace rankscope::report {

void explain_io(const Evidence& evidence, std::vector<uint32_t>& states, std::vector<Explanations>& losses) {
    const Report& report = evidence.report;
    for (Finding& finding : find_slow_io(evidence.tables, evidence.maps, report, evidence.least)) {
        Remedy remedy{{}, finding.cost};
        for (uint32_t index = 0; index < report.rows.size(); ++index) {
            const Row& row = report.rows[index];
            if (row.activity == Activity::io &&
                row.at.place.function == report.rows[finding.row].at.place.function)
                remedy.scenario.changes[index] = Scenario::instant;
        }
        std::erase_if(states, [&](uint32_t index) {
            double caused = 0;
            for (const Share& code : report.wait_states[index].code)
                caused += remedy.scenario.changes.contains(code.who) ? code.time : 0;
            if (caused < report.wait_states[index].time / 2) return false;
            finding.wait_states.push_back(index);
            return true;
        });
        // The replay has only the calls of master threads.
        const bool is_of_masters =
            report.rows[finding.row].time.threads <= report.definitions.ranks &&
            report.definitions.locations[report.rows[finding.row].time.max_location].thread == 0;
        finding.saves = finding.cost;
        losses.push_back({{finding, is_of_masters ? std::optional(remedy) : std::nullopt}});
    }
}

}  // namespace rankscope::report

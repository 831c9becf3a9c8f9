#include "tools/report/analysis.hpp"

#include <cstdlib>

#include "tools/report/scan/scan.hpp"
#include "tools/report/summary/efficiency.hpp"
#include "tools/report/summary/profile.hpp"

namespace rankscope::report {

std::optional<Report> analyse(const std::string& path, const Options& options) {
    Report report;
    report.definitions = read_definitions(path);
    const Definitions& definitions = report.definitions;
    const Plan plan(definitions, options.from, options.to, options.detail);
    if (options.from || options.to) {
        report.chosen = {definitions.seconds(plan.span.begin - definitions.begin),
                         definitions.seconds(plan.span.end - definitions.begin)};
    }

    // Hosts share their working directory far more often than their temporary one.
    const std::string shared = options.scratch.empty() ? "." : options.scratch;
    const Crew crew(options.threads, options.alone ? nullptr : Meeting::join(shared, path));
    const char* temporary = std::getenv("TMPDIR");
    const std::string own = !options.scratch.empty() ? options.scratch
                            : temporary != nullptr   ? temporary
                                                     : "/tmp";
    Store store(crew.meeting() != nullptr ? shared : own, options.memory_mib << 20, crew.meeting());
    Tables tables{store};

    scan(plan, tables, crew);
    const Stretch phase = parallel_phase(plan, tables);
    if (crew.meeting() != nullptr) crew.meeting()->part();
    if (!crew.leads()) return std::nullopt;

    const RowMaps maps = summarise_profile(plan, tables, report);
    summarise_efficiency(plan, tables, phase, report);
    return report;
}

}  // namespace rankscope::report

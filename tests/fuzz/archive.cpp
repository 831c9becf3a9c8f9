// An archive's properties, definitions, events and totals, on their way to a report.

#include <sstream>

#include "tests/fuzz/changed_run.hpp"
#include "tests/fuzz/target.hpp"
#include "tools/report/analyse.hpp"
#include "tools/report/formats/formats.hpp"

void fuzz(std::string_view input) {
    using namespace rankscope::report;
    Options options;
    options.alone = true;
    options.threads = 1;
    const Report report = *analyse(changed_run(input), options);
    std::ostringstream out;
    write_json(report, out);
    write_text(report, 8, out);
}

// A JSON report, as `compare` reads it.

#include <sstream>

#include "tests/fuzz/target.hpp"
#include "tools/report/compare/compare.hpp"

void fuzz(std::string_view input) {
    using namespace rankscope::report;
    static const RunFigures whole("whole",
                                  (std::ostringstream() << std::ifstream("report.json").rdbuf()).str());
    const RunFigures changed("changed", std::string(input));
    std::ostringstream out;
    write_comparison({whole, changed}, {.threshold = 5, .top = 8}, out);
    write_comparison({changed, whole}, {.threshold = {}, .as_json = true, .top = 8}, out);
}

#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"

namespace rankscope::report {

std::string decomposition_advice(const std::string& from, const std::string& to) {
    return fmt::format("Move some of that work from {} to {}, by a finer or a weighted decomposition.", from,
                       to);
}

std::string extra_work(const Report& report, const Finding& finding, const std::string& who, bool is_plural,
                       double extra) {
    const char* ending = is_plural ? "" : "s";
    if (finding.functions.empty())
        return words::capitalised(fmt::format("{} work{} {} longer", who, ending, words::duration(extra)));
    // Samples give a time only roughly, and waits exactly.
    const Share& function = finding.functions[0];
    const bool explains_all = finding.functions.size() == 1 && function.time >= 0.8 * extra;
    return words::capitalised(fmt::format("{} spend{} {} more in {}", who, ending,
                                          words::duration(explains_all ? extra : function.time),
                                          words::blamed(report, function.who)));
}

std::string further_functions(const Report& report, const Finding& finding) {
    std::string text;
    for (const Share& function : std::span(finding.functions).subspan(1)) {
        text += fmt::format(" {} {} is in {}", text.empty() ? "Another" : "and",
                            words::duration(function.time), words::blamed(report, function.who));
    }
    return text.empty() ? text : text + ".";
}

}  // namespace rankscope::report

#include "tools/report/formats/text/verdict_text.hpp"

#include "tools/report/model/words.hpp"

namespace rankscope::report {

void write_verdicts(const Report& report, size_t top, Terminal& terminal) {
    const std::span all(report.verdicts.list);
    if (all.empty()) return;
    terminal.heading("What bounds the computation");
    for (const Verdict& verdict : all.first(std::min(top, all.size()))) {
        terminal.paragraph("  ", verdict.title + ": " + verdict.name + ", " + words::duration(verdict.time));
        terminal.paragraph("    ", verdict.text);
        if (verdict.ranks) terminal.paragraph("    ", verdict.ranks->text);
        if (!verdict.advice.empty()) terminal.paragraph("    ", verdict.advice);
    }
    if (std::ranges::any_of(all, &Verdict::has_point))
        terminal.paragraph("  ", report.verdicts.ceilings_note);
}

void write_main_verdicts(const Report& report, size_t top, Terminal& terminal) {
    size_t shown = 0;
    for (const Verdict& verdict : report.verdicts.list) {
        if (verdict.bound.empty() && !verdict.ranks) continue;
        if (shown == top) return;
        if (shown++ == 0) terminal.heading("What bounds the computation");
        terminal.paragraph("  ", (verdict.bound.empty() ? "" : verdict.title + ": ") + verdict.name);
        terminal.paragraph("    ", verdict.ranks ? verdict.ranks->text : verdict.advice);
    }
}

}  // namespace rankscope::report

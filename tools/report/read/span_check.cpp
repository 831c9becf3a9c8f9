#include "tools/report/read/span_check.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rankscope::report {
namespace {

// Our own records stray by no more than the rounding of clock offsets, or a last stretch of folded polls.
constexpr double own_tolerance_s = 0.1;

}  // namespace

Ticks SpanCheck::distance(Ticks time) const {
    return time < definitions_.begin ? definitions_.begin - time : time - std::min(time, definitions_.end);
}

// Another tracer may just be careless about the span. But then time still never goes back.
void SpanCheck::look_closer(Ticks time) {
    if (last_stray_ > definitions_.end && time < last_stray_) refuse(last_stray_);
    if (definitions_.is_own() && definitions_.seconds(distance(time)) > own_tolerance_s) refuse(time);
    if (strays_ == 0 || time != last_stray_) ++strays_;
    last_stray_ = time;
    if (time <= definitions_.end) return;
    begin_ = time;
    length_ = 0;
}

// Nor does one time stand alone, far from all others.
void SpanCheck::finish() const {
    const Ticks span = definitions_.end - definitions_.begin;
    if (strays_ == 1 && !definitions_.is_own() && span > 0 && distance(last_stray_) > span)
        refuse(last_stray_);
}

void SpanCheck::refuse(Ticks time) const {
    throw Damage(fmt::format("a timestamp lies {:.3g} s {} the archive's own span of {:.3g} s",
                             definitions_.seconds(distance(time)),
                             time < definitions_.begin ? "before" : "after",
                             definitions_.seconds(definitions_.end - definitions_.begin)));
}

}  // namespace rankscope::report

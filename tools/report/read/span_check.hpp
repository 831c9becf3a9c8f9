#pragma once

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// Finds damaged timestamps among one location's, by the span that the archive gives itself. OTF2 has no
// checksums.
class SpanCheck {
public:
    explicit SpanCheck(const Definitions& definitions)
        : definitions_(definitions),
          begin_(definitions.begin),
          length_(definitions.end - definitions.begin) {}

    // These two throw Damage.
    void operator()(Ticks time) {
        if (time - begin_ > length_) [[unlikely]]
            look_closer(time);
    }
    void finish() const;

private:
    void look_closer(Ticks time);
    Ticks distance(Ticks time) const;
    [[noreturn]] void refuse(Ticks time) const;

    const Definitions& definitions_;
    // The times that need no closer look.
    Ticks begin_;
    Ticks length_;
    uint64_t strays_ = 0;  // different times outside the span
    Ticks last_stray_ = 0;
};

}  // namespace rankscope::report

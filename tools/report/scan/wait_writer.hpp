#pragma once

#include "tools/report/scan/tables.hpp"
#include "tools/report/storage/table_writer.hpp"

namespace rankscope::report {

// Files a wait with the location that waited.
class WaitWriter {
public:
    static constexpr uint64_t steps_per_block = 4096;

    WaitWriter(Tables& tables, size_t chunk_records) : writer_(tables.waits, 0, chunk_records) {}

    [[gnu::always_inline]] void add(uint32_t waiter, const Call& call, WaitKind kind, Ticks until,
                                    uint32_t culprit) {
        until = std::min(until, call.end);
        if (until <= call.begin || culprit == waiter) return;
        writer_.add(pair_key(waiter, call.step / steps_per_block),
                    {call.step << Wait::kind_bits | static_cast<uint64_t>(kind), call.begin, until, culprit,
                     static_cast<uint32_t>(call.row)});
    }
    // The call's partner is not in the trace, so any part of it may have been waiting.
    void add_unknown(uint32_t waiter, const Call& call) {
        add(waiter, call, WaitKind::unknown, call.end, none);
    }
    void flush() { writer_.flush(); }

private:
    TableWriter<Wait> writer_;
};

}  // namespace rankscope::report

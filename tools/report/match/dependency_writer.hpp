#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/storage/table_writer.hpp"

namespace rankscope::report {

// Files a dependency with the location whose call has it.
class DependencyWriter {
public:
    DependencyWriter(const Plan& plan, Tables& tables)
        : locations_(plan.definitions.locations),
          has_other_threads_(locations_.size() > plan.definitions.ranks),
          block_bits_(plan.dependency_block_bits()),
          writer_(tables.dependencies, 0, plan.chunk_records) {}

    [[gnu::always_inline]] void add(uint32_t location, const Call& call, Dependency::Kind kind, Ticks time,
                                    uint32_t source) {
        if (has_other_threads_ && locations_[location].thread != 0) return;
        writer_.add(pair_key(location, call.step >> block_bits_),
                    {call.step << Dependency::kind_bits | kind, time, source});
    }
    void flush() { writer_.flush(); }

private:
    const std::vector<Location>& locations_;
    bool has_other_threads_;
    unsigned block_bits_;
    TableWriter<Dependency> writer_;
};

}  // namespace rankscope::report

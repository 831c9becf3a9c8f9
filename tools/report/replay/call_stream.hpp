#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {

// One location's calls in their order, each with its dependencies. Those were written in any order, but are
// filed in blocks of steps, so one block at a time is enough.
class CallStream {
public:
    CallStream(const Plan& plan, const Tables& tables, uint32_t location)
        : table_(&tables.dependencies),
          location_(location),
          block_bits_(plan.dependency_block_bits()),
          calls_(tables.calls, tables.calls.chunks(location)) {}

    // Null at the end.
    const TimedCall* get() const { return calls_.get(); }
    void advance() { calls_.advance(); }

    // Those of the current call.
    [[gnu::always_inline]] void for_each_dependency(auto&& visit) {
        const uint64_t step = calls_.get()->step();
        if (step >> block_bits_ != block_) [[unlikely]]
            load(step >> block_bits_);
        for (uint32_t index = first_[step & (first_.size() - 1)]; index != none; index = next_[index])
            visit(dependencies_[index]);
    }

private:
    void load(uint64_t block);

    const Table<Dependency>* table_;
    uint32_t location_;
    unsigned block_bits_;
    Cursor<TimedCall> calls_;
    uint64_t block_ = UINT64_MAX;
    std::vector<Dependency> dependencies_;
    // A list for each step.
    std::vector<uint32_t> first_;
    std::vector<uint32_t> next_;
};

}  // namespace rankscope::report

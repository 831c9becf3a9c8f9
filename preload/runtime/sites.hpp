#pragma once

#include <tsl/robin_map.h>

#include <span>

#include "preload/runtime/modules.hpp"
#include "preload/runtime/region.hpp"

namespace rankscope {

// Numbers each pair of a region and a call path, for all threads of the process.
class Sites {
public:
    // Past this many, a new site keeps only its innermost caller. Deep recursion could bring millions.
    static constexpr uint32_t most_with_full_paths = 50'000;

    Sites(journal::JournalWriter& journal, Modules& modules) : journal_(journal), modules_(modules) {}

    uint32_t number(const Region& region, const void* body, std::span<const uintptr_t> return_addresses);
    uint32_t number(const Region& region, journal::CodeAddress body,
                    std::vector<journal::CodeAddress> callers);

private:
    journal::JournalWriter& journal_;
    Modules& modules_;
    Mutex mutex_;
    tsl::robin_map<uint64_t, uint32_t> by_hash_;
    uint32_t count_ = 0;
};

}  // namespace rankscope

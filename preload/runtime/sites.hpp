#pragma once

#include <span>

#include "preload/runtime/modules.hpp"
#include "preload/runtime/region.hpp"
#include "preload/runtime/shared_table.hpp"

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
    SharedTable by_hash_;  // a site's number plus 1
    uint32_t count_ = 0;
};

}  // namespace rankscope

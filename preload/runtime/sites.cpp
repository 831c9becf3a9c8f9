#include "preload/runtime/sites.hpp"

#include <xxhash.h>

namespace rankscope {

uint32_t Sites::number(const Region& region, const void* body, std::span<const uintptr_t> return_addresses) {
    std::vector<journal::CodeAddress> callers;
    // A return address may already belong to the next line, or the next function.
    for (uintptr_t address : return_addresses) callers.push_back(modules_.locate(address - 1));
    return number(
        region, body != nullptr ? modules_.locate(reinterpret_cast<uintptr_t>(body)) : journal::CodeAddress{},
        std::move(callers));
}

uint32_t Sites::number(const Region& region, journal::CodeAddress body,
                       std::vector<journal::CodeAddress> callers) {
    journal::SiteDefinition site{};
    site.body = body;
    site.callers = std::move(callers);
    auto hash = [&] {
        const std::string bytes = journal::encode(site.body, site.callers);
        return XXH3_64bits_withSeed(bytes.data(), bytes.size(), reinterpret_cast<uintptr_t>(&region));
    };

    const std::lock_guard lock(mutex_);
    if (count_ >= most_with_full_paths && !by_hash_.contains(hash())) site.callers.resize(1);
    if (const auto known = by_hash_.find(hash()); known != by_hash_.end()) return known->second;

    const uint32_t first = count_;
    for (const Region* each = &region; each != nullptr; each = each->companion) {
        site.id = count_++;
        site.name = each->name;
        site.paradigm = each->paradigm;
        site.role = each->role;
        site.named_by_place = each->named_by_place;
        journal_.define(site);
    }
    by_hash_.emplace(hash(), first);
    return first;
}

}  // namespace rankscope

#include "preload/runtime/sites.hpp"

#include "writers/journal/codec/hash.hpp"

namespace rankscope {
namespace {

uint64_t hash_of_site(const Region& region, const journal::SiteDefinition& site) {
    uint64_t hash = hash_of(reinterpret_cast<uintptr_t>(&region), site.body.module, site.body.offset);
    for (const journal::CodeAddress& caller : site.callers)
        hash = hash_of(hash, caller.module, caller.offset);
    return hash;
}

}  // namespace

uint32_t Sites::number(const Region& region, const void* body, std::span<const uintptr_t> return_addresses) {
    return number(
        region, body != nullptr ? modules_.locate(reinterpret_cast<uintptr_t>(body)) : journal::CodeAddress{},
        modules_.locate_calls(return_addresses));
}

uint32_t Sites::number(const Region& region, journal::CodeAddress body,
                       std::vector<journal::CodeAddress> callers) {
    journal::SiteDefinition site{};
    site.body = body;
    site.callers = std::move(callers);
    uint64_t hash = hash_of_site(region, site);

    const std::lock_guard lock(mutex_);
    if (count_ >= most_with_full_paths && by_hash_.find(hash) == 0) {
        site.callers.resize(1);
        hash = hash_of_site(region, site);
    }
    if (const uint64_t known = by_hash_.find(hash)) return static_cast<uint32_t>(known - 1);

    const uint32_t first = count_;
    for (const Region* each = &region; each != nullptr; each = each->follower) {
        site.id = count_++;
        site.name = each->name;
        site.paradigm = each->paradigm;
        site.role = each->role;
        site.named_by_place = each->named_by_place;
        journal_.define(site);
    }
    by_hash_.add(hash, uint64_t{first} + 1);
    return first;
}

}  // namespace rankscope

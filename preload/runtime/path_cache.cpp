#include "preload/runtime/path_cache.hpp"

#include <xxhash.h>

#include <cstring>

namespace rankscope {
namespace {

template <typename Shared>
Shared& of_process() {
    static Shared& shared = *new Shared;
    return shared;
}

}  // namespace

PathCache::PathCache() : shared_(of_process<Shared>()) {}

uint64_t PathCache::key_of_path(const Region& region, const void* body, const Caller& caller,
                                const Trail& trail) {
    uint64_t key = key_of_call(region, body, caller.return_address);
    for (size_t step = 0; step < trail.steps; ++step) key += term(step, trail.slots[step]);
    return key;
}

// For a path that is cut to one frame.
uint64_t PathCache::key_of_innermost(const Region& region, const void* body, uintptr_t address) {
    return ~key_of_call(region, body, address);
}

[[gnu::flatten]] uint32_t PathCache::find(const Region& region, const void* body, const Caller& caller) {
    uintptr_t innermost = caller.return_address;
    if (caller.stack != Caller::no_stack) {
        Trail trail;
        if (!walk_known_frames(caller, trail)) return unknown;
        const uint64_t key = key_of_path(region, body, caller, trail);
        if (const auto path = std::bit_cast<Path>(shared_.paths.find(key)); path.is_known != 0) {
            guess_for(caller) = {key, path};
            return path.site;
        }
        if (shared_.paths.size() < Sites::most_with_full_paths || trail.stack.depth == 0) return unknown;
        innermost = trail.stack.return_addresses[0];
    }
    const uint64_t found = shared_.paths.find(key_of_innermost(region, body, innermost));
    return found != 0 ? std::bit_cast<Path>(found).site : unknown;
}

uint32_t PathCache::learn(const Region& region, const void* body, const Caller& caller, Sites& sites,
                          Modules& modules) {
    const uint64_t era = code_era();
    Trail trail;
    walk_frames(caller, modules, trail);
    std::span<const uintptr_t> frames(trail.stack.return_addresses.data(), trail.stack.depth);
    const bool is_cut =
        caller.stack == Caller::no_stack ||
        (!frames.empty() && shared_.era == era && shared_.paths.size() >= Sites::most_with_full_paths);
    if (is_cut) frames = frames.first(1);
    const uint32_t site = frames.empty() ? frameless : sites.number(region, body, frames);
    const uint64_t key =
        is_cut ? key_of_innermost(region, body, frames[0]) : key_of_path(region, body, caller, trail);

    const std::lock_guard lock(shared_.mutex);
    if (shared_.era.exchange(era) != era) shared_.paths.clear();
    const LayoutId layout = is_cut ? 0 : shared_.number(trail, caller.stack);
    if (shared_.paths.find(key) == 0) shared_.paths.add(key, std::bit_cast<uint64_t>(Path{site, layout, 1}));
    return site;
}

// 0 if it cannot be kept. No path of that trail has the key which that layout leads to.
PathCache::LayoutId PathCache::Shared::number(const Trail& trail, uintptr_t stack) {
    std::array<uint32_t,
               std::tuple_size_v<decltype(trail.slots)> + 2 * std::tuple_size_v<decltype(trail.links)>>
        words{};
    size_t count = 0;
    uintptr_t extent = 0;
    const auto add = [&](uintptr_t address) {
        extent = std::max(extent, address - stack + sizeof(uintptr_t));
        words[count++] = static_cast<uint32_t>(address - stack);
    };
    for (const uintptr_t slot : std::span(trail.slots.data(), trail.steps)) add(slot);
    for (const Trail::Link& link : std::span(trail.links.data(), trail.link_count)) {
        link.slot == Trail::Link::in_register ? void(words[count++] = Layout::in_register) : add(link.slot);
        add(link.value);
    }
    if (trail.steps == 0 || extent >= Layout::in_register) return 0;

    const size_t bytes = count * sizeof(uint32_t);
    const uint64_t hash = XXH3_64bits_withSeed(words.data(), bytes, trail.steps);
    if (const uint64_t known = layouts_by_hash.find(hash)) return static_cast<LayoutId>(known);
    const size_t size = 1 + (bytes + sizeof(Layout) - 1) / sizeof(Layout);
    if (layouts_used + size > UINT16_MAX) return 0;
    const auto id = static_cast<LayoutId>(std::exchange(layouts_used, layouts_used + size));
    layouts[id] = {static_cast<uint32_t>(extent), static_cast<uint16_t>(trail.steps),
                   static_cast<uint16_t>(trail.link_count)};
    std::memcpy(&layouts[id + 1], words.data(), bytes);
    layouts_by_hash.add(hash, id);
    return id;
}

}  // namespace rankscope

#include "preload/runtime/path_cache.hpp"

#include <algorithm>

#include "writers/journal/codec/hash.hpp"

namespace rankscope {

// Paths that share their inner frames are told apart by the first return address that differs, so
// a wrapper with many callers costs one more step, not one for each.
[[gnu::flatten]] PathCache::Probe PathCache::search(const Origin& origin) const {
    Probe probe{hash_of(origin.return_address, origin.stack, reinterpret_cast<uintptr_t>(origin.region),
                        reinterpret_cast<uintptr_t>(origin.body))};
    for (auto found = paths_.find(probe.key); found != paths_.end(); found = paths_.find(probe.key)) {
        Path* path = found->second;
        const uintptr_t* differing = first_difference(*path);
        if (differing == nullptr) return {probe.key, path};
        probe = {hash_of(probe.key, path->slots_move ? 0 : peek(differing)), nullptr, path, differing};
    }
    return probe;
}

uint32_t PathCache::follow(Path* path) {
    latest_ = latest_->successor = path;
    return path->site;
}

[[gnu::flatten]] uint32_t PathCache::find(const Region& region, const void* body, Caller caller) {
    Path* const match = search(origin_of(region, body, caller)).match;
    return match != nullptr ? follow(match) : unknown;
}

uint32_t PathCache::learn(const Region& region, const void* body, Caller caller, Sites& sites,
                          Modules& modules) {
    const Stack stack = unwind(caller, modules);
    const auto frames = std::span(stack.return_addresses.data(), stack.depth).subspan(stack.runtime_frames);
    const uint32_t site = frames.empty() ? frameless : sites.number(region, body, frames);

    const std::span slots(stack.slots.data() + 1, stack.depth - 1);
    const size_t size = sizeof(Path) + slots.size() * sizeof(Frame);
    if (!arena_) arena_.reset(new std::byte[arena_size]);
    if (arena_used_ + size > arena_size || paths_.size() == most_paths) {
        paths_.clear();
        arena_used_ = 0;
        latest_ = before_all_.successor = &before_all_;
    }

    const Origin origin = origin_of(region, body, caller);
    Probe probe = search(origin);
    while (probe.match == nullptr && probe.last_tried != nullptr && !probe.last_tried->slots_move &&
           std::find(slots.begin(), slots.end(), probe.differing_slot) == slots.end()) {
        probe.last_tried->slots_move = true;
        probe = search(origin);
    }

    auto* path = new (arena_.get() + arena_used_)
        Path{.origin = origin, .site = site, .frame_count = static_cast<uint16_t>(slots.size())};
    for (size_t index = 0; index < slots.size(); ++index) {
        new (reinterpret_cast<Frame*>(path + 1) + index)
            Frame{slots[index], stack.return_addresses[index + 1]};
    }
    arena_used_ += size;
    paths_.insert_or_assign(probe.key, path);
    return follow(path);
}

}  // namespace rankscope

#include "preload/runtime/path_cache.hpp"

#include <algorithm>

namespace rankscope {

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
    }

    Probe probe = search(region, body, caller);
    while (probe.match == nullptr && probe.last_tried != nullptr && !probe.last_tried->slots_move &&
           std::find(slots.begin(), slots.end(), probe.differing_slot) == slots.end()) {
        probe.last_tried->slots_move = true;
        probe = search(region, body, caller);
    }

    auto* path = new (arena_.get() + arena_used_) Path{site, static_cast<uint16_t>(slots.size()), false};
    for (size_t index = 0; index < slots.size(); ++index) {
        new (reinterpret_cast<Frame*>(path + 1) + index)
            Frame{slots[index], stack.return_addresses[index + 1]};
    }
    arena_used_ += size;
    paths_.insert_or_assign(probe.key, path);
    return site;
}

}  // namespace rankscope

#pragma once

#include <tsl/robin_map.h>

#include <memory>

#include "preload/runtime/sites.hpp"
#include "preload/runtime/unwind.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope {

// Knows one thread's call paths again without unwinding. If a call comes from the same return address
// with the same stack pointer, its caller's return address stands in the same stack slot as before, and so
// on outwards. Comparing those slots takes a few nanoseconds.
class PathCache {
public:
    static constexpr uint32_t unknown = UINT32_MAX;
    // For a tail call from a function that the OpenMP runtime called: no frame of the application is left.
    static constexpr uint32_t frameless = unknown - 1;

    [[gnu::always_inline]] uint32_t find(const Region& region, const void* body, Caller caller) const {
        const Probe probe = search(region, body, caller);
        return probe.match != nullptr ? probe.match->site : unknown;
    }

    // For a call that `find` did not know.
    uint32_t learn(const Region& region, const void* body, Caller caller, Sites& sites, Modules& modules);

private:
    struct Frame {
        const uintptr_t* slot;
        uintptr_t return_address;
    };

    // Followed in memory by its frames.
    struct alignas(Frame) Path {
        uint32_t site;
        uint16_t frame_count;
        // Set if a frame's size varies, as with alloca. What stands in a slot that differs is then no
        // return address, and must not choose the next path to try.
        bool slots_move;
        std::span<const Frame> frames() const {
            return {reinterpret_cast<const Frame*>(this + 1), frame_count};
        }
    };

    struct Probe {
        uint64_t key;
        Path* match = nullptr;
        Path* last_tried = nullptr;
        const uintptr_t* differing_slot = nullptr;
    };

    static uint64_t mix(uint64_t key, uint64_t value) {
        const auto product =
            static_cast<__uint128_t>(key ^ 0x9e3779b97f4a7c15) * (value ^ 0xd6e8feb86659fd93);
        return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    }

    // Paths that share their inner frames are told apart by the first return address that differs, so
    // a wrapper with many callers costs one more step, not one for each.
    [[gnu::always_inline]] Probe search(const Region& region, const void* body, Caller caller) const {
        // After a dlclose, the same addresses may be another library's.
        const uint64_t libraries_closed = __atomic_load_n(&rankscope_shim.libraries_closed, __ATOMIC_RELAXED);
        Probe probe{mix(mix(caller.return_address, caller.stack + (libraries_closed << 48)),
                        reinterpret_cast<uintptr_t>(&region) + (reinterpret_cast<uintptr_t>(body) << 16))};
        for (auto found = paths_.find(probe.key); found != paths_.end(); found = paths_.find(probe.key)) {
            Path* path = found->second;
            const uintptr_t* differing = first_difference(*path);
            if (differing == nullptr) [[likely]] {
                probe.match = path;
                break;
            }
            probe = {mix(probe.key, path->slots_move ? 0 : peek(differing)), nullptr, path, differing};
        }
        return probe;
    }

    [[gnu::always_inline]] static const uintptr_t* first_difference(const Path& path) {
        for (const Frame& frame : path.frames()) {
            if (peek(frame.slot) != frame.return_address) return frame.slot;
        }
        return nullptr;
    }

    [[gnu::no_sanitize("address", "thread")]] static uintptr_t peek(const uintptr_t* slot) { return *slot; }

    // When it is full the cache starts afresh, which bounds its memory.
    static constexpr size_t arena_size = 384 * 1024;
    static constexpr size_t most_paths = 4000;

    tsl::robin_map<uint64_t, Path*, std::identity> paths_;
    std::unique_ptr<std::byte[]> arena_;
    size_t arena_used_ = 0;
};

}  // namespace rankscope

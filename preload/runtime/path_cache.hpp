#pragma once

#include <tsl/robin_map.h>

#include <memory>

#include "preload/runtime/sites.hpp"
#include "preload/runtime/unwind.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope {

// Recognises one thread's call paths without unwinding. If a call comes from the same return address
// with the same stack pointer, its caller's return address stands in the same stack slot as before, and so
// on outwards. Comparing those slots takes a few nanoseconds.
class PathCache {
public:
    static constexpr uint32_t unknown = UINT32_MAX;
    // For a tail call from a function that the OpenMP runtime called: no frame of the application is left.
    static constexpr uint32_t frameless = unknown - 1;

    PathCache() = default;
    PathCache(const PathCache&) = delete;

    // Programs repeat themselves, so this tries only the path that followed the latest one last time.
    [[gnu::always_inline]] uint32_t predict(const Region& region, const void* body, Caller caller) {
        Path* path = latest_->successor;
        if (path->origin != origin_of(region, body, caller) || first_difference(*path) != nullptr)
            [[unlikely]]
            return unknown;
        latest_ = path;
        return path->site;
    }

    // If `predict` fails, `find` searches all known paths. If that fails too, `learn` unwinds the stack.
    uint32_t find(const Region& region, const void* body, Caller caller);
    uint32_t learn(const Region& region, const void* body, Caller caller, Sites& sites, Modules& modules);

private:
    // What is known of a call without looking at the stack.
    struct Origin {
        uintptr_t return_address;
        uintptr_t stack;
        const Region* region;
        const void* body;

        [[gnu::always_inline]] bool operator==(const Origin&) const = default;
    };

    struct Frame {
        const uintptr_t* slot;
        uintptr_t return_address;
    };

    // Followed in memory by its frames.
    struct Path {
        Origin origin{};
        Path* successor = this;
        uint32_t site = unknown;
        uint16_t frame_count = 0;
        // Set if a frame's size varies, as with alloca. What stands in a slot that differs is then no
        // return address, and must not choose the next path to try.
        bool slots_move = false;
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

    [[gnu::always_inline]] static Origin origin_of(const Region& region, const void* body, Caller caller) {
        // After a dlclose, the same addresses may be another library's.
        const uint64_t libraries_closed = __atomic_load_n(&rankscope_shim.libraries_closed, __ATOMIC_RELAXED);
        return {caller.return_address, caller.stack + (libraries_closed << 48), &region, body};
    }

    [[gnu::always_inline]] static const uintptr_t* first_difference(const Path& path) {
        for (const Frame& frame : path.frames()) {
            if (peek(frame.slot) != frame.return_address) return frame.slot;
        }
        return nullptr;
    }

    [[gnu::no_sanitize("address", "thread")]] static uintptr_t peek(const uintptr_t* slot) { return *slot; }

    Probe search(const Origin& origin) const;
    uint32_t follow(Path* path);

    // When it is full the cache starts afresh, which bounds its memory.
    static constexpr size_t arena_size = 512 * 1024;
    static constexpr size_t most_paths = 4000;

    Path* latest_ = &before_all_;
    Path before_all_;
    tsl::robin_map<uint64_t, Path*, std::identity> paths_;
    std::unique_ptr<std::byte[]> arena_;
    size_t arena_used_ = 0;
};

}  // namespace rankscope

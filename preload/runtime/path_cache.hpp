#pragma once

#include "preload/runtime/own_stack.hpp"
#include "preload/runtime/path_walk.hpp"
#include "preload/runtime/shared_table.hpp"
#include "preload/runtime/sites.hpp"

namespace rankscope {

// Gives a call its site. The process has one table of paths, by a hash of their return addresses, and a
// thread only remembers where on the stack those stood for each call instruction. Reading them there takes a
// cycle or two for each. If the guess is wrong, the stack is walked by known rules, and only a path that is
// new to the process costs more.
//
// A guess is taken only if the path was learnt with the same layout. Each return address then fixes the size
// of its frame, and so the place of the next, unless that size varies, in which case a link is compared too.
class PathCache {
public:
    static constexpr uint32_t unknown = UINT32_MAX;
    // For a tail call from a function that a runtime called: no frame of the application is left.
    static constexpr uint32_t frameless = unknown - 1;

    // For the calling thread.
    PathCache();
    PathCache(const PathCache&) = delete;

    [[gnu::always_inline]] uint32_t predict(const Region& region, const void* body, const Caller& caller) {
        Guess& guess = guess_for(caller);
        const Layout& layout = layouts_[guess.path.layout];
        // What lies above another stack, such as a coroutine's, may not be readable.
        const uintptr_t height = stack_.end - caller.stack;
        if (height > stack_.size || layout.extent > height) [[unlikely]]
            return unknown;
        if (layout.link_count != 0 && !layout.has_links_of(caller)) return unknown;
        uint64_t key = key_of_call(region, body, caller.return_address);
        for (size_t step = 0; step < layout.steps; ++step)
            key += term(step, caller.stack + layout.slots()[step]);
        if (key == guess.key) [[likely]]
            return guess.path.site;
        const auto path = std::bit_cast<Path>(shared_.paths.find(key));
        if (path.is_known == 0 || path.layout != guess.path.layout) return unknown;
        guess = {key, path};
        return path.site;
    }

    // If `predict` fails, `find` walks the stack. If that fails too, `learn` gives the path a site.
    uint32_t find(const Region& region, const void* body, const Caller& caller);
    uint32_t learn(const Region& region, const void* body, const Caller& caller, Sites& sites,
                   Modules& modules);

private:
    using LayoutId = uint16_t;  // 0 is that of a walk that reads nothing

    struct Path {
        uint32_t site;
        LayoutId layout;
        uint16_t is_known;
    };

    // The latest path from some call instructions and stack pointers.
    struct Guess {
        uint64_t key;
        Path path;
    };

    // A Trail's places, as distances from the stack pointer. It is followed by the slots and the links.
    struct Layout {
        static constexpr uint32_t in_register = UINT32_MAX;

        uint32_t extent;
        uint16_t steps;
        uint16_t link_count;

        const uint32_t* slots() const { return reinterpret_cast<const uint32_t*>(this + 1); }
        [[gnu::always_inline]] bool has_links_of(const Caller& caller) const {
            const uint32_t* link = slots() + steps;
            for (const uint32_t* const end = link + 2 * size_t{link_count}; link != end; link += 2) {
                const uintptr_t value = link[0] == in_register ? caller.frame : peek(caller.stack + link[0]);
                if (value - caller.stack != link[1]) return false;
            }
            return true;
        }
    };

    struct Shared {
        SharedTable paths;
        // Only the pages in use take memory. Once they all are, paths of further layouts are always walked.
        Layout* layouts = static_cast<Layout*>(operator new(sizeof(Layout) << 16));
        alignas(128) Mutex mutex;
        SharedTable layouts_by_hash;
        size_t layouts_used = 1;
        std::atomic<uint64_t> era = 0;

        Shared() { layouts[0] = {}; }
        LayoutId number(const Trail& trail, uintptr_t stack);
    };

    // Each word has a factor of its own, so that the products do not wait for each other.
    static constexpr auto factors = [] {
        std::array<uint64_t, Trail::most_steps + 2> odd{};
        uint64_t state = 0;
        for (uint64_t& factor : odd) {
            factor = state += 0x9e3779b97f4a7c15;
            for (int round = 0; round < 2; ++round) factor = (factor ^ factor >> 30) * 0xbf58476d1ce4e5b9;
            factor = (factor ^ factor >> 31) | 1;
        }
        return odd;
    }();

    [[gnu::always_inline]] static uint64_t key_of_call(const Region& region, const void* body,
                                                       uintptr_t address) {
        return (address + code_era()) * factors[0] + reinterpret_cast<uintptr_t>(&region) +
               reinterpret_cast<uintptr_t>(body) * factors[1];
    }
    [[gnu::always_inline]] static uint64_t term(size_t step, uintptr_t slot) {
        return code_address(peek(slot)) * factors[2 + step];
    }
    static uint64_t key_of_path(const Region& region, const void* body, const Caller& caller,
                                const Trail& trail);
    static uint64_t key_of_innermost(const Region& region, const void* body, uintptr_t address);

    [[gnu::always_inline]] Guess& guess_for(const Caller& caller) {
        return guesses_[(caller.return_address + caller.stack) % guesses_.size()];
    }

    Shared& shared_;
    const Layout* layouts_ = shared_.layouts;
    OwnStack stack_;
    std::array<Guess, 2048> guesses_{};
};

}  // namespace rankscope

#include "preload/runtime/path_walk.hpp"

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/modules.hpp"
#include "preload/runtime/shared_table.hpp"

namespace rankscope {
namespace {

// Whose code a frame runs, as far as paths care.
enum Owner : uint8_t {
    application,
    library,    // a binding or an I/O library: it is left out where it is innermost
    runtime,    // likewise, but further out it has called the application, and ends the path
    c_library,  // it always ends the path
};

// After a callback's tail call the innermost frames are MPI's own, and lead back through the back end to the
// call that set the callback off.
Owner owner_of(std::string_view module) {
    if (starts_with_any(module, {"libc.so", "libpthread.so"}) || is_shim_or_runtime_library(module))
        return c_library;
    if (is_mpi_itself(module) || is_back_end(module) || is_openmp_runtime(module)) return runtime;
    return is_mpi_binding(module) || is_io_library(module) ? library : application;
}

class Rules {
public:
    static Rules& of_process() {
        static Rules& rules = *new Rules;
        return rules;
    }

    [[gnu::always_inline]] FrameRule find(uintptr_t address, uint64_t era) const {
        return FrameRule(table_.find(key(address, era)));
    }

    FrameRule learn(uintptr_t address, uint64_t era, Modules& modules) {
        if (const FrameRule known = find(address, era); known.base() != FrameRule::not_learnt) return known;
        const FrameRule rule = FrameRule::at(address, owner_of(modules.name_at(address)));
        const std::lock_guard lock(mutex_);
        if (std::exchange(era_, era) != era) table_.clear();
        if (find(address, era).base() == FrameRule::not_learnt) table_.add(key(address, era), rule.bits());
        return rule;
    }

private:
    static uint64_t key(uintptr_t address, uint64_t era) { return (address + era) * 0x9e3779b97f4a7c15; }

    SharedTable table_;
    Mutex mutex_;
    uint64_t era_ = 0;
};

std::atomic<const Rules*> known_rules = nullptr;

// The registers of one frame.
class Cursor {
public:
    explicit Cursor(const Caller& caller)
        : address_(caller.return_address),
          stack_(caller.stack),
          frame_{Trail::Link::in_register, caller.frame} {}

    uintptr_t address() const { return address_; }

    // Moves to the caller's frame, and gives the slot of the return address, or 0 if it cannot.
    [[gnu::always_inline]] uintptr_t step(FrameRule rule, auto note_link) {
        uintptr_t above = stack_ + rule.offset();
        if (rule.base() != FrameRule::stack_pointer) [[unlikely]] {
            if (rule.base() == FrameRule::unknown || rule.base() == FrameRule::outermost) return 0;
            if (rule.base() != FrameRule::back_chain) {
                if (frame_.value < stack_) return 0;
                note_link(frame_);
            }
            above = rule.base() == FrameRule::back_chain ? stack_ : frame_.value + rule.offset();
            if (rule.base() != FrameRule::frame_pointer) {
                note_link(Trail::Link{above, peek(above)});
                above = peek(above);
            }
            if (rule.base() == FrameRule::realigned) frame_ = {frame_.value, peek(frame_.value)};
        }
        if (above <= stack_) return 0;
        const uintptr_t slot = above + rule.return_slot();
        if (rule.saved_frame_pointer() != 0) {
            const uintptr_t saved = slot + rule.saved_frame_pointer();
            frame_ = {saved, peek(saved)};
        }
        stack_ = above;
        address_ = code_address(peek(slot));
        return slot;
    }

private:
    uintptr_t address_;
    uintptr_t stack_;
    Trail::Link frame_;
};

[[gnu::always_inline]] inline bool walk(const Caller& caller, Trail& trail, auto rule_at) {
    Stack& stack = trail.stack;
    stack.depth = trail.steps = trail.link_count = 0;
    if (caller.stack == Caller::no_stack) {
        stack.return_addresses[stack.depth++] = caller.return_address;
        return true;
    }
    for (Cursor cursor(caller); cursor.address() != 0;) {
        const FrameRule rule = rule_at(cursor.address());
        if (rule.base() == FrameRule::not_learnt) return false;
        if (rule.tag() == c_library || (rule.tag() == runtime && stack.depth > 0)) break;
        if (rule.tag() == application || stack.depth > 0)
            stack.return_addresses[stack.depth++] = cursor.address();
        if (stack.depth == Stack::most_frames || trail.steps == Trail::most_steps) break;
        const uintptr_t slot =
            cursor.step(rule, [&](Trail::Link link) { trail.links[trail.link_count++] = link; });
        if (slot == 0) break;
        trail.slots[trail.steps++] = slot;
    }
    return true;
}

// A signal's frame has no rule that could be followed, and so ends this walk early.
bool passes_nearest_frames(const Caller& caller, auto rule_at) {
    if (caller.stack == Caller::no_stack) return false;
    Cursor cursor(caller);
    for (size_t steps = 0; steps < Trail::most_steps && cursor.address() != 0; ++steps) {
        const FrameRule rule = rule_at(cursor.address());
        if (rule.base() == FrameRule::not_learnt) return false;
        if (cursor.step(rule, [](Trail::Link) {}) == 0) return rule.base() == FrameRule::outermost;
    }
    return true;
}

auto known_rule() {
    return [rules = known_rules.load(std::memory_order_acquire), era = code_era()](uintptr_t address) {
        return rules != nullptr ? rules->find(address, era) : FrameRule(FrameRule::not_learnt);
    };
}

}  // namespace

[[gnu::flatten]] bool walk_known_frames(const Caller& caller, Trail& trail) {
    return walk(caller, trail, known_rule());
}

void walk_frames(const Caller& caller, Modules& modules, Trail& trail) {
    Rules& rules = Rules::of_process();
    known_rules.store(&rules, std::memory_order_release);
    const auto learn = [&, era = code_era()](uintptr_t address) {
        return rules.learn(address, era, modules);
    };
    walk(caller, trail, learn);
    passes_nearest_frames(caller, learn);  // for the sake of the next path's check
}

Stack unwind(const Caller& caller, Modules& modules) {
    Trail trail;
    walk_frames(caller, modules, trail);
    return trail.stack;
}

bool is_known_to_be_outside_handler(const Caller& caller) {
    return passes_nearest_frames(caller, known_rule());
}

}  // namespace rankscope

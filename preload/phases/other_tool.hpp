#pragma once

#include "preload/phases/recorder.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::phases {

// The function that an annotation would have reached without the tracer, if there is one.
template <typename Signature>
class OtherTool;

template <typename Result, typename... Arguments>
class OtherTool<Result(Arguments...)> {
public:
    void set(void* function) { function_ = reinterpret_cast<Result (*)(Arguments...)>(function); }
    explicit operator bool() const { return function_.load(std::memory_order_relaxed) != nullptr; }

    // Without one, the result is zero.
    Result operator()(Arguments... arguments) const {
        const auto function = function_.load(std::memory_order_relaxed);
        if (function == nullptr) return Result();
        const Unrecorded unrecorded;
        return function(arguments...);
    }

private:
    // The tool may pass the annotation on to another interface, as Kokkos's connector to NVTX does.
    struct Unrecorded {
        Thread* thread = Thread::current();
        bool was_set = thread != nullptr && std::exchange(thread->state<OpenPhases>().is_in_other_tool, true);
        ~Unrecorded() {
            if (thread != nullptr) thread->state<OpenPhases>().is_in_other_tool = was_set;
        }
    };

    std::atomic<Result (*)(Arguments...)> function_ = nullptr;
};

// Begins a range, and returns its id. That is the other tool's, if there is one.
template <typename Start, typename... Arguments>
uint64_t start_range(Key::Kind kind, const char* name, const OtherTool<Start>& other,
                     Arguments... arguments) {
    static std::atomic<uint64_t> ranges = 0;
    const uint64_t id = other ? other(arguments...) : ++ranges;
    begin({kind, id}, name);
    return id;
}

// Gives `wrapper`, which must call `other`.
template <typename Signature>
void* put_before(Signature* wrapper, OtherTool<Signature>& other, void* next) {
    other.set(next);
    return reinterpret_cast<void*>(wrapper);
}

}  // namespace rankscope::phases
#pragma GCC visibility pop

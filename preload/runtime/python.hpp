#pragma once

#include <string>

#include "config/python/interpreter.hpp"
#include "config/python/layouts.hpp"

namespace rankscope {

// The CPython that the process has loaded. It is never destroyed.
class Python {
public:
    static const Python& get();

    // False if there is none, or the config or its version forbids reading it.
    bool is_readable() const { return layout_ != nullptr; }
    // A sentence, if its version does.
    const std::string& problem() const { return problem_; }

    const python::Layout& layout() const { return *layout_; }
    const python::Interpreter& interpreter() const { return interpreter_; }

    // The calling thread's, or 0. It needs no GIL. While Python shuts down, it frees other threads' frames.
    uint64_t thread_state() const { return is_finalizing() ? 0 : this_threads_state_(); }
    bool is_finalizing() const { return is_finalizing_() != 0; }
    // Shows the companion where the threads are. A program that embeds Python may start it late.
    void publish_state() const;

private:
    Python();

    const python::Layout* layout_ = nullptr;
    python::Interpreter interpreter_;
    std::string problem_;
    uintptr_t (*this_threads_state_)() = nullptr;
    int (*is_finalizing_)() = nullptr;
    uintptr_t (*main_state_)() = nullptr;
};

}  // namespace rankscope

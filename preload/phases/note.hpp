#pragma once

#include "preload/runtime/once.hpp"
#include "preload/runtime/thread.hpp"

namespace rankscope::phases {

// Tells the user and the archive of a fault in the annotations. Each lambda has a type of its own, and so a
// flag.
template <typename MakeText>
void note_once(Thread& thread, MakeText make_text) {
    if (static Once note; note.is_first())
        thread.off_the_hot_path([&] { thread.process().note(make_text()); });
}

}  // namespace rankscope::phases

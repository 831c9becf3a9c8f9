#pragma once

// MPI or OpenMP that the process uses and the tracer does not see. The rest of the trace would mislead a
// reader who did not know.

#include "preload/shim/interface.hpp"
#include "writers/journal/journal_writer.hpp"

namespace rankscope {

// Puts what is known to be untraced into the journal, now and from now on. Null ends that.
void record_untraced_in(journal::JournalWriter* journal);

// For what leaves no call for the tracer to see.
void look_for_untraced();

}  // namespace rankscope

#pragma once

#include <otf2/OTF2_ErrorCodes.h>

#include <string>

namespace rankscope::otf2 {

// The library reports a failure once for each of its layers, and some, such as those while a file is closed,
// to a callback only. The first report names the cause.
struct LibraryError {
    OTF2_ErrorCode code = OTF2_SUCCESS;
    std::string details;
};

// The calling thread's first since it last called `watch_for_errors`, which also keeps the library quiet.
const LibraryError& first_error();
void watch_for_errors();

}  // namespace rankscope::otf2

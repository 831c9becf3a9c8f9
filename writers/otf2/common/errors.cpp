#include "writers/otf2/common/errors.hpp"

#include <cstdio>
#include <mutex>

namespace rankscope::otf2 {

namespace {

thread_local LibraryError first;

OTF2_ErrorCode remember(void*, const char*, uint64_t, const char*, OTF2_ErrorCode code, const char* format,
                        va_list arguments) {
    if (first.code == OTF2_SUCCESS && code > OTF2_SUCCESS) {
        char text[1024] = "";
        if (format != nullptr) std::vsnprintf(text, sizeof text, format, arguments);
        first = {code, text};
    }
    return code;
}

}  // namespace

const LibraryError& first_error() {
    return first;
}

void watch_for_errors() {
    static std::once_flag registered;
    std::call_once(registered, [] { OTF2_Error_RegisterCallback(remember, nullptr); });
    first = {};
}

}  // namespace rankscope::otf2

#include "config/python/mixed_stack.hpp"

#include <gtest/gtest.h>

namespace rankscope::python {
namespace {

TEST(MixedStack, LeavesOutTheInterpretersCallsOfTheCLibraryOfAnyAge) {
    Interpreter interpreter;
    interpreter.code = {100, 200};
    interpreter.evaluation = {150, 160};
    const Line lines[] = {{"solve.py", "main", 7, true}};
    for (const char* library : {"/lib64/libc.so.6", "/lib64/libc-2.28.so", "/lib64/libm-2.28.so",
                                "/lib64/libpthread-2.28.so", "/lib64/ld-2.28.so"}) {
        const NativeFrame native[] = {{10, library}, {155, ""}, {110, ""}, {20, library}};
        const std::vector<MixedFrame> mixed = mix(interpreter, native, false, lines);
        ASSERT_EQ(mixed.size(), 1) << library;
        EXPECT_EQ(std::get<Line>(mixed[0]).number, 7);
    }
}

}  // namespace
}  // namespace rankscope::python

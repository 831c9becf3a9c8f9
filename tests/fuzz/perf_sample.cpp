// A sample in the kernel's ring.

#include "tests/fuzz/target.hpp"
#include "writers/sampling/ring.hpp"

void fuzz(std::string_view input) {
    const rankscope::sampling::Record record{input};
    record.time();
    const std::string_view stack = rankscope::sampling::StackSample(record).stack;
    if (!stack.empty() && (stack.begin() < input.begin() || stack.end() > input.end())) std::abort();
}

#include "preload/runtime/frame_rule.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

namespace {

using rankscope::FrameRule;

const uint8_t* found_entry;

// For a function with these instructions, whose entry ends where readable memory does.
FrameRule rule_of(const std::vector<uint8_t>& instructions) {
    // The return address is the word below the CFA, and addresses take four bytes.
    std::vector<uint8_t> table = {15, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x90, 1};
    const auto cie_size = static_cast<uint8_t>(table.size());
    table.resize(cie_size + 17);
    table[cie_size] = 13 + instructions.size();
    table[cie_size + 4] = cie_size + 4;
    table.insert(table.end(), instructions.begin(), instructions.end());

    const size_t page = getpagesize();
    auto* pages =
        static_cast<uint8_t*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages, page, PROT_READ | PROT_WRITE);
    found_entry = std::copy_backward(table.begin(), table.end(), pages + page) + cie_size;
    return FrameRule::at(1, 0);
}

TEST(FrameRule, IsUnknownForAnEntryThatEndsWithinAnInstruction) {
    const FrameRule whole = rule_of({0x0e, 0x80, 0x02});  // DW_CFA_def_cfa_offset
    EXPECT_EQ(whole.base(), FrameRule::stack_pointer);
    EXPECT_EQ(whole.offset(), 256);
    EXPECT_EQ(whole.return_slot(), -8);

    EXPECT_EQ(rule_of({0x0e, 0x80}).base(), FrameRule::unknown);
    EXPECT_EQ(rule_of({0x04, 1, 0}).base(), FrameRule::unknown);  // DW_CFA_advance_loc4
    EXPECT_EQ(rule_of({0x0f, 100}).base(), FrameRule::unknown);   // DW_CFA_def_cfa_expression
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name for a
// stand-in
extern "C" const uint8_t* __wrap__Unwind_Find_FDE(void*, void*) {
    return found_entry;
}

// An entry of .eh_frame. The linker leads the product's search for one here.

#include <vector>

#include "preload/runtime/frame_rule.hpp"
#include "tests/fuzz/target.hpp"

namespace {

const char* found_entry;

std::string word(uint32_t value) {
    return {reinterpret_cast<char*>(&value), sizeof value};
}

}  // namespace

// The function starts at the address 0.
extern "C" const char* __wrap__Unwind_Find_FDE(void*, void*) {
    return found_entry;
}

// A byte with the size of the CIE, and the contents of that and of the FDE. Their lengths and the FDE's
// pointer to its CIE are right, since libgcc has gone by them.
void fuzz(std::string_view input) {
    if (input.empty()) return;
    const std::string common(input.substr(1, static_cast<uint8_t>(input[0])));
    const std::string own(input.substr(1 + common.size()));
    const std::string cie = word(common.size() + 4) + word(0) + common;
    const std::string both = cie + word(own.size() + 4) + word(cie.size() + 4) + own;
    const std::vector<char> table(both.begin(), both.end());  // has no spare room
    found_entry = &table[cie.size()];
    for (const uintptr_t return_address : {1, 20, 100'000}) rankscope::FrameRule::at(return_address, 0);
}

#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace rankscope::report {

// Numbers for the page, in a third of the size of a JSON list. Each letter of base64's alphabet holds five
// bits, the lowest first, and a sixth that says that more follow. `Unpacker` in pictures.js reads them.
class PackedNumbers {
public:
    void add(uint64_t number) {
        constexpr std::string_view letters =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        for (; number >= 32; number >>= 5) text_ += letters[32 + number % 32];
        text_ += letters[number];
    }
    void add_signed(int64_t number) {
        add(number < 0 ? 2 * static_cast<uint64_t>(-number) - 1 : 2 * static_cast<uint64_t>(number));
    }
    void add_float(double number) { add(std::bit_cast<uint32_t>(static_cast<float>(number))); }

    std::string take() { return std::move(text_); }

private:
    std::string text_;
};

}  // namespace rankscope::report

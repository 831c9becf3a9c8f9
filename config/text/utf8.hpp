#pragma once

#include <cstdint>

namespace rankscope {

// Writes up to four bytes, whatever the locale, and returns their end. What is no character becomes U+FFFD.
template <typename Output>
Output put_utf8(Output out, uint32_t code) {
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
    const int further = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = static_cast<char>(further == 0 ? code : 0xff80U >> further | code >> 6 * further);
    for (int byte = further; byte-- > 0;) *out++ = static_cast<char>(0x80 | (code >> 6 * byte & 0x3f));
    return out;
}

}  // namespace rankscope

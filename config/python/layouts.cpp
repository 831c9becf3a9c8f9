#include "config/python/layouts.hpp"

namespace rankscope::python {
namespace {

// For 64-bit builds with a GIL. tests/python/layout.c prints a version's row from its headers.
constexpr Layout layouts[] = {
    {9, {8, 8, 176, 24, -1}, {24, 32, 104, -1}, {176, 104, 112, 40, 120, -1}, {48, 72}},
    {10, {8, 8, 176, 24, -1}, {24, 32, 96, -1}, {176, 104, 112, 40, 120, -1}, {48, 72}},
    {11, {16, 8, 152, 56, 8}, {48, 32, 56, 68}, {184, 112, 128, 72, 136, 184}, {48, 72}},
    {12, {72, 8, 136, 56, 0}, {8, 0, 56, 70}, {192, 112, 128, 68, 136, 192}, {40, 56}},
    {13, {7344, 8, 152, 72, -1}, {8, 0, 56, 70}, {200, 112, 128, 68, 136, 200}, {40, 56}},
    {14, {7344, 8, 152, 72, -1}, {8, 0, 56, 74}, {208, 112, 128, 68, 136, 208}, {40, 56}},
    {15, {7336, 8, 176, 72, -1}, {8, 0, 56, 74}, {208, 112, 128, 68, 136, 208}, {40, 56}},
};

}  // namespace

const Layout* layout_of(int minor) {
    for (const Layout& layout : layouts) {
        if (layout.minor == minor) return &layout;
    }
    return nullptr;
}

}  // namespace rankscope::python

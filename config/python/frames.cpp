#include "config/python/frames.hpp"

#include <iterator>

#include "config/text/utf8.hpp"

namespace rankscope::python {
namespace {

constexpr uint64_t longest_string = 4096;
constexpr uint64_t longest_line_table = 16 << 20;

// The items of a string or of bytes, each `width` bytes wide.
std::optional<std::string> read_items(const ReadMemory& memory, uint64_t object, int offset, size_t width,
                                      uint64_t most) {
    uint64_t length = 0;
    if (!memory(object + Layout::length, &length, sizeof length) || length > most) return std::nullopt;
    std::string items(length * width, '\0');
    return memory(object + offset, items.data(), items.size()) ? std::optional(items) : std::nullopt;
}

std::optional<std::string> read_string(const Layout& layout, const ReadMemory& memory, uint64_t object) {
    uint8_t state = 0;
    if (!memory(object + Layout::string_state, &state, sizeof state)) return std::nullopt;
    const size_t width = state >> 2 & 7;
    const bool is_compact = (state & 0x20) != 0;
    const bool is_ascii = (state & 0x40) != 0;
    if (!is_compact || (width != 1 && width != 2 && width != 4)) return std::nullopt;
    const int offset = is_ascii ? layout.characters.ascii : layout.characters.other;
    const std::optional<std::string> characters = read_items(memory, object, offset, width, longest_string);
    if (!characters) return std::nullopt;
    std::string text;
    for (size_t at = 0; at < characters->size(); at += width) {
        uint32_t code = 0;
        std::memcpy(&code, &(*characters)[at], width);
        put_utf8(std::back_inserter(text), code < ' ' ? '?' : code);
    }
    return text;
}

// Each of these three gives the distance from the first line.

// Pairs of the distance to the next line's first instruction, and the change of line there.
int64_t lines_in_3_9(std::string_view table, int64_t instruction) {
    int64_t lines = 0;
    for (size_t at = 0; at + 1 < table.size(); at += 2) {
        instruction -= static_cast<uint8_t>(table[at]);
        if (instruction < 0) break;
        lines += static_cast<int8_t>(table[at + 1]);
    }
    return lines;
}

// Pairs of the length of a run of instructions, and the change of line at its start.
int64_t lines_in_3_10(std::string_view table, int64_t instruction) {
    constexpr int8_t no_line = -128;
    int64_t lines = 0;
    for (size_t at = 0; at + 1 < table.size() && instruction >= 0; at += 2) {
        if (const auto change = static_cast<int8_t>(table[at + 1]); change != no_line) lines += change;
        instruction -= static_cast<uint8_t>(table[at]);
    }
    return lines;
}

// Six bits in each byte, the lowest first, with the sign as the number's lowest bit.
int64_t signed_varint(std::string_view bytes) {
    uint64_t bits = 0;
    for (size_t at = 0; at < std::min<size_t>(bytes.size(), 6); ++at) {
        bits |= static_cast<uint64_t>(bytes[at] & 63) << 6 * at;
        if ((bytes[at] & 64) == 0) break;
    }
    return static_cast<int64_t>(bits >> 1) * ((bits & 1) != 0 ? -1 : 1);
}

// Only the first byte of an entry has its top bit set. It holds the entry's form, and how many instructions
// it covers.
int64_t lines_since_3_11(std::string_view table, int64_t instruction) {
    enum Form { same_line = 10, two_lines_on = 12, without_columns = 13, in_full = 14 };
    int64_t lines = 0;
    for (size_t at = 0; at < table.size() && instruction >= 0; ++at) {
        const auto first = static_cast<uint8_t>(table[at]);
        if (first < 0x80) continue;
        const int form = first >> 3 & 15;
        if (form >= same_line && form <= two_lines_on) lines += form - same_line;
        if (form == without_columns || form == in_full) lines += signed_varint(table.substr(at + 1));
        instruction -= int64_t{2} * ((first & 7) + 1);
    }
    return lines;
}

}  // namespace

std::optional<Code> Code::read(const Layout& layout, const ReadMemory& memory, uint64_t address) {
    uint64_t file = 0;
    uint64_t name = 0;
    uint64_t table = 0;
    int32_t first_line = 0;
    if (!memory(address + layout.code.file, &file, sizeof file) ||
        !memory(address + layout.code.name, &name, sizeof name) ||
        !memory(address + layout.code.line_table, &table, sizeof table) ||
        !memory(address + layout.code.first_line, &first_line, sizeof first_line))
        return std::nullopt;
    auto file_text = read_string(layout, memory, file);
    auto name_text = read_string(layout, memory, name);
    auto lines = read_items(memory, table, Layout::bytes, 1, longest_line_table);
    if (!file_text || !name_text || !lines) return std::nullopt;
    return Code{std::move(*file_text), std::move(*name_text), first_line, std::move(*lines)};
}

uint32_t Code::line_at(const Layout& layout, int64_t instruction) const {
    const auto lines_in = layout.minor == 9    ? lines_in_3_9
                          : layout.minor == 10 ? lines_in_3_10
                                               : lines_since_3_11;
    return static_cast<uint32_t>(std::max<int64_t>(first_line + lines_in(line_table, instruction), 1));
}

}  // namespace rankscope::python

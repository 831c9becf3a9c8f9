#include "tools/report/storage/packing.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace rankscope::report::packing {
namespace {

template <typename Word = uint64_t>
Word load(const std::byte* bytes) {
    Word word{};
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

void store(std::byte* bytes, uint64_t word) {
    std::memcpy(bytes, &word, sizeof word);
}

// Two neighbouring columns at once.
using Pair = uint64_t __attribute__((vector_size(16)));

// The highest set bit of the result is the highest that, in any difference between neighbours, is more than a
// copy of the sign.
template <typename Word>
Word changes_in(const std::byte* column, size_t count, size_t stride) {
    Word previous = load<Word>(column);
    Word changes{};
#pragma GCC unroll 8
    for (size_t row = 1; row < count; ++row) {
        const Word word = load<Word>(column + row * stride);
        const Word difference = word - previous;
        changes |= difference ^ (difference << 1);
        previous = word;
    }
    return changes;
}

std::byte* pack_column(const std::byte* column, size_t count, size_t stride, uint64_t changes,
                       std::byte* out) {
    const size_t width = (std::bit_width(changes) + 7) / 8;
    uint64_t previous = load(column);
    *out = static_cast<std::byte>(width);
    store(out + 1, previous);
    out += 9;
    if (width == 0) return out;
#pragma GCC unroll 8
    for (size_t row = 1; row < count; ++row, out += width) {
        const uint64_t word = load(column + row * stride);
        store(out, word - previous);
        previous = word;
    }
    return out;
}

std::byte* pack_block(const std::byte* records, size_t count, size_t words, std::byte* out) {
    const size_t stride = words * 8;
    const std::byte* column = records;
    for (size_t pair = 0; pair < words / 2; ++pair, column += 16) {
        const Pair changes = changes_in<Pair>(column, count, stride);
        out = pack_column(column, count, stride, changes[0], out);
        out = pack_column(column + 8, count, stride, changes[1], out);
    }
    return words % 2 == 0
               ? out
               : pack_column(column, count, stride, changes_in<uint64_t>(column, count, stride), out);
}

// With the width known here, the usual ones take a single instruction to load.
template <size_t Width>
void unpack_column(const std::byte* packed, size_t count, size_t stride, std::byte* column) {
    uint64_t word = load(packed);
    store(column, word);
    packed += 8;
#pragma GCC unroll 8
    for (size_t row = 1; row < count; ++row, packed += Width) {
        if constexpr (Width > 0)
            word += static_cast<int64_t>(load(packed) << (64 - 8 * Width)) >> (64 - 8 * Width);
        store(column + row * stride, word);
    }
}

const std::byte* unpack_block(const std::byte* packed, size_t count, size_t words, std::byte* records) {
    static constexpr std::array by_width = {unpack_column<0>, unpack_column<1>, unpack_column<2>,
                                            unpack_column<3>, unpack_column<4>, unpack_column<5>,
                                            unpack_column<6>, unpack_column<7>, unpack_column<8>};
    for (size_t index = 0; index < words; ++index) {
        const auto width = static_cast<size_t>(*packed);
        by_width.at(width)(packed + 1, count, words * 8, records + index * 8);
        packed += 9 + (count - 1) * width;
    }
    return packed;
}

}  // namespace

std::byte* thread_buffer(size_t size) {
    thread_local std::vector<std::byte> buffer;
    if (buffer.size() < size) buffer.resize(size);
    return buffer.data();
}

size_t pack(const void* records, size_t count, size_t words, std::byte* packed) {
    std::byte* out = packed;
    for (size_t first = 0; first < count; first += block_records) {
        out = pack_block(static_cast<const std::byte*>(records) + first * words * 8,
                         std::min(count - first, block_records), words, out);
    }
    return out - packed;
}

void unpack(const std::byte* packed, size_t count, size_t words, void* records) {
    for (size_t first = 0; first < count; first += block_records) {
        packed = unpack_block(packed, std::min(count - first, block_records), words,
                              static_cast<std::byte*>(records) + first * words * 8);
    }
}

}  // namespace rankscope::report::packing

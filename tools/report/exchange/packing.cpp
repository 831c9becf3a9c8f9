#include "tools/report/exchange/packing.hpp"

#include <cstring>
#include <vector>

namespace rankscope::report::packing {
namespace {

uint64_t load(const std::byte* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

void store(std::byte* bytes, uint64_t word) {
    std::memcpy(bytes, &word, sizeof word);
}

// The bytes that every difference of a column fits in, as a signed number. 0 for a constant column.
size_t width_of(const std::byte* column, size_t count, size_t stride) {
    uint64_t previous = load(column);
    uint64_t changes = 0;
#pragma GCC unroll 4
    for (size_t row = 1; row < count; ++row) {
        const uint64_t word = load(column + row * stride);
        const uint64_t difference = word - previous;
        // The highest set bit of this is the highest that is more than a copy of the sign.
        changes |= difference ^ (difference << 1);
        previous = word;
    }
    return (std::bit_width(changes) + 7) / 8;
}

}  // namespace

std::byte* thread_buffer(size_t size) {
    thread_local std::vector<std::byte> buffer;
    if (buffer.size() < size) buffer.resize(size);
    return buffer.data();
}

size_t pack(const void* records, size_t count, size_t words, std::byte* packed) {
    const size_t stride = words * 8;
    std::byte* out = packed;
    for (size_t index = 0; index < words; ++index) {
        const std::byte* column = static_cast<const std::byte*>(records) + index * 8;
        const size_t width = width_of(column, count, stride);
        uint64_t previous = load(column);
        *out = static_cast<std::byte>(width);
        store(out + 1, previous);
        out += 9;
        if (width == 0) continue;
#pragma GCC unroll 4
        for (size_t row = 1; row < count; ++row, out += width) {
            const uint64_t word = load(column + row * stride);
            store(out, word - previous);
            previous = word;
        }
    }
    return out - packed;
}

void unpack(const std::byte* packed, size_t count, size_t words, void* records) {
    const size_t stride = words * 8;
    for (size_t index = 0; index < words; ++index) {
        std::byte* column = static_cast<std::byte*>(records) + index * 8;
        const auto width = static_cast<size_t>(*packed);
        uint64_t word = load(packed + 1);
        packed += 9;
        if (width == 0) {
#pragma GCC unroll 4
            for (size_t row = 0; row < count; ++row) store(column + row * stride, word);
            continue;
        }
        store(column, word);
        const size_t unused = 64 - 8 * width;
#pragma GCC unroll 4
        for (size_t row = 1; row < count; ++row, packed += width) {
            word += static_cast<int64_t>(load(packed) << unused) >> unused;
            store(column + row * stride, word);
        }
    }
}

}  // namespace rankscope::report::packing

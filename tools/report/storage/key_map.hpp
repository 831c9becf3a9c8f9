#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <tuple>

#include "writers/journal/codec/hash.hpp"

namespace rankscope::report {

// A key is a number, or an array of them.
struct KeyHash : HandleHash {
    using HandleHash::operator();
    template <typename Word, size_t Count>
    size_t operator()(const std::array<Word, Count>& key) const {
        return std::apply([](auto... words) { return hash_of(words...); }, key);
    }
};

template <typename Value, typename Key = uint64_t>
using KeyMap = tsl::robin_map<Key, Value, KeyHash>;

}  // namespace rankscope::report

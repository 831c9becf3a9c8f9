#pragma once

#include <tsl/robin_map.h>
#include <xxhash.h>

#include <cstdint>
#include <type_traits>

namespace rankscope::report {

// std::hash leaves integers as they are, and keys made of two numbers would then collide in the low bits.
struct BytesHash {
    template <typename Key>
    size_t operator()(const Key& key) const {
        static_assert(std::has_unique_object_representations_v<Key>);
        return XXH3_64bits(&key, sizeof key);
    }
};

template <typename Value, typename Key = uint64_t>
using KeyMap = tsl::robin_map<Key, Value, BytesHash>;

}  // namespace rankscope::report

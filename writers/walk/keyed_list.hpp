#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "writers/journal/codec/hash.hpp"

namespace rankscope::walk {

// Finds the entries of a list by their `key`, which is a struct of numbers. Only the list need be stored.
template <typename Entry>
class KeyedList {
public:
    using Key = typename Entry::Key;

    explicit KeyedList(std::vector<Entry>& list) : list_(list) {
        for (uint32_t index = 0; index < list.size(); ++index) by_hash_[hash(list[index].key)] = index;
    }

    // Adds the entry if it is new.
    uint32_t index(Key key) {
        const uint64_t hashed = hash(key);
        if (const auto found = by_hash_.find(hashed); found != by_hash_.end()) [[likely]]
            return found->second;
        return add(key, hashed);
    }

    Entry& operator[](Key key) { return list_[index(key)]; }
    Entry* find(Key key) {
        const auto found = by_hash_.find(hash(key));
        return found != by_hash_.end() ? &list_[found->second] : nullptr;
    }

    // The last entry takes its place.
    void erase(Key key) {
        const auto found = by_hash_.find(hash(key));
        if (found == by_hash_.end()) return;
        const uint32_t index = found->second;
        by_hash_[hash(list_.back().key)] = index;
        list_[index] = list_.back();
        list_.pop_back();
        by_hash_.erase(hash(key));
    }

private:
    [[gnu::noinline]] uint32_t add(Key key, uint64_t hashed) {
        list_.push_back({key});
        return by_hash_[hashed] = static_cast<uint32_t>(list_.size() - 1);
    }

    template <typename T>
    [[gnu::always_inline]] static auto numbers_in(T value) {
        if constexpr (std::is_scalar_v<T>) {
            return std::tuple(value);
        } else if constexpr (requires { value.fields_since_2(); }) {
            return numbers_in_each(std::tuple_cat(value.fields(), value.fields_since_2()));
        } else {
            return numbers_in_each(value.fields());
        }
    }
    [[gnu::always_inline]] static auto numbers_in_each(auto members) {
        return std::apply([](auto... fields) { return std::tuple_cat(numbers_in(fields)...); }, members);
    }
    [[gnu::flatten]] static uint64_t hash(Key key) {
        return std::apply([](auto... numbers) { return hash_of(numbers...); }, numbers_in(key));
    }

    std::vector<Entry>& list_;
    tsl::robin_map<uint64_t, uint32_t, std::identity> by_hash_;
};

}  // namespace rankscope::walk

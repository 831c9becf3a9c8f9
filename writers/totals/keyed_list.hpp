#pragma once

#include <tsl/robin_map.h>

#include <vector>

namespace rankscope::totals {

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
        list_.push_back({key});
        return by_hash_[hashed] = static_cast<uint32_t>(list_.size() - 1);
    }

    Entry& operator[](Key key) { return list_[index(key)]; }
    bool contains(Key key) const { return by_hash_.contains(hash(key)); }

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
    // Sixty-four bits stand for the key, as they do for a call path.
    template <typename T>
    static uint64_t hash(T value, uint64_t seed = 0) {
        if constexpr (std::is_scalar_v<T>) {
            const uint64_t mixed = (seed + static_cast<uint64_t>(value) + 1) * 0x9e3779b97f4a7c15;
            return mixed ^ mixed >> 32;
        } else {
            std::apply([&](auto... fields) { ((seed = hash(fields, seed)), ...); }, value.fields());
            return seed;
        }
    }

    std::vector<Entry>& list_;
    tsl::robin_map<uint64_t, uint32_t, std::identity> by_hash_;
};

}  // namespace rankscope::totals

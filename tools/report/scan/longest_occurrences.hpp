#pragma once

#include <algorithm>

#include "tools/report/model/timeline.hpp"

namespace rankscope::report {

// Keeps the longest occurrences of each row, and of each kind of wait in it.
class LongestOccurrences {
public:
    static constexpr size_t most = 20;

    [[gnu::always_inline]] void add(const Occurrence& occurrence) {
        if (occurrence.row >= by_row_.size()) [[unlikely]]
            by_row_.resize(occurrence.row + 1);
        for (Kept& kept : by_row_[occurrence.row]) {
            if (kept.wait != occurrence.wait) continue;
            if (occurrence.length() > kept.to_beat) keep(kept, occurrence);
            return;
        }
        if (occurrence.length() > 0) by_row_[occurrence.row].push_back({occurrence.wait, 0, {occurrence}});
    }

    // By kind of wait, and then the longest first.
    std::vector<Occurrence> of_row(size_t row) const {
        std::vector<Occurrence> occurrences;
        if (row >= by_row_.size()) return occurrences;
        for (const Kept& kept : by_row_[row])
            occurrences.insert(occurrences.end(), kept.occurrences.begin(), kept.occurrences.end());
        return occurrences;
    }
    void write(uint32_t location, auto& table) const {
        std::vector<Occurrence> all;
        for (size_t row = 0; row < by_row_.size(); ++row) {
            for (const Occurrence& occurrence : of_row(row)) all.push_back(occurrence);
        }
        table.put(location, all);
    }

private:
    struct Kept {
        uint32_t wait;
        Ticks to_beat;
        std::vector<Occurrence> occurrences;
    };

    [[gnu::noinline]] static void keep(Kept& kept, const Occurrence& occurrence) {
        std::vector<Occurrence>& occurrences = kept.occurrences;
        if (occurrences.size() == most) occurrences.pop_back();
        occurrences.insert(
            std::ranges::upper_bound(occurrences, occurrence.length(), std::greater(), &Occurrence::length),
            occurrence);
        if (occurrences.size() == most) kept.to_beat = occurrences.back().length();
    }

    std::vector<std::vector<Kept>> by_row_;
};

}  // namespace rankscope::report

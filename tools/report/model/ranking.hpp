#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace rankscope::report {

// Leaves the `most` largest, in falling order. Equal ones keep theirs, so that a report can be repeated.
template <typename Item, typename Size>
void keep_largest(std::vector<Item>& items, Size size, size_t most = SIZE_MAX) {
    std::ranges::stable_sort(items, std::greater(), size);
    if (items.size() > most) items.erase(items.begin() + static_cast<ptrdiff_t>(most), items.end());
}

// The indices of the largest items, leaving out those whose size is not above 0.
template <typename Item, typename Size>
std::vector<uint32_t> largest(const std::vector<Item>& items, Size size, size_t most = SIZE_MAX) {
    std::vector<std::pair<uint32_t, double>> sizes;
    for (uint32_t index = 0; index < items.size(); ++index) {
        if (const double own = std::invoke(size, items[index]); own > 0) sizes.emplace_back(index, own);
    }
    keep_largest(sizes, &std::pair<uint32_t, double>::second, most);
    std::vector<uint32_t> indices(sizes.size());
    std::ranges::transform(sizes, indices.begin(), &std::pair<uint32_t, double>::first);
    return indices;
}

}  // namespace rankscope::report

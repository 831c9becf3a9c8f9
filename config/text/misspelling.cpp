#include "config/text/misspelling.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace rankscope::config {
namespace {

bool same_letter(char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t replaced = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> likely_intended(std::string_view typed,
                                           const std::vector<std::string>& candidates) {
    std::optional<std::string> nearest;
    size_t limit = std::max<size_t>(2, typed.size() * 2 / 5) + 1;
    for (const std::string& candidate : candidates) {
        const size_t distance = edit_distance(typed, candidate);
        if (distance < limit) {
            limit = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

}  // namespace rankscope::config

#include "writers/otf2/common/labels.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace rankscope::otf2 {

uint32_t thread_number(const std::vector<journal::LocationDefinition>& locations, uint32_t id) {
    auto is_master = [](const journal::LocationDefinition& location) {
        return location.place.number == 0 && location.place.master != 0;
    };
    if (id != 0) return is_master(locations[id]) ? 0 : id;
    const auto master = std::ranges::find_if(locations, is_master);
    return master != locations.end() ? master->id : 0;
}

std::string thread_name(const std::vector<journal::LocationDefinition>& locations, uint32_t id) {
    std::string numbers;
    uint32_t root = id;
    for (; locations[root].place.number != 0 && locations[root].place.master < root;
         root = locations[root].place.master) {
        const journal::TeamPlace& place = locations[root].place;
        std::string own;
        for (uint32_t level = 0; level < std::min(place.level, 64U); ++level) own += "0.";
        numbers = fmt::format("{}{}{}{}", own, place.number, numbers.empty() ? "" : ".", numbers);
    }
    root = thread_number(locations, root);
    if (numbers.empty()) return root == 0 ? "Master thread" : fmt::format("Thread {}", root);
    return root == 0 ? "OMP thread " + numbers : fmt::format("OMP thread {} of thread {}", numbers, root);
}

std::string as_ranges(const std::vector<uint32_t>& numbers) {
    std::string text;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first]);
        if (last != first) text += fmt::format("-{}", numbers[last]);
    }
    return text;
}

std::string as_text(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace rankscope::otf2

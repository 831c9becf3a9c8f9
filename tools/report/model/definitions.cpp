#include "tools/report/model/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rankscope::report {

const Counter* find_counter(const std::vector<Counter>& counters, const std::string& name) {
    const auto found = std::ranges::find(counters, name, &Counter::name);
    return found != counters.end() ? &*found : nullptr;
}

uint32_t column_of(const Definitions& definitions, const std::string& member) {
    if (const Counter* counter = find_counter(definitions.counters, member)) return counter->column;
    const auto hidden = definitions.hidden_counters.columns.find(member);
    return hidden != definitions.hidden_counters.columns.end() ? hidden->second : none;
}

std::vector<uint32_t> Definitions::path_to(uint32_t site) const {
    // Another tracer's chain of callers may have any length.
    constexpr size_t most_frames = 256;
    std::vector<uint32_t> path;
    for (; site != none && path.size() < most_frames; site = sites[site].caller) {
        if (!sites[site].place.function.empty()) path.push_back(site);
    }
    std::ranges::reverse(path);
    return path;
}

std::vector<uint32_t> Definitions::path_between(uint32_t from, uint32_t to) const {
    std::vector<uint32_t> path = path_to(from);
    const std::vector<uint32_t> others = path_to(to);
    const auto place = [&](uint32_t site) -> const Place& { return sites[site].place; };
    auto [own, other] = std::ranges::mismatch(path, others, {}, place, place);
    if (own != path.end() && other != others.end() && place(*own).function == place(*other).function) ++own;
    path.erase(own, path.end());
    return path;
}

void IdMap::add(uint64_t id, size_t index) {
    if (id == dense_.size()) {
        dense_.push_back(static_cast<uint32_t>(index));
    } else if (id > dense_.size() && id != none) {
        sparse_[id] = static_cast<uint32_t>(index);
    }
}

void IdMap::refuse(uint64_t id) const {
    throw Damage(fmt::format("{} {} is not defined", kind_, id));
}

bool Place::is_in_system_header() const {
    return file.starts_with("/usr/include/") || file.find("/include/c++/") != std::string::npos ||
           file.find("/lib/gcc/") != std::string::npos || file.find("/lib/clang/") != std::string::npos;
}

const Place& Definitions::program_place(uint32_t site) const {
    while (sites[site].caller != none && sites[site].place.is_in_system_header()) site = sites[site].caller;
    return sites[site].place;
}

uint64_t Definitions::events() const {
    uint64_t total = 0;
    for (const Location& location : locations) total += location.events;
    return total;
}

std::string Definitions::property(const std::string& name) const {
    const auto found = properties.find(name);
    return found == properties.end() ? "" : found->second;
}

}  // namespace rankscope::report

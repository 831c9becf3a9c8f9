#pragma once

#include "tools/report/formats/json/json_report.hpp"

// Pieces that several of the JSON report's lists share.
namespace rankscope::report {

Json text_or_null(const std::string& text);
// Counts are whole numbers, and should look it.
Json count_or_null(double value);
Json describe_place(const Place& place);
Json describe_factors(const Factors& factors);
Json describe(const NamedPlace& named);
// Adds to `json`.
Json describe(const Amount& amount, Json json = Json::object());
Json describe_location(const Report& report, uint32_t location);
Json describe_waits(const Report& report, const std::array<double, wait_kinds>& waits);
// A row's name and place. Those of a stretch are its ends'.
Json identify(const Row& row);
void add_times(Json& json, const Thread& thread);
// Sets "counters" and "derived".
void set_counters(Json& json, const Report& report, const Counts& counts);

template <typename Item>
Listing list(const Report& report, const std::vector<Item>& items,
             Json (*entry)(const Report&, const Item&)) {
    return {items.size(), [&report, &items, entry](size_t index) { return entry(report, items[index]); }};
}

}  // namespace rankscope::report

#include "preload/counters/recipes.hpp"

namespace rankscope::counters {

std::vector<journal::CounterRecipe> recipes_of(const std::vector<Event>& events) {
    // They must fit one message to the companion.
    constexpr size_t most_recipes = 96;
    std::vector<journal::CounterRecipe> recipes;
    for (uint32_t index = 0; index < events.size(); ++index) {
        const Event& event = events[index];
        if (!event.available() || event.node_wide()) continue;
        size_t needed = 0;
        for_each_encoding(event, [&](const Encoding&) { ++needed; });
        if (recipes.size() + needed > most_recipes) continue;
        for (const Term& term : event.terms) {
            for (const Encoding& encoding : term.encodings) {
                const std::string attr(reinterpret_cast<const char*>(&encoding.attr), sizeof encoding.attr);
                const bool is_from_records =
                    event.is_software(PERF_COUNT_SW_CONTEXT_SWITCHES) && encoding.attr.sample_period == 0;
                recipes.push_back({index, is_from_records ? "" : attr,
                                   static_cast<double>(term.weight) * event.scale, !event.always_runs(),
                                   term.scalable && term.encodings.size() == 1});
            }
        }
    }
    return recipes;
}

}  // namespace rankscope::counters

#pragma once

#include "preload/counters/event.hpp"
#include "writers/journal/counter_recipe.hpp"

namespace rankscope::counters {

// How the companion is to count the events for threads that have no recorder.
std::vector<journal::CounterRecipe> recipes_of(const std::vector<Event>& events);

}  // namespace rankscope::counters

#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct Counters {
    std::optional<std::vector<Text>> events;  // unset: the defaults that this machine has
};

void read(Table table, Counters& counters);

}  // namespace rankscope::config

#include "config/counters.hpp"

namespace rankscope::config {

void read(Table table, Counters& counters) {
    assign(counters.events, table.texts("events"));
}

}  // namespace rankscope::config

#include "config/counters.hpp"

#include "config/path.hpp"

namespace rankscope::config {

void read(Table table, Counters& counters) {
    assign(counters.events, table.texts("events"));
    if (auto files = table.texts("presets")) {
        for (Text& file : *files) file.value = expand_path(file, Source::file);
        counters.presets = *files;
    }
    assign(counters.sample_on, table.text("sample_on"));
    assign(counters.read, table.choice("read", {"cheaper", "user-space", "system-call"}));
    assign(counters.min_interval_us, table.number("min_interval_us", 0, 1e9));
    assign(counters.budget_percent, table.number("budget_percent", 0.01, 100));

    Table derived = table.table("derived");
    for (const std::string& name : derived.keys()) {
        std::erase_if(counters.derived, [&](const Formula& earlier) { return earlier.name == name; });
        counters.derived.push_back(parse_formula(name, *derived.text(name)));
        if (counters.derived.size() > 50)
            throw Error(derived.place(name), "there may be at most 50 formulas");
    }
}

}  // namespace rankscope::config

// The names of events and sets, and files of presets.

#include "preload/counters/event_names.hpp"

#include "preload/counters/sets.hpp"
#include "tests/fuzz/target.hpp"

// Shortens libpfm4's lists, or the search for a similar name would take nearly all of the time.
extern "C" int __wrap_pfm_get_event_next(int) {
    return -1;
}

// A line with the name, and the file.
void fuzz(std::string_view input) {
    using namespace rankscope::counters;
    const std::string name = take_until(input, '\n');
    write_file("presets.toml", input);
    EventNames names({{"presets.toml", "rankscope.toml:1"}}, "GenuineIntel-6-8F");
    if (!find_set(names, name)) names.resolve({name, "the fuzzer"});
}

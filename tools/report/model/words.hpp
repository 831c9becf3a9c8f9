#pragma once

#include "tools/report/model/report.hpp"

// The labels of numbers, places and ranks, for all formats.
namespace rankscope::report::words {

std::string duration(double seconds);
std::string percent(double fraction);
std::string bytes(uint64_t count);
std::string number(double value);
// For the unit of a counter.
inline bool is_time(std::string_view unit) {
    return unit == "ns";
}
std::string count_of(const Counter& counter, double value);
// As in "1 rank" and "4,096 ranks".
std::string counted(uint64_t count, std::string_view noun);
std::string capitalised(std::string text);

// A C++ function's parameters would fill the line.
std::string without_parameters(const std::string& function);
// File and line, or else the function, or else the address. Empty if nothing is known.
std::string place(const Place& place);
std::string call(const NamedPlace& named);
// A call, or the two ends of a stretch.
std::string row(const Row& row);
// The same within a sentence.
std::string code(const Row& row);

// As in "solve (a.c:12, in dgemm_)", for a function that a finding names. `more` goes last in the brackets.
std::string blamed(const Report& report, uint32_t function, const std::string& more = "");
std::string wait_place(const Report& report, const WaitState& state);
std::string location(const Definitions& definitions, uint32_t location);
// As in "ranks 0-2, 7 and 90 more". `sorted` is not empty.
std::string ranks(const std::vector<uint32_t>& sorted, size_t most_ranges = 4);

// With control characters and broken UTF-8 spelt out, so that no name can steer a terminal.
std::string printable(std::string_view text);

}  // namespace rankscope::report::words

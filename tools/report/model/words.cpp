#include "tools/report/model/words.hpp"

#include <fmt/format.h>

#include "config/system/symbols/names.hpp"
#include "writers/otf2/common/labels.hpp"

namespace rankscope::report::words {
namespace {

std::string three_digits(double value) {
    return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

std::string scaled(double value, double base, std::initializer_list<const char*> units) {
    const auto* unit = units.begin();
    for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= base;
    return (unit == units.begin() && value == std::floor(value) ? fmt::format("{}", value)
                                                                : three_digits(value)) +
           *unit;
}

}  // namespace

std::string duration(double seconds) {
    return seconds == 0 ? "0" : scaled(std::round(seconds * 1e9), 1000, {" ns", " us", " ms", " s"});
}

std::string percent(double fraction) {
    return std::isfinite(fraction) ? fmt::format("{:.1f}%", fraction * 100) : "n/a";
}

std::string bytes(uint64_t count) {
    return scaled(static_cast<double>(count), 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"});
}

std::string number(double value) {
    if (!std::isfinite(value)) return "n/a";
    return value < 1 ? fmt::format("{:.3g}", value) : scaled(value, 1000, {"", "k", "M", "G", "T", "P"});
}

std::string count_of(const Counter& counter, double value) {
    return is_time(counter.unit) && std::isfinite(value) ? duration(value / 1e9) : number(value);
}

std::string counted(uint64_t count, std::string_view noun) {
    std::string digits = std::to_string(count);
    for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return noun.empty() ? digits : fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string capitalised(std::string text) {
    if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string without_parameters(const std::string& function) {
    size_t end = function.find('(', 1);
    while (end != std::string::npos && function.compare(end, 10, "(anonymous") == 0)
        end = function.find('(', end + 1);
    return function.substr(0, end);
}

std::string place(const Place& place) {
    if (place.line != 0) return symbols::line_name(place.file, place.line);
    return place.function.empty() ? place.address : without_parameters(place.function);
}

std::string call(const NamedPlace& named) {
    const std::string where = place(named.place);
    if (const size_t at = named.name.find(symbols::before_place); at != std::string::npos) {
        // An OpenMP construct has its place in its name, and without a line its function too.
        const size_t function = named.name.find(symbols::before_function, at);
        if (function == std::string::npos) return named.name;
        return named.name.substr(0, at) + symbols::before_function +
               without_parameters(named.name.substr(function + 4));
    }
    if (where.empty()) return named.name;
    std::string text = named.name + " @" + where;
    for (const Place& caller : named.callers) text += " from " + place(caller);
    return text;
}

std::string row(const Row& row) {
    if (row.is_body) return "body of " + call(row.at);
    return row.to ? call(row.at) + " -> " + call(*row.to) : call(row.at);
}

std::string code(const Row& row) {
    if (!row.to) return call(row.at);
    if (row.is_body) return "the " + words::row(row);
    if (call(row.at) == call(*row.to)) return "the loop around " + call(row.at);
    return fmt::format("the computation between {} and {}", call(row.at), call(*row.to));
}

std::string blamed(const Report& report, uint32_t function, const std::string& more) {
    const HotFunction& own = report.functions[function];
    std::vector<std::string> details;
    if (own.blamed_line.line != 0) details.push_back(place(own.blamed_line));
    if (own.routine != none)
        details.push_back("in " + without_parameters(report.functions[own.routine].name));
    if (!more.empty()) details.push_back(more);
    return without_parameters(own.name) +
           (details.empty() ? "" : fmt::format(" ({})", fmt::join(details, ", ")));
}

std::string wait_place(const Report& report, const WaitState& state) {
    return state.kind == WaitKind::idle_threads ? "between parallel regions" : row(report.rows[state.row]);
}

std::string location(const Definitions& definitions, uint32_t location) {
    const Location& where = definitions.locations[location];
    if (definitions.locations.size() == definitions.ranks) return fmt::format("rank {}", where.rank);
    return fmt::format("rank {} thread {}", where.rank, where.thread);
}

std::string ranks(const std::vector<uint32_t>& sorted, size_t most_ranges) {
    auto rest = sorted.begin();
    for (size_t range = 0; range < most_ranges && rest != sorted.end(); ++range) {
        rest = std::adjacent_find(rest, sorted.end(), [](uint32_t a, uint32_t b) { return b != a + 1; });
        if (rest != sorted.end()) ++rest;
    }
    std::string text = sorted.size() == 1 ? "rank " : "ranks ";
    // Without the space, "2,100" would read as one number.
    for (const char letter : otf2::as_ranges({sorted.begin(), rest})) {
        text += letter;
        if (letter == ',') text += ' ';
    }
    return rest != sorted.end() ? fmt::format("{} and {} more", text, counted(sorted.end() - rest, ""))
                                : text;
}

std::string printable(std::string_view text) {
    const std::string quoted = fmt::format("{:?}", text);
    std::string plain;
    for (const char letter : std::string_view(quoted).substr(1, quoted.size() - 2)) {
        // fmt puts a backslash before each quotation mark, which is harmless without one.
        if (letter == '"') plain.pop_back();
        plain += letter;
    }
    return plain;
}

}  // namespace rankscope::report::words

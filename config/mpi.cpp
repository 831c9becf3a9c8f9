#include "config/mpi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "config/text/text.hpp"

namespace rankscope::config {
namespace {

using Group = Mpi::Group;

struct Function {
    const char* name;
    Group group;
};

constexpr Function functions[] = {
#define FUNCTION(name, group, ...) {"MPI_" #name, Group::group},
#include "config/functions/mpi.def"
#undef FUNCTION
};

// In the order of the enumeration.
constexpr const char* group_names[] = {"lifetime",     "point-to-point", "request", "collective",
                                       "communicator", "one-sided",      "io",      "datatype",
                                       "environment",  "query"};

// A function and its large-count form go together, since ranks may mix them in one operation.
bool matches(const std::string& pattern, std::string_view function, Group group) {
    if (function.ends_with("_c")) function.remove_suffix(2);
    const std::string name(function);
    return pattern == group_names[static_cast<size_t>(group)] ||
           fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0 || pattern == name + "_c";
}

void check_selector(const Text& selector, bool excludes) {
    bool matches_lifetime = false;
    for (const auto& [name, group] : functions) {
        if (!matches(selector.value, name, group)) continue;
        if (!excludes || group != Group::lifetime) return;
        matches_lifetime = true;
    }
    if (matches_lifetime)
        throw Error(selector.place,
                    fmt::format("'{}' cannot be excluded: it marks a rank's start or end", selector.value));

    std::vector<std::string> known(std::begin(group_names), std::end(group_names));
    for (const Function& function : functions) known.emplace_back(function.name);
    std::string advice = suggestion(selector.value, known);
    if (advice.empty()) advice = suggestion("MPI_" + selector.value, known);
    if (advice.empty())
        advice = fmt::format("; give a name, a pattern such as 'MPI_File_*', or one of: {}",
                             fmt::join(group_names, ", "));
    throw Error(selector.place, fmt::format("'{}' matches no MPI function that rankscope can record{}",
                                            selector.value, advice));
}

void read_selectors(Table& table, const std::string& key, std::vector<std::string>& selectors) {
    const auto texts = table.texts(key);
    if (!texts) return;
    selectors.clear();
    for (const Text& text : *texts) {
        check_selector(text, key == "exclude");
        selectors.push_back(text.value);
    }
}

// A name is more definite than a pattern, and a pattern than a group.
int strongest_match(const std::vector<std::string>& selectors, std::string_view function, Group group) {
    int strongest = 0;
    for (const std::string& selector : selectors) {
        if (!matches(selector, function, group)) continue;
        const bool is_group = selector == group_names[static_cast<size_t>(group)];
        const bool is_everything = selector == "*" || selector == "MPI_*";
        const bool is_pattern = selector.find_first_of("*?[") != std::string::npos;
        strongest = std::max(strongest, is_everything ? 1 : is_group ? 2 : is_pattern ? 3 : 4);
    }
    return strongest;
}

}  // namespace

bool Mpi::records(std::string_view function, Group group) const {
    if (group == Group::lifetime) return true;
    const int included = strongest_match(include, function, group);
    const int excluded = strongest_match(exclude, function, group);
    return included == 0 && excluded == 0 ? group != Group::query : included > excluded;
}

bool Mpi::records_any_of(Group group) const {
    return std::any_of(std::begin(functions), std::end(functions), [&](const Function& function) {
        return function.group == group && records(function.name, group);
    });
}

bool Mpi::traces_rank(uint32_t rank) const {
    return ranks.empty() || std::any_of(ranks.begin(), ranks.end(), [&](const Range& range) {
               return range.first <= rank && rank <= range.last;
           });
}

void read(Table table, Mpi& mpi) {
    read_selectors(table, "include", mpi.include);
    read_selectors(table, "exclude", mpi.exclude);
    assign(mpi.fold_polls, table.boolean("fold_polls"));
    assign(mpi.pcontrol, table.boolean("pcontrol"));

    constexpr double one_year_s = 365 * 86400;
    assign(mpi.start_s, table.number("start_s", 0, one_year_s));
    assign(mpi.stop_s, table.number("stop_s", 0, one_year_s));
    if (mpi.stop_s && *mpi.stop_s <= mpi.start_s)
        throw Error(table.place("stop_s"), "'mpi.stop_s' must be later than 'mpi.start_s'");
    if (const auto ranks = table.text_or_integer("ranks")) {
        mpi.ranks = parse_ranges(ranks->value);
        if (mpi.ranks.empty())
            throw Error(ranks->place, "'mpi.ranks' must list ranks and rising ranges, as in \"0,4-7\"");
        mpi.ranks_place = ranks->place;
    }
}

}  // namespace rankscope::config

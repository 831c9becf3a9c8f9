#include "preload/counters/levels.hpp"

#include "config/text/text.hpp"

namespace rankscope::counters {
namespace {

// On x86 the kernel ignores exclude_hv, and so it does on Arm servers, where it runs at that level itself.
#if defined(__powerpc__)
constexpr bool has_hypervisor_level = true;
#else
constexpr bool has_hypervisor_level = false;
#endif

bool has(const std::string& letters, char letter) {
    return letters.find(letter) != std::string::npos;
}

}  // namespace

Levels::Levels(std::string& name) {
    // perf writes them straight after the slash that ends "pmu/terms/".
    const size_t slash = name.rfind('/');
    if (slash != name.find('/') && slash + 1 < name.size() && name[slash + 1] != ':')
        name.insert(slash + 1, ":");
    std::vector<std::string> kept;
    for (const std::string& part : split(name, ':')) {
        if (kept.empty() || !take(lower_case(part))) kept.push_back(part);
    }
    name = joined(kept, ":");
    for (char level : wanted_) {
        if (has(unwanted_, level))
            throw BadName(std::string("it both wants and excludes the level ") + level);
    }
    if (!counts('u') && !counts('k') && !has(wanted_, 'h'))
        throw BadName("it excludes every privilege level");
}

bool Levels::take(const std::string& qualifier) {
    const std::vector<std::string> sides = split(qualifier, '=');
    if (sides.size() > 2 || sides[0].empty() || sides[0].find_first_not_of("ukh") != std::string::npos)
        return false;
    const std::string value = sides.size() == 2 ? sides[1] : "1";
    const bool wanted = value == "1" || value == "y" || value == "t";
    if (!wanted && value != "0" && value != "n" && value != "f")
        throw BadName("'" + sides[0] + "' takes 0 or 1");
    (wanted ? wanted_ : unwanted_) += sides[0];
    return true;
}

bool Levels::counts(char level) const {
    return wanted_.empty() ? !has(unwanted_, level) : has(wanted_, level);
}

void Levels::apply_to(Event& event) const {
    if ((wanted_.empty() && unwanted_.empty()) || event.terms.empty()) return;
    if (event.levels_named) throw BadName("the preset has privilege qualifiers of its own");
    event.levels_named = true;
    const bool splits = !counts('u') || !counts('k');
    if (has(wanted_, 'h') && !has_hypervisor_level) {
        event.unavailable_because =
            "Linux counts no separate hypervisor level on this CPU; drop the qualifier h";
    } else if (splits && event.node_wide()) {
        event.unavailable_because = "an uncore PMU cannot tell privilege levels apart; drop the qualifier";
    } else if (splits && event.counts_time()) {
        event.unavailable_because = "the kernel ignores privilege levels on its clocks; drop the qualifier";
    } else if (splits && event.happens_in_kernel()) {
        event.unavailable_because = "it only ever happens in the kernel; drop the qualifier";
    }
    for_each_encoding(event, [&](Encoding& encoding) {
        encoding.attr.exclude_user = !counts('u');
        encoding.attr.exclude_kernel = !counts('k');
        encoding.attr.exclude_hv = !counts('h') && (splits || has_hypervisor_level);
    });
}

std::string counted_levels(const Event& event) {
    if (event.counts_time() || event.node_wide()) return "all";
    const perf_event_attr& attr = event.first().attr;
    std::vector<std::string> levels;
    if (attr.exclude_user == 0) levels.emplace_back("user");
    if (attr.exclude_kernel == 0) levels.emplace_back("kernel");
    if (attr.exclude_hv == 0 && has_hypervisor_level) levels.emplace_back("hypervisor");
    return joined(levels, "+");
}

}  // namespace rankscope::counters

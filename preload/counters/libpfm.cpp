#include "preload/counters/libpfm.hpp"

#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>
#include <cstdlib>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"

namespace rankscope::counters::libpfm {
namespace {

// It is never terminated, since the application may be using the same copy.
void initialize() {
    [[maybe_unused]] static const int status = pfm_initialize();
}

pfm_pmu_info_t pmu_info(int pmu) {
    pfm_pmu_info_t info{};
    info.size = sizeof info;
    if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(pmu), &info) != PFM_SUCCESS) info.first_event = -1;
    return info;
}

// `is_dfl` marks the few events that a whole architecture has, which are present on unknown CPUs too.
bool is_this_cpus_table(const pfm_pmu_info_t& pmu) {
    return pmu.is_present != 0 && pmu.type == PFM_PMU_TYPE_CORE && pmu.is_dfl == 0;
}

pfm_event_info_t event_info(int index) {
    pfm_event_info_t info{};
    info.size = sizeof info;
    if (pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS) info.name = info.desc = "";
    return info;
}

std::vector<pfm_event_attr_info_t> masks_and_modifiers(const pfm_event_info_t& event) {
    std::vector<pfm_event_attr_info_t> all;
    for (int index = 0; index < event.nattrs; ++index) {
        pfm_event_attr_info_t info{};
        info.size = sizeof info;
        if (pfm_get_event_attr_info(event.idx, index, PFM_OS_NONE, &info) == PFM_SUCCESS) all.push_back(info);
    }
    return all;
}

void for_each_event(auto visit) {
    initialize();
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        const pfm_pmu_info_t pmu = pmu_info(id);
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            visit(pmu, event_info(index));
        }
    }
}

// "[PMU::]EVENT[:MASK or :MODIFIER[=VALUE]]...", in lower case. A dot may stand for a colon.
struct ParsedName {
    std::string pmu;
    std::string event;
    std::vector<std::string> attributes;

    explicit ParsedName(std::string name) {
        name = lower_case(name);
        if (const size_t end = name.find("::"); end != std::string::npos) {
            pmu = name.substr(0, end);
            name.erase(0, end + 2);
        }
        std::replace(name.begin(), name.end(), '.', ':');
        for (const std::string& part : split(name, ':')) attributes.push_back(split(part, '=')[0]);
        event = attributes[0];
        attributes.erase(attributes.begin());
    }
};

std::string why_not_here(const pfm_pmu_info_t& owner, const Pmus& pmus) {
    if (owner.type != PFM_PMU_TYPE_CORE) {
        return std::string("this machine lacks the PMU that libpfm4 has it for (") + owner.desc + ")";
    }
    if (!pmus.has_core()) return no_pmu;
    if (!knows_this_cpu()) {
        return "libpfm4 does not know this CPU (" + cpu_id() +
               "); use a preset, a raw code, PMU/event=..,umask=../ or a newer libpfm4";
    }
    return "only other CPUs have it; `rankscope events list` shows this one's events";
}

// Tells an event of another CPU, which a shared config may well name, from a mistake.
std::optional<Event> diagnose(const std::string& name, int status, const Pmus& pmus) {
    const ParsedName parsed(name);
    std::optional<Event> elsewhere;
    bool spelt_right_for_here = false;
    std::string complaint;
    for_each_event([&](const pfm_pmu_info_t& pmu, const pfm_event_info_t& info) {
        if (lower_case(info.name) != parsed.event || (!parsed.pmu.empty() && parsed.pmu != pmu.name)) return;
        std::vector<std::string> known = {"mg", "mh"};
        for (const pfm_event_attr_info_t& own : masks_and_modifiers(info))
            known.push_back(lower_case(own.name));
        for (const std::string& attribute : parsed.attributes) {
            if (std::find(known.begin(), known.end(), attribute) != known.end()) continue;
            const std::string advice = suggestion(attribute, known);
            if (complaint.empty() || !advice.empty()) {
                complaint = ("it has no mask or modifier '" + attribute).append("'").append(advice);
            }
            return;
        }
        spelt_right_for_here |= pmu.is_present != 0 && status != PFM_ERR_NOTSUPP;
        elsewhere = unavailable_event(why_not_here(pmu, pmus));
        elsewhere->description = info.desc;
        elsewhere->source = "libpfm4";
    });
    if (spelt_right_for_here) throw BadName(std::string("libpfm4 says: ") + pfm_strerror(status));
    if (!elsewhere && !complaint.empty()) throw BadName(complaint);
    return elsewhere;
}

}  // namespace

std::optional<Event> find(const std::string& name, const Pmus& pmus) {
    initialize();
    perf_event_attr attr{};
    char* full_name = nullptr;
    pfm_perf_encode_arg_t argument{};
    argument.size = sizeof argument;
    argument.attr = &attr;
    argument.fstr = &full_name;
    const int status =
        pfm_get_os_event_encoding(name.c_str(), PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
    if (status != PFM_SUCCESS) return diagnose(name, status, pmus);

    // The caller sets the privilege levels, so libpfm4's idea of them is dropped.
    attr.exclude_user = attr.exclude_kernel = attr.exclude_hv = 0;
    std::vector<std::string> parts = split(full_name, ':');
    std::free(full_name);
    std::erase_if(parts, [](const std::string& part) {
        return part.starts_with("u=") || part.starts_with("k=") || part.starts_with("h=");
    });

    const pfm_event_info_t info = event_info(argument.idx);
    const pfm_pmu_info_t owner = pmu_info(info.pmu);
    Event event = single_event(joined(parts, ":"), attr, "libpfm4", info.desc);
    // Where the kernel lacks an uncore PMU, libpfm4 may hand its code to the core's instead.
    const Pmu* pmu = pmus.with_type(attr.type);
    if (owner.type == PFM_PMU_TYPE_UNCORE && (pmu == nullptr || pmu->home_cpus.empty())) {
        event.unavailable_because = why_not_here(owner, pmus);
    }
    return event;
}

std::vector<CatalogEntry> catalog() {
    std::vector<CatalogEntry> entries;
    for_each_event([&](const pfm_pmu_info_t& pmu, const pfm_event_info_t& info) {
        const bool generic = pmu.type == PFM_PMU_TYPE_OS_GENERIC;
        // Generic events go by perf's names, which libpfm4 has as aliases of its own.
        if (pmu.is_present == 0 || (generic && info.equiv == nullptr)) return;
        if (generic) {
            entries.push_back({lower_case(info.name), info.desc});
            return;
        }
        const std::string name = (is_this_cpus_table(pmu) ? "" : pmu.name + std::string("::")) + info.name;
        const size_t before = entries.size();
        for (const pfm_event_attr_info_t& mask : masks_and_modifiers(info)) {
            if (mask.type == PFM_ATTR_UMASK) entries.push_back({name + ":" + mask.name, mask.desc});
        }
        if (entries.size() == before) entries.push_back({name, info.desc});
    });
    return entries;
}

std::vector<std::string> all_names() {
    std::vector<std::string> here;
    std::vector<std::string> elsewhere;
    for_each_event([&](const pfm_pmu_info_t& pmu, const pfm_event_info_t& info) {
        const bool generic = pmu.type == PFM_PMU_TYPE_OS_GENERIC;
        (pmu.is_present != 0 ? here : elsewhere).push_back(generic ? lower_case(info.name) : info.name);
    });
    here.insert(here.end(), elsewhere.begin(), elsewhere.end());
    return here;
}

bool knows_this_cpu() {
    initialize();
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        if (is_this_cpus_table(pmu_info(id))) return true;
    }
    return false;
}

}  // namespace rankscope::counters::libpfm

#include "preload/counters/libpfm.hpp"

#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

#include <cstdlib>

#include "preload/counters/text.hpp"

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

pfm_event_info_t event_info(int index) {
    pfm_event_info_t info{};
    info.size = sizeof info;
    if (pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS) info.name = info.desc = "";
    return info;
}

template <typename Visit>
void for_each_event(Visit visit) {
    initialize();
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        const pfm_pmu_info_t pmu = pmu_info(id);
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            visit(pmu, event_info(index));
        }
    }
}

std::optional<Event> find_on_other_cpus(const std::string& name) {
    const size_t prefix = name.find("::");
    const std::string pmu_name = prefix == std::string::npos ? "" : name.substr(0, prefix);
    std::string bare = name.substr(prefix == std::string::npos ? 0 : prefix + 2);
    bare = bare.substr(0, bare.find_first_of(":."));
    std::optional<Event> found;
    for_each_event([&](const pfm_pmu_info_t& pmu, const pfm_event_info_t& info) {
        if (found || strcasecmp(info.name, bare.c_str()) != 0) return;
        if (!pmu_name.empty() && strcasecmp(pmu.name, pmu_name.c_str()) != 0) return;
        found.emplace();
        found->description = info.desc;
        found->source = "libpfm4";
        found->unavailable_because = std::string("libpfm4 has it for other CPUs (") + pmu.desc +
                                     "), but not for this one; see `rankscope events list`";
    });
    return found;
}

}  // namespace

std::optional<Event> find(const std::string& name) {
    initialize();
    Encoding encoding;
    char* canonical = nullptr;
    pfm_perf_encode_arg_t argument{};
    argument.size = sizeof argument;
    argument.attr = &encoding.attr;
    argument.fstr = &canonical;
    const int status =
        pfm_get_os_event_encoding(name.c_str(), PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
    if (status == PFM_ERR_NOTFOUND) return find_on_other_cpus(name);
    if (status != PFM_SUCCESS) throw BadName(std::string("libpfm4 says: ") + pfm_strerror(status));

    const pfm_event_info_t info = event_info(argument.idx);
    Event event;
    event.description = info.desc;
    event.source = "libpfm4";
    event.canonical = canonical;
    std::free(canonical);
    encoding.pmu = pmu_info(info.pmu).name;
    event.encodings = {encoding};
    return event;
}

std::vector<std::string> all_names() {
    std::vector<std::string> names;
    for_each_event(
        [&](const pfm_pmu_info_t&, const pfm_event_info_t& info) { names.emplace_back(info.name); });
    return names;
}

}  // namespace rankscope::counters::libpfm

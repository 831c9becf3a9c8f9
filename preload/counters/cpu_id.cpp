#include <cstdio>

#include "preload/counters/pmus.hpp"
#include "preload/counters/text.hpp"

namespace rankscope::counters {

std::string cpu_id() {
    const auto field = [](std::string_view name) { return kernel_setting("/proc/cpuinfo", name); };
#if defined(__x86_64__)
    char model[20];
    std::snprintf(model, sizeof model, "%lX", parse_number(field("model\t")).value_or(0));
    return field("vendor_id") + "-" + field("cpu family") + "-" + model;
#elif defined(__aarch64__)
    return field("CPU implementer") + "-" + field("CPU part");
#else
    return field("cpu\t");
#endif
}

}  // namespace rankscope::counters

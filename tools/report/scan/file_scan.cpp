#include "tools/report/scan/file_scan.hpp"

namespace rankscope::report {

void FileScan::add(Ticks time, uint32_t handle, uint64_t read_bytes, uint64_t written_bytes) {
    const Profiler::Frame* call = profiler_.top();
    const uint32_t file = plan_.definitions.file_handle_ids.find(handle);
    if (call == nullptr || file == none || !plan_.covers_phase(profiler_.named_phase())) return;
    // Another tracer's record may stand in a function of the program, and then has no time of its own.
    const Ticks begin =
        call->activity == Activity::computation ? time : std::max(call->begin, counted_until_);
    counted_until_ = std::max(time, begin);
    totals::FileAmount amount{plan_.chosen.overlap(begin, counted_until_), read_bytes, written_bytes};
    if (!plan_.chosen.holds(time)) amount.read_bytes = amount.written_bytes = 0;
    if (amount.ticks != 0 || plan_.chosen.holds(time)) sums_[{call->row, file}] += amount;
}

std::vector<FileTotals> FileScan::finish(const std::optional<totals::Location>& stored) {
    if (stored && stored->has_totals) {
        sums_.clear();
        if (!plan_.chosen_phases.empty()) return {};  // totals do not keep files by phase
        for (const auto& [call, file, amount] : stored->files)
            sums_[{profiler_.row_of(*stored, call, false), plan_.definitions.file_ids.at(file)}] += amount;
    }
    std::vector<FileTotals> list;
    for (const auto& [key, amount] : sums_) list.push_back({key[0], key[1], amount});
    return list;
}

}  // namespace rankscope::report

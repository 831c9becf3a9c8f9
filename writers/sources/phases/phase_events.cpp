#include "writers/sources/phases/phase_events.hpp"

#include <fmt/format.h>

namespace rankscope::otf2 {

void PhaseEvents::enter_phase(uint64_t time, const walk::Frame& phase, walk::Boundary boundary) {
    if (writer_.position().is_between_calls()) writer_.leave_callers(time);
    if (phase.kind == walk::Frame::resumed_phase) writer_.add_attribute(folded_calls_attribute, 0);
    writer_.enter(time, phase.site, boundary);
}

void PhaseEvents::leave_phase(uint64_t time, const walk::Frame& phase, walk::Boundary boundary) {
    if (writer_.position().is_between_calls()) writer_.leave_callers(time);
    writer_.leave(time, phase.site, boundary);
}

void PhaseEvents::name_masters_phase() {
    const walk::Position& position = writer_.position();
    if (position.open.empty() && contents_.has_site(position.masters_phase))
        writer_.add_attribute(phase_attribute, position.masters_phase, OTF2_TYPE_CALLING_CONTEXT);
}

void PhaseEvents::take(const journal::PhaseEnd& record) {
    note(record.phase, "outlasted the parallel region or task in which it began, and is cut off at its end.");
}

void PhaseEvents::note_open_phases() {
    const std::vector<walk::Frame>& open = writer_.position().open;
    const auto phase = std::find_if(open.rbegin(), open.rend(), [](const walk::Frame& frame) {
        return frame.is_phase() && frame.kind != walk::Frame::ended_phase;
    });
    if (phase != open.rend()) note(phase->site, "was never ended, and lasts until the end of the process.");
}

// One example of each fault is enough.
void PhaseEvents::note(uint32_t phase, std::string_view fault) {
    const auto says_so = [&](const std::string& text) { return text.ends_with(fault); };
    if (contents_.has_site(phase) && std::ranges::none_of(contents_.notes, says_so))
        contents_.notes.push_back(fmt::format("The phase '{}' {}", contents_.sites[phase].name, fault));
}

}  // namespace rankscope::otf2

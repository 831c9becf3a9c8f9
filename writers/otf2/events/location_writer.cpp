#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

LocationWriter::LocationWriter(EventFile& file, Part& part, uint32_t location, const CallerRegions& callers,
                               const std::vector<uint32_t>& counters)
    : file_(file),
      contents_(part.contents),
      callers_(callers),
      metrics_(part.contents, part.metrics, location, counters),
      now_(part.contents.process.start.ticks),
      end_(part.end) {}

void LocationWriter::add_attribute(Attribute attribute, uint64_t value, OTF2_Type type) {
    static_assert(attribute_count <= EventFile::most_attributes);
    for (EventAttribute& earlier : attributes_) {
        if (earlier.id == attribute) return void(earlier.value.bits += value);
    }
    attributes_.push_back({attribute, {type, value}});
}

void LocationWriter::refuse_site() {
    attributes_.clear();
    throw journal::Damaged("an undefined site");
}

void LocationWriter::begin_program(uint64_t time) {
    const EventAttribute process{process_id_attribute, {OTF2_TYPE_UINT64, contents_.process.pid}};
    file_.write_program_begin(advance(time), {&process, 1}, contents_.process.command.size() - 1);
}

void LocationWriter::mark(uint64_t time, uint32_t site) {
    reach_boundary(time, Boundary::read);
    emit(event::Enter, time, site);
    leave(time, site);
}

// A function is known to be running only during the calls that it makes, and taken to be so between them.
void LocationWriter::change_callers(uint64_t time, const std::vector<uint32_t>& callers, Boundary boundary) {
    const auto shared =
        std::mismatch(callers.begin(), callers.end(), open_callers_.begin(), open_callers_.end()).first;
    for (; std::ssize(open_callers_) > shared - callers.begin(); open_callers_.pop_back()) {
        reach_boundary(now_, Boundary::not_read);
        emit(event::Leave, now_, open_callers_.back());
    }
    for (auto caller = shared; caller != callers.end(); ++caller) {
        reach_boundary(time, boundary);
        emit(event::Enter, time, open_callers_.emplace_back(*caller));
    }
}

void LocationWriter::write_work(uint64_t time) {
    work_.take_before(time, [&](const journal::TracerWork& work) {
        const uint64_t start = std::max(now_, work.start);
        now_ = std::max(start, std::min(work.start + work.duration, time));
        file_.write_buffer_flush(start, now_);
    });
}

}  // namespace rankscope::otf2

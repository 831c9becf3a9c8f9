#include "writers/otf2/convert/process_samples.hpp"

#include <span>

namespace rankscope::otf2 {
namespace {

using totals::CpuState;
using totals::Sample;

constexpr auto time_of = [](const auto& timed) { return timed.time.ticks; };

bool has_stack(const Sample& sample) {
    return sample.frame != 0 || sample.flags != 0;
}

// The stack of a thread that is blocked or in the kernel is seen only now and then. A sample without one
// takes the nearest in its segment. A thread that waits for a CPU goes on where it was running.
void lend_stacks(std::vector<Sample>& samples) {
    using Key = std::tuple<uint32_t, uint32_t, CpuState>;
    auto key_of = [](const Sample& sample) {
        return Key{sample.segment, sample.other_thread,
                   sample.state == CpuState::waiting_for_cpu ? CpuState::user : sample.state};
    };
    std::map<Key, std::vector<const Sample*>> seen;
    for (const Sample& sample : samples) {
        if (has_stack(sample) && (sample.flags & totals::of_event) == 0)
            seen[key_of(sample)].push_back(&sample);
    }
    for (Sample& sample : samples) {
        const auto found = has_stack(sample) ? seen.end() : seen.find(key_of(sample));
        if (found == seen.end()) continue;
        const uint64_t time = sample.time.ticks;
        auto nearest = std::ranges::lower_bound(found->second, time, {},
                                                [](const Sample* each) { return each->time.ticks; });
        if (nearest == found->second.end() ||
            (nearest != found->second.begin() &&
             time - nearest[-1]->time.ticks < (*nearest)->time.ticks - time))
            --nearest;
        sample.frame = (*nearest)->frame;
        sample.flags = (*nearest)->flags;
    }
    std::erase_if(samples, [](const Sample& sample) { return sample.microseconds == 0; });
}

void sum_after(uint64_t time, std::vector<Sample>& samples) {
    const auto first = std::ranges::upper_bound(samples, time, {}, time_of);
    std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, CpuState, uint8_t>, Sample> sums;
    for (const Sample& sample : std::span(first, samples.end())) {
        const auto [entry, added] = sums.try_emplace(
            {sample.segment, sample.frame, sample.fork, sample.other_thread, sample.state, sample.flags},
            sample);
        Sample& sum = entry->second;
        sum.flags |= totals::is_summed;
        if (added) continue;
        sum.microseconds += sample.microseconds;
        sum.time.ticks += (sample.time.ticks - sum.time.ticks) / ++sum.count;
    }
    samples.erase(first, samples.end());
    for (const auto& [key, sum] : sums) samples.push_back(sum);
    std::ranges::stable_sort(samples, {}, time_of);
}

}  // namespace

ProcessSamples::ProcessSamples(const journal::JournalReader& journal, Part& part)
    : part_(part), samples_(part.contents.locations.size()), places_(samples_.size()) {
    std::string bytes;
    bool is_damaged = false;
    for (size_t block = 0; block < journal.sample_blocks(); ++block) {
        try {
            if (!journal.read_samples(block, bytes)) throw journal::Damaged("its checksum is wrong");
            add_block(journal::Decoder(bytes, journal.header().version).read<totals::SampleBlock>());
        } catch (const journal::Damaged&) {
            is_damaged = true;
        }
    }
    if (is_damaged)
        part.contents.notes.emplace_back("Some samples are left out, because the journal is damaged.");
    for (auto& samples : samples_) std::ranges::stable_sort(samples, {}, time_of);
    part.stack_frames = journal::encode(std::move(frames_));
}

void ProcessSamples::add_module(const totals::SampledModule& module) {
    std::vector<journal::ModuleDefinition>& modules = part_.contents.modules;
    // The process may have known a file that was gone before the companion got to it.
    const auto known = std::ranges::find(modules, module.path, &journal::ModuleDefinition::path);
    if (!module.was_opened && known != modules.end()) return void(modules_[module.id] = known->id);
    const uint32_t id = modules_[module.id] = std::max<size_t>(modules.size(), 1);
    store_by_id(modules, journal::ModuleDefinition{id, module.path, module.build_id});
    if (module.stamp != journal::FileStamp{} || !module.was_opened)
        part_.contents.stamps.push_back({id, module.stamp});
}

void ProcessSamples::add_block(const totals::SampleBlock& block) {
    for (const totals::SampledModule& module : block.modules) add_module(module);
    for (totals::TakenFrame frame : block.frames) {
        if (frame.caller >= frame.id) throw journal::Damaged("a stack frame is its own caller");
        frame.address.module = modules_[frame.address.module];
        journal::store_by_id(frames_, frame);
    }
    for (const totals::TakenSample& sample : block.samples) {
        if (sample.location < samples_.size() && sample.time.ticks <= part_.end_of_totals &&
            sample.time.ticks >= part_.contents.process.start.ticks &&
            static_cast<size_t>(sample.state) < totals::cpu_states)
            samples_[sample.location].push_back(sample);
    }
    add_places(block.places);
    for (const auto& [counter, count] : block.counts) other_counts_[counter] += count;
    part_.contents.notes.insert(part_.contents.notes.end(), block.notes.begin(), block.notes.end());
    lost_ += block.lost;
}

totals::SamplePlacer ProcessSamples::placer(uint32_t location, uint64_t until) const {
    totals::SamplePlacer placer;
    for (const totals::TakenSample& sample : samples_[location]) {
        if (sample.time.ticks <= until) placer.await(sample.time.ticks);
    }
    return placer;
}

void ProcessSamples::add_places(const std::vector<totals::SamplePlace>& places) {
    for (const totals::SamplePlace& place : places) {
        if (place.location < places_.size()) places_[place.location].push_back(place);
    }
}

std::vector<Sample> ProcessSamples::place(uint32_t location, LocationSummary& summary) {
    std::vector<totals::SamplePlace> places = std::move(places_[location]);
    std::ranges::stable_sort(places, {}, time_of);
    std::map<totals::SegmentKey, uint32_t> segments;
    std::vector<Sample> samples;
    for (const totals::TakenSample& taken : std::exchange(samples_[location], {})) {
        Sample& sample = samples.emplace_back(Sample{taken.time, 0, taken.frame, 0, taken.other_thread, 1,
                                                     taken.microseconds, taken.state, taken.flags});
        if (taken.other_thread != 0 && (taken.flags & totals::of_event) == 0)
            other_threads_ns_ += uint64_t{1000} * taken.microseconds;
        const auto place = std::ranges::lower_bound(places, taken.time.ticks, {}, time_of);
        if (place == places.end() || place->time.ticks != taken.time.ticks) continue;
        const auto [entry, added] = segments.try_emplace(place->segment, segments.size() + 1);
        if (added) summary.sampled_segments.push_back(place->segment);
        sample.segment = entry->second;
        if (taken.other_thread == 0) sample.fork = place->team + 1;
    }
    return samples;
}

void ProcessSamples::finish(uint32_t location, LocationSummary& summary) {
    totals::LocationSamples all{{}, place(location, summary), {}};
    lend_stacks(all.samples);
    if (part_.has_totals) sum_after(part_.has_trace ? part_.end : 0, all.samples);
    if (thread_number(part_.contents.locations, location) == 0) {
        summary.sums.lost_samples += lost_;
        const std::vector<journal::CounterDefinition>& counters = part_.contents.counters;
        for (const auto& [counter, count] : other_counts_) {
            if (counter < counters.size())
                all.other_threads_counts.push_back({counters[counter].member_name(), count});
        }
    }
    if (!all.samples.empty()) summary.samples = journal::encode(std::move(all));
}

void ProcessSamples::note_unseen_threads() {
    const journal::CpuLoad& load = part_.contents.cpu_load;
    const uint64_t all = load.process_ns - std::min(load.others_ns, load.process_ns);
    uint64_t seen = other_threads_ns_;
    for (const LocationSummary& location : part_.locations) seen += location.usage.on_cpu_ns;
    // Starting a thread takes a little.
    if (all <= seen + std::max<uint64_t>(all / 10, 200'000'000)) return;
    part_.contents.notes.emplace_back(
        "Over a tenth of a rank's CPU time is in no figure here. It went to threads that called neither MPI "
        "nor OpenMP, and were too brief or not sampled.");
}

}  // namespace rankscope::otf2

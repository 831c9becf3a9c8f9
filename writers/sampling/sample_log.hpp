#pragma once

#include <tsl/robin_map.h>

#include <set>

#include "writers/journal/local_journal.hpp"
#include "writers/sampling/unwinder.hpp"
#include "writers/totals/samples.hpp"

namespace rankscope::sampling {

// A stack as the program's author would list it.
struct CallPath {
    uint32_t frame = 0;  // the innermost
    uint8_t flags = 0;

    bool is_in_runtime() const { return (flags & totals::in_runtime) != 0; }
};

// Unless `to` is full, as it gets while the file system does not answer.
void move_samples(totals::SampleBlock& from, totals::SampleBlock& to);

// Collects what goes into the journal's next block of samples.
class SampleLog {
public:
    explicit SampleLog(journal::Control& control) : control_(control) {}

    // Leaves out the frames that start a thread, and those of MPI, OpenMP and the tracer.
    CallPath path_of(const Stack& stack);
    void add(const totals::TakenSample& sample);
    void add(totals::OtherCount count);
    void lose(uint64_t samples) { block_.lost += samples; }
    // Each text goes in once.
    void note(const std::string& text);

    // Those with a length.
    uint64_t samples() const { return samples_; }
    void move_to(totals::SampleBlock& block) { move_samples(block_, block); }

private:
    journal::CodeAddress address_of(const Instruction* instruction);
    // 0 if it is new and there is no room for it.
    uint32_t frame_id(uint32_t caller, journal::CodeAddress address);

    journal::Control& control_;
    totals::SampleBlock block_;
    tsl::robin_map<uint64_t, uint32_t, std::identity> frames_;  // by hash
    std::set<std::string> notes_;
    uint64_t samples_ = 0;
};

}  // namespace rankscope::sampling

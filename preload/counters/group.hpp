#pragma once

#include <span>
#include <vector>

#include "preload/counters/event.hpp"
#include "preload/counters/perf_event.hpp"

namespace rankscope::counters {

// A group's times and its members' counts, as read() lays them out.
class GroupReading {
public:
    explicit GroupReading(size_t members) : words_(header_words + members) {}

    uint64_t enabled_ns() const { return words_[1]; }
    uint64_t running_ns() const { return words_[2]; }
    uint64_t count(size_t member) const { return words_[header_words + member]; }

    void set_enabled_ns(uint64_t time) { words_[1] = time; }
    void set_to_sum(const GroupReading& a, const GroupReading& b) {
        for (size_t word = 1; word < words_.size(); ++word) words_[word] = a.words_[word] + b.words_[word];
    }

private:
    friend class Group;
    static constexpr size_t header_words = 3;

    std::vector<uint64_t> words_;
};

// Events of one PMU that the kernel runs together, and that are read at one moment.
class Group {
public:
    // Opens and starts them. Throws Refusal.
    explicit Group(std::span<const Encoding> members);

    // Maps the members' pages if locked memory allows. That also frees all descriptors but the leader's.
    void map_pages();

    // Off the PMU, the counts and the time running are right, but the time enabled is old.
    enum class Pages { unreadable, on_pmu, off_pmu };
    Pages read_in_user_space();
    // False if the application has closed a descriptor that the group needs.
    bool read_by_system_call();
    // Valid if the latest read succeeded.
    const GroupReading& reading() const { return reading_; }

private:
    std::vector<Descriptor> descriptors_;
    std::vector<Mapping> pages_;
    GroupReading reading_;
};

}  // namespace rankscope::counters

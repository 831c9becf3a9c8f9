#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace rankscope::counters {

// The kernel, or our care for the application's resources, does not allow an event.
class Refusal : public std::runtime_error {
public:
    enum class Step { open, map };
    Refusal(Step step, int error) : std::runtime_error("perf event refused"), step(step), error(error) {}

    Step step;
    int error;
};

// An open perf event. All of them together keep to a quarter of the process's descriptors.
class Descriptor {
public:
    static constexpr int this_thread = -1;

    // Counts the calling thread, or everything on `cpu`. Throws Refusal.
    explicit Descriptor(perf_event_attr attr, const Descriptor* leader = nullptr, int cpu = this_thread);
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)), id_(other.id_) {}
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor();

    // -1 if the application has closed it, and perhaps opened something of its own in its place. This costs a
    // system call.
    int number() const;

private:
    int number_;
    uint64_t id_ = 0;
};

// An event's control page and the ring behind it, read-only, so that the kernel overwrites old records.
// It keeps the event counting after the descriptor is closed.
class Mapping {
public:
    // Throws Refusal.
    Mapping(const Descriptor& event, size_t ring_pages);
    Mapping(Mapping&& other) noexcept
        : start_(std::exchange(other.start_, nullptr)), ring_size_(other.ring_size_), owner_(other.owner_) {}
    Mapping& operator=(Mapping&&) = delete;
    ~Mapping();

    const volatile perf_event_mmap_page& page() const { return *static_cast<perf_event_mmap_page*>(start_); }
    // The number of bytes ever written to the ring.
    const volatile __u64& head() const { return page().data_head; }
    size_t ring_size() const { return ring_size_; }
    uint64_t ring_word(uint64_t position) const;

private:
    void* start_;
    size_t ring_size_;
    pid_t owner_;
};

// Counts an event by the length of a ring, which costs no system call to read.
class FaultRing {
public:
    // Throws Refusal.
    explicit FaultRing(perf_event_attr attr);

    const volatile __u64& head() const { return ring_.head(); }
    uint64_t count() const { return (head() - disowned_) / sizeof(perf_event_header); }
    void begin_own_work() { head_before_work_ = head(); }
    // Returns how far the head has moved meanwhile.
    uint64_t end_own_work() {
        const uint64_t moved = head() - head_before_work_;
        disowned_ += moved;
        return moved;
    }

private:
    Mapping ring_;
    uint64_t head_before_work_ = 0;
    uint64_t disowned_ = 0;
};

}  // namespace rankscope::counters

#pragma once

#include <optional>

#include "preload/counters/perf_event.hpp"

namespace rankscope {

// Has the kernel note where one thread is, at a steady rate of its CPU time. The notes go to a ring and raise
// no signal. They need no time: all that are in the ring fell since the last boundary.
class Sampler {
public:
    Sampler() = default;
    Sampler(const Sampler&) = delete;
    ~Sampler() { stop(); }

    // Throws counters::Refusal.
    void start(uint64_t period_ns);
    // A forked child must call this, since it does not inherit the ring.
    void stop();

    bool has_samples() const { return *head_ != tail_; }

    // Hands each sample's address to `take`, and returns the number of samples that were overwritten.
    template <typename Take>
    uint64_t drain(Take take) {
        const uint64_t head = *head_;
        const uint64_t overwritten = read_until(head, take);
        tail_ = head;
        return overwritten;
    }
    // The same, but they stay in the ring.
    template <typename Take>
    void peek(Take take) const {
        if (has_samples()) read_until(*head_, take);
    }

    void discard() { tail_ = *head_; }

private:
    template <typename Take>
    uint64_t read_until(uint64_t head, Take take) const {
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        // The kernel may add a few while these are read.
        const uint64_t intact = ring_->ring_size() - 16 * sample_size;
        const uint64_t overwritten = head - tail_ > intact ? head - tail_ - intact : 0;
        // Any other record is a multiple of a sample in size.
        for (uint64_t at = tail_ + overwritten; at < head; at += sample_size) {
            if (is_sample(ring_->ring_word(at))) take(ring_->ring_word(at + sizeof(perf_event_header)));
        }
        return overwritten / sample_size;
    }

    static constexpr uint64_t sample_size = sizeof(perf_event_header) + sizeof(uint64_t);
    static constexpr __u64 never_moves = 0;

    static bool is_sample(uint64_t word);

    const volatile __u64* head_ = &never_moves;
    uint64_t tail_ = 0;
    std::optional<counters::Mapping> ring_;
};

}  // namespace rankscope

#pragma once

#include <linux/perf_event.h>

#include <cstring>
#include <string>

#include "writers/journal/file.hpp"
#include "writers/sampling/cpu.hpp"

namespace rankscope::sampling {

// Throws std::system_error.
journal::File open_event(perf_event_attr attr, pid_t thread);

// An event that takes a StackSample in each period of the thread's CPU time.
perf_event_attr stack_sampling_event(uint64_t period_ns, uint32_t stack_bytes);

struct Record {
    std::string_view bytes;

    template <typename T>
    T at(size_t offset) const {
        T value{};
        if (offset < bytes.size() && sizeof value <= bytes.size() - offset)
            std::memcpy(&value, &bytes[offset], sizeof value);
        return value;
    }
    perf_event_header header() const { return at<perf_event_header>(0); }
    uint64_t time() const {
        return at<uint64_t>(header().type == PERF_RECORD_SAMPLE ? sizeof(perf_event_header)
                                                                : bytes.size() - sizeof(uint64_t));
    }
};

struct StackSample {
    explicit StackSample(Record record);

    uint64_t count;
    bool in_kernel;
    cpu::Registers registers{};
    std::string_view stack;
};

// A perf event of another process's thread, and the ring of its records.
class Ring {
public:
    // The size is a power of two. Throws std::system_error.
    Ring(const perf_event_attr& attr, pid_t thread, size_t size);
    Ring(const Ring&) = delete;
    ~Ring();

    int descriptor() const { return event_.descriptor(); }
    size_t size() const { return size_; }
    size_t unread() const { return __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE) - page_->data_tail; }
    // Of all rings together.
    static size_t locked_bytes() { return locked_bytes_; }

    // Hands `take` each Record up to that time.
    void drain(uint64_t until_ns, auto take) {
        while (unread() > 0) {
            const Record record = next();
            if (record.time() > until_ns) return;
            take(record);
            __atomic_store_n(&page_->data_tail, page_->data_tail + record.bytes.size(), __ATOMIC_RELEASE);
        }
    }

private:
    Record next() const;

    static inline size_t locked_bytes_ = 0;
    journal::File event_;
    size_t size_;
    perf_event_mmap_page* page_;
};

}  // namespace rankscope::sampling

#include "preload/counters/perf_event.hpp"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "config/system/descriptor.hpp"

namespace rankscope::counters {
namespace {

std::atomic<rlim_t> open_descriptors;

size_t page_size() {
    return static_cast<size_t>(getpagesize());
}

int open_event(perf_event_attr& attr, int leader, int cpu) {
    attr.size = sizeof attr;
    const pid_t thread = cpu == Descriptor::this_thread ? 0 : -1;
    const long number = syscall(SYS_perf_event_open, &attr, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    return moved_above_standard_streams(static_cast<int>(number));
}

// The kernel never gives two events one id, and anything but an event refuses the question and has 0. An
// inode would not do: all events share theirs, with every eventfd and epoll.
uint64_t event_id(int number) {
    uint64_t id = 0;
    syscall(SYS_ioctl, number, PERF_EVENT_IOC_ID, &id);
    return id;
}

perf_event_attr sampling_each(perf_event_attr attr) {
    attr.sample_period = 1;
    return attr;
}

}  // namespace

Descriptor::Descriptor(perf_event_attr attr, const Descriptor* leader, int cpu) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const bool within_share = ++open_descriptors <= limit.rlim_cur / 4;
    number_ = within_share ? open_event(attr, leader != nullptr ? leader->number_ : -1, cpu) : -1;
    if (number_ < 0) {
        --open_descriptors;
        throw Refusal(Refusal::Step::open, within_share ? errno : EMFILE);
    }
    id_ = event_id(number_);
}

Descriptor::~Descriptor() {
    if (number_ < 0) return;
    if (number() >= 0) close(number_);
    --open_descriptors;
}

int Descriptor::number() const {
    return event_id(number_) == id_ ? number_ : -1;
}

Mapping::Mapping(const Descriptor& event, size_t ring_pages)
    : ring_size_(ring_pages * page_size()), owner_(getpid()) {
    start_ = mmap(nullptr, page_size() + ring_size_, PROT_READ, MAP_SHARED, event.number(), 0);
    if (start_ == MAP_FAILED) throw Refusal(Refusal::Step::map, errno);
    // The first touch of a page faults, which must not happen in the middle of a measurement.
    for (size_t offset = 0; offset <= ring_size_; offset += page_size()) {
        [[maybe_unused]] const char touched = static_cast<const volatile char*>(start_)[offset];
    }
}

Mapping::~Mapping() {
    // A forked child does not inherit the mapping, and may have something else at its address.
    if (start_ != nullptr && getpid() == owner_) munmap(start_, page_size() + ring_size_);
}

uint64_t Mapping::ring_word(uint64_t position) const {
    const size_t offset = page_size() + (position & (ring_size_ - 1));
    return static_cast<const volatile uint64_t*>(start_)[offset / sizeof(uint64_t)];
}

FaultRing::FaultRing(perf_event_attr attr) : ring_(Descriptor(sampling_each(attr)), 1) {}

}  // namespace rankscope::counters

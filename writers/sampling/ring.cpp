#include "writers/sampling/ring.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "config/system/timed_event.hpp"

namespace rankscope::sampling {

journal::File open_event(perf_event_attr attr, pid_t thread) {
    attr.size = sizeof attr;
    const auto number =
        static_cast<int>(syscall(SYS_perf_event_open, &attr, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (number < 0) journal::throw_errno("a perf event");
    return journal::File(number);
}

perf_event_attr stack_sampling_event(uint64_t period_ns, uint32_t stack_bytes) {
    perf_event_attr attr = timed_event();
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    attr.sample_period = period_ns;
    attr.watermark = 1;
    attr.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = cpu::perf_mask();
    attr.sample_stack_user = stack_bytes;
    return attr;
}

// After the header come the time, the count, the registers' ABI and values, the stack's room, the stack, and
// how much of the room it fills.
StackSample::StackSample(Record record)
    : count(record.at<uint64_t>(16)),
      in_kernel((record.header().misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER) {
    if (record.at<uint64_t>(24) == PERF_SAMPLE_REGS_ABI_NONE) return;
    registers = record.at<cpu::Registers>(32);
    const size_t start = 40 + sizeof registers;
    if (const auto room = record.at<uint64_t>(start - 8); room != 0)
        stack = record.bytes.substr(start, record.at<uint64_t>(start + room));
}

Ring::Ring(const perf_event_attr& attr, pid_t thread, size_t size)
    : event_(open_event(attr, thread)), size_(std::max<size_t>(size, getpagesize())) {
    void* start = mmap(nullptr, getpagesize() + size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0);
    if (start == MAP_FAILED) journal::throw_errno("to lock memory");
    page_ = static_cast<perf_event_mmap_page*>(start);
    locked_bytes_ += getpagesize() + size_;
}

Ring::~Ring() {
    munmap(page_, getpagesize() + size_);
    locked_bytes_ -= getpagesize() + size_;
}

Record Ring::next() const {
    const std::string_view data(reinterpret_cast<const char*>(page_) + getpagesize(), size_);
    const size_t offset = page_->data_tail % size_;
    const size_t size = Record{data.substr(offset)}.header().size;
    if (offset + size <= size_) return {data.substr(offset, size)};
    static std::string joined;
    return {joined.assign(data.substr(offset)).append(data.substr(0, offset + size - size_))};
}

}  // namespace rankscope::sampling

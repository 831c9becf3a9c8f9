#include "writers/sampling/handover.hpp"

#include <sys/eventfd.h>

namespace rankscope::sampling {

Handover::Handover() : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!bell_) journal::throw_errno("eventfd");
}

void Handover::collect(totals::SampleBlock& block) {
    std::unique_lock lock(mutex_);
    const bool is_stuck = answered_ < asked_++;
    eventfd_write(bell_.descriptor(), 1);
    if (!is_stuck) has_answered_.wait_for(lock, std::chrono::seconds(1), [&] { return answered_ >= asked_; });
    move_samples(block_, block);
}

std::vector<ModuleFile*> Handover::files() {
    const std::lock_guard lock(mutex_);
    return files_;
}

std::optional<Handover::Request> Handover::take_request() {
    const std::lock_guard lock(mutex_);
    if (answered_ >= asked_) return std::nullopt;
    eventfd_t rings = 0;
    eventfd_read(bell_.descriptor(), &rings);
    return Request{asked_, is_to_finish_};
}

void Handover::answer(Request request, SampleLog& log, std::vector<ModuleFile*> files) {
    {
        const std::lock_guard lock(mutex_);
        log.move_to(block_);
        files_ = std::move(files);
        answered_ = request.is_last ? UINT64_MAX : request.number;
    }
    has_answered_.notify_one();
}

}  // namespace rankscope::sampling

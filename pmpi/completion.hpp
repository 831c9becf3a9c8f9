#pragma once

// The Wait and Test family.

#include <memory>

#include "pmpi/poll.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// An array on the stack, or on the heap if it is long. `data` is null if there is no memory for it.
template <typename T>
class Scratch {
public:
    explicit Scratch(size_t size) {
        if (size <= few_.size()) return;
        many_.reset(new (std::nothrow) T[size]);
        data = many_.get();
    }

    T* data = few_.data();

private:
    std::array<T, 32> few_;
    std::unique_ptr<T[]> many_;
};

// The handles that MPI is about to overwrite.
class SavedRequests {
public:
    [[gnu::always_inline]] SavedRequests(Thread& thread, int count, const MPI_Request* requests)
        : size_(requests != nullptr ? std::max(count, 0) : 0), handles_(size_) {
        if (handles_.data == nullptr) [[unlikely]]
            give_up(thread);
        // Most lists are too short to be worth a call.
        if (size_ == 1)
            handles_.data[0] = requests[0];
        else
            std::copy_n(requests, size_, handles_.data);
    }

    int size() const { return size_; }
    MPI_Request operator[](int index) const { return handles_.data[index]; }

    void give_up(Thread& thread) {
        thread.process().journal().stop(journal::Stop::out_of_memory, 0);
        size_ = 0;
    }

private:
    int size_;
    Scratch<MPI_Request> handles_;
};

[[gnu::always_inline]] inline void record_request_end(Call& call, MPI_Request request,
                                                      journal::Outcome outcome, const MPI_Status* status) {
    journal::RequestEnded record{call.returned(), handle(request), outcome, 0, 0, 0};
    if (status != nullptr) {
        if (was_cancelled(*status)) record.outcome = journal::Outcome::cancelled;
        record.source = static_cast<uint32_t>(std::max(status->MPI_SOURCE, 0));
        record.tag = static_cast<uint32_t>(std::max(status->MPI_TAG, 0));
        record.bytes = bytes(*status);
    }
    call.record_request(record);
}

// Records the requests that a call ends. It supplies statuses if the caller ignores them.
class Completion {
public:
    [[gnu::always_inline]] Completion(Thread& thread, int count, MPI_Request* requests, MPI_Status* statuses,
                                      int status_count)
        : requests_(requests),
          before_(thread, count, requests),
          own_statuses_(statuses == MPI_STATUSES_IGNORE ? std::max(status_count, 0) : 0),
          statuses_(statuses) {
        if (own_statuses_.data == nullptr) [[unlikely]] {
            before_.give_up(thread);
        } else if (statuses == MPI_STATUSES_IGNORE) {
            statuses_ = own_statuses_.data;
            for (int index = 0; index < status_count; ++index) clear_size(statuses_[index]);
        }
    }

    MPI_Status* statuses() { return statuses_; }
    bool had_none() const { return before_.size() == 1 && before_[0] == MPI_REQUEST_NULL; }

    // After a call that ends one request at most, and returns that one's error as its own.
    int one_ended(Call& call, int result, const int* index) {
        if (result == MPI_SUCCESS || error_class(result) == MPI_ERR_TRUNCATE) [[likely]] {
            ended(call, *index, 0, error_class(result));
        } else {
            record_freed_as_failed(call);
        }
        return result;
    }

    // After a call that ends `*count` requests: those at `indices`, or else the first ones.
    int many_ended(Call& call, int result, const int* count, const int* indices = nullptr) {
        if (result != MPI_SUCCESS && error_class(result) != MPI_ERR_IN_STATUS) [[unlikely]] {
            record_freed_as_failed(call);
            return result;
        }
        for (int status = 0; status < std::min(*count, before_.size()); ++status) {
            const int error = result == MPI_SUCCESS ? MPI_SUCCESS : error_class(statuses_[status].MPI_ERROR);
            if (error != MPI_ERR_PENDING)
                ended(call, indices != nullptr ? indices[status] : status, status, error);
        }
        return result;
    }

private:
    void ended(Call& call, int index, int status_index, int error) {
        if (index < 0 || index >= before_.size() || before_[index] == MPI_REQUEST_NULL) return;
        using enum journal::Outcome;
        const auto outcome = error == MPI_SUCCESS        ? completed
                             : error == MPI_ERR_TRUNCATE ? truncated
                                                         : failed;
        record_request_end(call, before_[index], outcome,
                           outcome != failed ? &statuses_[status_index] : nullptr);
    }

    [[gnu::noinline, gnu::cold]] void record_freed_as_failed(Call& call) {
        for (int index = 0; index < before_.size(); ++index) {
            if (requests_[index] == MPI_REQUEST_NULL) ended(call, index, 0, MPI_ERR_OTHER);
        }
    }

    MPI_Request* requests_;
    SavedRequests before_;
    Scratch<MPI_Status> own_statuses_;
    MPI_Status* statuses_;
};

inline constexpr int only_request = 0;

inline constexpr auto wait_one = [](Call& call, auto real, MPI_Request* request, MPI_Status* status) {
    Completion completion(call.thread(), 1, request, status, 1);
    return completion.one_ended(call, real(request, completion.statuses()), &only_request);
};

inline constexpr auto wait_any = [](Call& call, auto real, int count, MPI_Request* requests, int* index,
                                    MPI_Status* status) {
    Completion completion(call.thread(), count, requests, status, 1);
    return completion.one_ended(call, real(count, requests, index, completion.statuses()), index);
};

inline constexpr auto wait_all = [](Call& call, auto real, int count, MPI_Request* requests,
                                    MPI_Status* statuses) {
    Completion completion(call.thread(), count, requests, statuses, count);
    return completion.many_ended(call, real(count, requests, completion.statuses()), &count);
};

inline constexpr auto wait_some = [](Call& call, auto real, int count, MPI_Request* requests, int* ended,
                                     int* indices, MPI_Status* statuses) {
    Completion completion(call.thread(), count, requests, statuses, count);
    return completion.many_ended(call, real(count, requests, ended, indices, completion.statuses()), ended,
                                 indices);
};

inline constexpr auto test_one = [](Poll& poll, auto real, MPI_Request* request, int* flag,
                                    MPI_Status* status) {
    Completion completion(poll.thread(), 1, request, status, 1);
    const int result = real(request, flag, completion.statuses());
    if (result == MPI_SUCCESS && (*flag == 0 || completion.had_none())) return poll.found_nothing();
    Call call = poll.as_call();
    return completion.one_ended(call, result, &only_request);
};

inline constexpr auto test_any = [](Poll& poll, auto real, int count, MPI_Request* requests, int* index,
                                    int* flag, MPI_Status* status) {
    Completion completion(poll.thread(), count, requests, status, 1);
    const int result = real(count, requests, index, flag, completion.statuses());
    if (result == MPI_SUCCESS && (*flag == 0 || *index == MPI_UNDEFINED)) return poll.found_nothing();
    Call call = poll.as_call();
    return completion.one_ended(call, result, index);
};

inline constexpr auto test_all = [](Poll& poll, auto real, int count, MPI_Request* requests, int* flag,
                                    MPI_Status* statuses) {
    Completion completion(poll.thread(), count, requests, statuses, count);
    const int result = real(count, requests, flag, completion.statuses());
    if (result == MPI_SUCCESS && *flag == 0) return poll.found_nothing();
    Call call = poll.as_call();
    return completion.many_ended(call, result, &count);
};

inline constexpr auto test_some = [](Poll& poll, auto real, int count, MPI_Request* requests, int* ended,
                                     int* indices, MPI_Status* statuses) {
    Completion completion(poll.thread(), count, requests, statuses, count);
    const int result = real(count, requests, ended, indices, completion.statuses());
    if (result == MPI_SUCCESS && (*ended == 0 || *ended == MPI_UNDEFINED)) return poll.found_nothing();
    Call call = poll.as_call();
    return completion.many_ended(call, result, ended, indices);
};

inline constexpr auto poll_status = [](Poll& poll, auto real, MPI_Request request, int* flag,
                                       MPI_Status* status) {
    const int result = real(request, flag, status);
    return result == MPI_SUCCESS && *flag == 0 ? poll.found_nothing() : poll.as_timed_call(result);
};

// Asking such a request for its status would run the application's callback once more.
inline std::atomic<bool> has_generalized_requests = false;

inline constexpr auto start_generalized = [](Call&, auto real, auto... arguments) {
    has_generalized_requests = true;
    return real(arguments...);
};

// This is the last chance to learn whether a receive got a message, or was cancelled.
inline constexpr auto free_request = [](Call& call, auto real, MPI_Request* request) {
    MPI_Request freed = request != nullptr ? *request : MPI_REQUEST_NULL;
    int is_done = 0;
    MPI_Status status{};
    if (freed != MPI_REQUEST_NULL && !has_generalized_requests &&
        library.Request_get_status(freed, &is_done, &status) != MPI_SUCCESS)
        is_done = 0;
    const int result = real(request);
    if (result != MPI_SUCCESS) return result;
    record_request_end(call, freed, is_done != 0 ? journal::Outcome::completed : journal::Outcome::freed,
                       is_done != 0 ? &status : nullptr);
    call.record_request(journal::RequestFreed{call.returned(), handle(freed)});
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop

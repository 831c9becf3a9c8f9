#pragma once

// The Wait and Test family.

#include <memory>

#include "pmpi/call.hpp"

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

// Keeps the handles that MPI is about to overwrite, and supplies statuses if the caller ignores them.
class Completion {
public:
    Completion(Call& call, int count, MPI_Request* requests, MPI_Status* statuses, int status_count)
        : call_(call),
          count_(requests != nullptr ? std::max(count, 0) : 0),
          requests_(requests),
          before_(count_),
          own_statuses_(statuses == MPI_STATUSES_IGNORE ? std::max(status_count, 0) : 0),
          statuses_(statuses) {
        if (before_.data == nullptr || own_statuses_.data == nullptr) [[unlikely]] {
            call.thread().process().journal().stop(journal::Stop::out_of_memory, 0);
            count_ = 0;
            return;
        }
        std::copy_n(requests, count_, before_.data);
        if (statuses == MPI_STATUSES_IGNORE) statuses_ = own_statuses_.data;
    }

    MPI_Status* statuses() { return statuses_; }

    // After a call that ends one request at most, and returns that one's error as its own.
    [[gnu::always_inline]] int one_ended(int result, const int* index, const int* flag = nullptr) {
        if (result == MPI_SUCCESS) {
            if (flag == nullptr || *flag != 0) ended(*index, 0, MPI_SUCCESS);
        } else {
            record_freed_as_failed();
        }
        return result;
    }

    // After a call that ends `*count` requests: those at `indices`, or else the first ones.
    int many_ended(int result, const int* count, const int* indices = nullptr) {
        if (result != MPI_SUCCESS && error_class(result) != MPI_ERR_IN_STATUS) {
            record_freed_as_failed();
            return result;
        }
        for (int status = 0; status < std::min(*count, count_); ++status) {
            const int error = result == MPI_SUCCESS ? MPI_SUCCESS : error_class(statuses_[status].MPI_ERROR);
            if (error != MPI_ERR_PENDING) ended(indices != nullptr ? indices[status] : status, status, error);
        }
        return result;
    }

private:
    [[gnu::always_inline]] void ended(int index, int status_index, int error) {
        if (index < 0 || index >= count_ || before_.data[index] == MPI_REQUEST_NULL) return;
        journal::RequestEnded record{
            call_.returned(), handle(before_.data[index]), journal::Outcome::failed, 0, 0, 0};
        if (error == MPI_SUCCESS) {
            const MPI_Status& status = statuses_[status_index];
            record.outcome =
                was_cancelled(status) ? journal::Outcome::cancelled : journal::Outcome::completed;
            record.source = static_cast<uint32_t>(std::max(status.MPI_SOURCE, 0));
            record.tag = static_cast<uint32_t>(std::max(status.MPI_TAG, 0));
            record.bytes = bytes(status);
        }
        call_.record_request(record);
    }

    void record_freed_as_failed() {
        for (int index = 0; index < count_; ++index) {
            if (requests_[index] == MPI_REQUEST_NULL) ended(index, 0, MPI_ERR_OTHER);
        }
    }

    Call& call_;
    int count_;
    MPI_Request* requests_;
    Scratch<MPI_Request> before_;
    Scratch<MPI_Status> own_statuses_;
    MPI_Status* statuses_;
};

inline constexpr int only_request = 0;

inline constexpr auto wait_one = [](Call& call, auto real, MPI_Request* request, MPI_Status* status) {
    Completion completion(call, 1, request, status, 1);
    return completion.one_ended(real(request, completion.statuses()), &only_request);
};

inline constexpr auto test_one = [](Call& call, auto real, MPI_Request* request, int* flag,
                                    MPI_Status* status) {
    Completion completion(call, 1, request, status, 1);
    return completion.one_ended(real(request, flag, completion.statuses()), &only_request, flag);
};

inline constexpr auto wait_any = [](Call& call, auto real, int count, MPI_Request* requests, int* index,
                                    MPI_Status* status) {
    Completion completion(call, count, requests, status, 1);
    return completion.one_ended(real(count, requests, index, completion.statuses()), index);
};

inline constexpr auto test_any = [](Call& call, auto real, int count, MPI_Request* requests, int* index,
                                    int* flag, MPI_Status* status) {
    Completion completion(call, count, requests, status, 1);
    return completion.one_ended(real(count, requests, index, flag, completion.statuses()), index, flag);
};

inline constexpr auto wait_all = [](Call& call, auto real, int count, MPI_Request* requests,
                                    MPI_Status* statuses) {
    Completion completion(call, count, requests, statuses, count);
    return completion.many_ended(real(count, requests, completion.statuses()), &count);
};

inline constexpr auto test_all = [](Call& call, auto real, int count, MPI_Request* requests, int* flag,
                                    MPI_Status* statuses) {
    Completion completion(call, count, requests, statuses, count);
    const int result = real(count, requests, flag, completion.statuses());
    return result == MPI_SUCCESS && *flag == 0 ? result : completion.many_ended(result, &count);
};

inline constexpr auto complete_some = [](Call& call, auto real, int count, MPI_Request* requests, int* ended,
                                         int* indices, MPI_Status* statuses) {
    Completion completion(call, count, requests, statuses, count);
    return completion.many_ended(real(count, requests, ended, indices, completion.statuses()), ended,
                                 indices);
};

inline constexpr auto free_request = [](Call& call, auto real, MPI_Request* request) {
    MPI_Request freed = request != nullptr ? *request : MPI_REQUEST_NULL;
    const int result = real(request);
    if (result == MPI_SUCCESS) {
        call.record_request(
            journal::RequestEnded{call.returned(), handle(freed), journal::Outcome::freed, 0, 0, 0});
    }
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop

#pragma once

#include "writers/journal/records/mpi.hpp"
#include "writers/walk/keyed_list.hpp"

namespace rankscope::walk {

// What the calls that made persistent requests said of them, by each request's current handle.
template <typename Description>
class PersistentRequests {
public:
    struct Entry {
        struct Key {
            uint64_t handle;
            auto fields() { return std::tie(handle); }
        } key;
        Description request = {};
        auto fields() { return std::tie(key, request); }
    };

    explicit PersistentRequests(std::vector<Entry>& list) : entries_(list) {}

    Description& prepare(const journal::RequestPrepared& record) {
        return entries_[{record.request.value}].request;
    }
    void free(const journal::RequestFreed& record) { entries_.erase({record.request.value}); }

    // Null if it was not seen being made. Open MPI may give a request a new handle when it starts.
    Description* start(const journal::RequestStarted& record) {
        Entry* entry = entries_.find({record.before.value});
        if (entry == nullptr) return nullptr;
        if (record.request.value == record.before.value) return &entry->request;
        const Description request = entry->request;
        entries_.erase({record.before.value});
        return &(entries_[{record.request.value}].request = request);
    }

private:
    KeyedList<Entry> entries_;
};

}  // namespace rankscope::walk

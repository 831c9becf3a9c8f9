#pragma once

#include <deque>
#include <map>
#include <set>

#include "preload/runtime/mutex.hpp"
#include "writers/journal/definitions.hpp"
#include "writers/journal/stream_writer.hpp"

namespace rankscope {

class Thread;

// One line of the timeline. It outlives system threads, so that short-lived ones do not pile up.
struct Location {
    Location(journal::JournalWriter& journal, uint32_t id, journal::TeamPlace place)
        : stream(journal, id), id(id), place(place) {}

    alignas(128) journal::StreamWriter stream;
    uint32_t id;
    journal::TeamPlace place;
    uint32_t open_forks = 0;
    uint32_t tasks_created = 0;
    const Thread* user = nullptr;
};

class Locations {
public:
    explicit Locations(journal::JournalWriter& journal) : journal_(journal) {}

    // For a thread that is no OpenMP worker. It gives the location back when it ends.
    Location& borrow();
    void give_back(Location& location);

    Location& of_worker(journal::TeamPlace place);

    // Around a fork. In the child, records then go nowhere.
    void lock() { mutex_.wait_for_lock(); }
    void unlock() { mutex_.unlock(); }
    void discard_all();

private:
    Location& add(journal::TeamPlace place);

    journal::JournalWriter& journal_;
    Mutex mutex_;
    std::deque<Location> all_;
    std::set<uint32_t> unused_;
    std::map<journal::TeamPlace, Location*> workers_;
};

}  // namespace rankscope

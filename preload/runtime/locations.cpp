#include "preload/runtime/locations.hpp"

#include "config/system/cpus.hpp"

namespace rankscope {

Location& Locations::add(journal::TeamPlace place) {
    Location& location = all_.emplace_back(journal_, static_cast<uint32_t>(all_.size()), place);
    journal_.define(journal::LocationDefinition{location.id, place, allowed_cpus()});
    return location;
}

Location& Locations::borrow() {
    const std::lock_guard lock(mutex_);
    return unused_.empty() ? add({}) : all_[unused_.extract(unused_.begin()).value()];
}

void Locations::give_back(Location& location) {
    const std::lock_guard lock(mutex_);
    unused_.insert(location.id);
}

Location& Locations::of_worker(journal::TeamPlace place) {
    const std::lock_guard lock(mutex_);
    Location*& location = workers_[place];
    if (location == nullptr) location = &add(place);
    return *location;
}

void Locations::discard_all() {
    for (Location& location : all_) location.stream.discard();
}

}  // namespace rankscope

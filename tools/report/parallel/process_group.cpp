#include "tools/report/parallel/process_group.hpp"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <utility>

#include "config/environment/job.hpp"
#include "tools/report/parallel/mpi/load.hpp"

namespace rankscope::report {
namespace {

// Thousands of processes may have a parcel for the same one.
constexpr int most_bytes_at_once = 16 << 20;

std::vector<int> offsets_of(const std::vector<int>& sizes) {
    std::vector<int> offsets(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    return offsets;
}

}  // namespace

std::unique_ptr<ProcessGroup> ProcessGroup::join() {
    const Job& job = this_job();
    if (job.ranks.value_or(1) < 2) return nullptr;
    if (const MpiCalls* mpi = load_mpi()) {
        auto group = std::make_unique<ProcessGroup>(*mpi);
        if (group->processes() > 1) return group;
    }
    if (job.rank == 0)
        std::cerr << "rankscope: no MPI library was found that fits the launcher, so one process does all "
                     "the work\n";
    return nullptr;
}

ProcessGroup::ProcessGroup(const MpiCalls& mpi) : mpi_(mpi) {
    mpi_.start(&process_, &processes_);
}

ProcessGroup::~ProcessGroup() {
    if (has_left_) return;
    const std::vector<Offer> failure(processes(), {.has_failed = true});
    std::vector<Offer> theirs(processes());
    mpi_.all_to_all(failure.data(), theirs.data(), sizeof(Offer));
    mpi_.finish();
}

std::vector<ProcessGroup::Offer> ProcessGroup::trade(const std::vector<Offer>& offers) {
    std::vector<Offer> theirs(offers.size());
    mpi_.all_to_all(offers.data(), theirs.data(), sizeof(Offer));
    if (std::ranges::none_of(theirs, &Offer::has_failed)) return theirs;
    has_left_ = true;
    mpi_.finish();
    throw std::runtime_error("another process of this analysis failed");
}

bool ProcessGroup::exchange(std::vector<std::string> parcels, bool has_more,
                            const std::function<void(std::string_view)>& take) {
    for (;;) {
        const bool has_parcels = !std::ranges::all_of(parcels, &std::string::empty);
        std::vector<Offer> offers;
        offers.reserve(parcels.size());
        for (const std::string& parcel : parcels)
            offers.push_back({static_cast<int>(parcel.size()), has_parcels, has_more});
        offers = trade(offers);
        if (std::ranges::none_of(offers, &Offer::has_parcels))
            return std::ranges::any_of(offers, &Offer::has_more);
        transfer(parcels, offers, take);
    }
}

// Each process takes as many of the offered parcels as it has room for. The others stay for the next round.
void ProcessGroup::transfer(std::vector<std::string>& parcels, const std::vector<Offer>& offers,
                            const std::function<void(std::string_view)>& take) const {
    std::vector<int> taken;
    int total = 0;
    for (const Offer& offer : offers)
        total += taken.emplace_back(total < most_bytes_at_once ? offer.size : 0);
    std::vector<int> given(parcels.size());
    mpi_.all_to_all(taken.data(), given.data(), sizeof(int));

    std::string outgoing;
    for (size_t other = 0; other < parcels.size(); ++other) {
        if (given[other] != 0) outgoing += std::exchange(parcels[other], {});
    }
    std::string incoming(total, '\0');
    mpi_.all_to_all_v(outgoing.data(), given.data(), offsets_of(given).data(), incoming.data(), taken.data(),
                      offsets_of(taken).data());
    take(incoming);
}

void ProcessGroup::leave() {
    trade(std::vector<Offer>(processes()));
    has_left_ = true;
    mpi_.finish();
}

}  // namespace rankscope::report

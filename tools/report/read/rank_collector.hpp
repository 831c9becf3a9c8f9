#pragma once

#include <fmt/format.h>
#include <otf2/OTF2_Definitions.h>

#include <algorithm>

#include "tools/report/model/definitions.hpp"
#include "tools/report/read/event_count.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {

using Strings = std::map<uint32_t, std::string>;

// Collects the definitions of hosts, processes, threads and communicators. They are resolved last, as tracers
// differ in their order.
class RankCollector {
public:
    RankCollector(Definitions& definitions, Strings& strings) : out_(definitions), strings_(strings) {}

    void node(uint32_t id, uint32_t name, uint32_t, uint32_t) { hosts_[id] = strings_[name]; }
    void process(uint32_t id, uint32_t, OTF2_LocationGroupType, uint32_t node, uint32_t) {
        process_nodes_[id] = node;
    }
    void location(uint64_t id, uint32_t, OTF2_LocationType type, uint64_t events, uint32_t process) {
        if (!out_.is_own()) events = events_in_file(out_, id).value_or(events);
        if (type == OTF2_LOCATION_TYPE_CPU_THREAD) {
            threads_[id] = {process, events, "", {}};
        } else if (type == OTF2_LOCATION_TYPE_METRIC) {
            out_.metric_locations.push_back({id, events, none, none, "", ""});
        } else if (events > 0) {
            ++other_locations_;
        }
    }
    void location_property(uint64_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (!threads_.contains(id)) return;
        Thread& thread = threads_[id];
        const std::string& key = strings_[name];
        if (type == OTF2_TYPE_STRING) {
            if (key == otf2::names::last_call) thread.last_call = strings_[value.stringRef];
            if (key == otf2::names::affinity) thread.placement.cpus = strings_[value.stringRef];
            if (key == otf2::names::numa_nodes) thread.placement.numa_nodes = strings_[value.stringRef];
        } else if (type == OTF2_TYPE_UINT64) {
            for (const auto& [known, time] : {std::pair(otf2::names::on_cpu, &Placement::on_cpu),
                                              {otf2::names::off_cpu, &Placement::off_cpu},
                                              {otf2::names::waiting_for_cpu, &Placement::waiting_for_cpu},
                                              {otf2::names::process_on_cpu, &Placement::process_on_cpu},
                                              {otf2::names::cpus_busy, &Placement::cpus_busy},
                                              {otf2::names::throttled, &Placement::throttled}}) {
                if (key == known) thread.placement.*time = static_cast<double>(value.uint64) / 1e9;
            }
        }
    }
    void process_property(uint32_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (type == OTF2_TYPE_UINT64 && strings_[name] == otf2::names::peak_memory)
            peak_memory_[id] = static_cast<double>(value.uint64);
    }
    void group(uint32_t id, uint32_t, OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
               uint32_t size, const uint64_t* members) {
        if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            paradigm_locations_[paradigm].assign(members, members + size);
        groups_[id] = {type, paradigm, flags, {members, members + size}};
    }
    void communicator(uint32_t id, uint32_t, uint32_t group, uint32_t, OTF2_CommFlag) {
        sides_[id] = {group, none};
    }
    void intercommunicator(uint32_t id, uint32_t, uint32_t a, uint32_t b, uint32_t, OTF2_CommFlag) {
        sides_[id] = {a, b};
    }
    void window(uint32_t id, uint32_t, uint32_t communicator, OTF2_RmaWinFlag) {
        windows_[id] = communicator;
    }
    void file_handle(uint32_t id, uint32_t, uint32_t, OTF2_IoParadigmRef, OTF2_IoHandleFlag,
                     uint32_t communicator, uint32_t) {
        if (communicator != OTF2_UNDEFINED_COMM) file_handles_[id] = communicator;
    }

    void finish() {
        if (threads_.empty()) throw Damage("it defines no thread");
        number_locations();
        resolve_communicators();
        resolve_neighbours();
        if (other_locations_ > 0) {
            out_.notes.push_back(
                fmt::format("{} locations are not CPU threads, and are left out.", other_locations_));
        }
    }

private:
    struct Thread {
        uint32_t process = 0;
        uint64_t events = 0;
        std::string last_call;
        Placement placement;
    };
    struct Group {
        OTF2_GroupType type;
        OTF2_Paradigm paradigm;
        OTF2_GroupFlag flags;
        std::vector<uint64_t> members;
    };

    // MPI's list of locations gives the ranks. Processes that it does not list follow in their own order.
    void number_locations() {
        std::map<uint32_t, std::pair<uint32_t, uint32_t>> ranks;  // by process: its rank, and threads so far
        const auto add = [&](uint64_t id, const Thread& thread) {
            if (location_ids_.contains(id)) return;
            location_ids_[id] = 0;
            auto& [rank, threads] = ranks.try_emplace(thread.process, ranks.size(), 0).first->second;
            out_.locations.push_back({id, thread.events, rank, threads++,
                                      hosts_[process_nodes_[thread.process]], thread.last_call,
                                      thread.placement});
            if (peak_memory_.contains(thread.process))
                out_.locations.back().placement.peak_memory = peak_memory_[thread.process];
        };
        // APEX records nothing on the thread that it lists, so another must stand for the rank.
        std::map<uint32_t, uint64_t> first_with_events;  // by process
        for (const auto& [id, thread] : threads_) {
            if (thread.events > 0 && !out_.is_own()) first_with_events.try_emplace(thread.process, id);
        }
        for (uint64_t id : paradigm_locations_[OTF2_PARADIGM_MPI]) {
            if (!threads_.contains(id)) throw Damage(fmt::format("MPI's location {} is not defined", id));
            const auto other = first_with_events.find(threads_[id].process);
            if (threads_[id].events == 0 && other != first_with_events.end()) id = other->second;
            add(id, threads_[id]);
        }
        for (const auto& [id, thread] : threads_) add(id, thread);
        std::stable_sort(out_.locations.begin(), out_.locations.end(),
                         [](const Location& a, const Location& b) { return a.rank < b.rank; });
        for (uint32_t index = 0; index < out_.locations.size(); ++index) {
            location_ids_[out_.locations[index].id] = index;
        }
        out_.ranks = static_cast<uint32_t>(ranks.size());
    }

    std::vector<uint32_t> members_of(const Group& group) {
        std::vector<uint32_t> members;
        const std::vector<uint64_t>& all = paradigm_locations_[group.paradigm];
        for (const uint64_t member : group.members) {
            const bool direct = group.type != OTF2_GROUP_TYPE_COMM_GROUP;
            const auto found = location_ids_.find(direct                ? member
                                                  : member < all.size() ? all[member]
                                                                        : UINT64_MAX);
            const uint32_t location = found == location_ids_.end() ? none : found->second;
            const bool as_rank = group.paradigm == OTF2_PARADIGM_MPI && location != none;
            members.push_back(as_rank ? out_.locations[location].rank : location);
        }
        return members;
    }

    // Communicators with the same groups share one description, as a large run may duplicate thousands.
    void resolve_communicators() {
        std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<const Membership>> known;
        for (const auto& [id, sides] : sides_) {
            if (!groups_.contains(sides.first) || (sides.second != none && !groups_.contains(sides.second))) {
                throw Damage(fmt::format("communicator {} has no group", id));
            }
            auto& membership = known[sides];
            if (!membership) {
                const Group& group = groups_[sides.first];
                membership = std::make_shared<Membership>(Membership{
                    members_of(group),
                    sides.second == none ? std::vector<uint32_t>() : members_of(groups_[sides.second]),
                    group.paradigm != OTF2_PARADIGM_MPI,
                    (group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0});
            }
            out_.communicator_ids.add(id, out_.communicators.size());
            out_.communicators.push_back(membership);
        }
        // A window has the members of its communicator, and an order of collectives of its own.
        for (const auto& [id, communicator] : windows_) {
            const uint32_t index = out_.communicator_ids.find(communicator);
            out_.window_ids.add(id, out_.communicators.size());
            out_.communicators.push_back(index != none ? out_.communicators[index]
                                                       : std::make_shared<Membership>());
        }
        // The collective accesses to all files of one communicator share an order, as they may block.
        std::map<uint32_t, size_t> for_files;
        for (const auto& [id, communicator] : file_handles_) {
            const uint32_t index = out_.communicator_ids.find(communicator);
            if (index == none) continue;
            const auto [entry, added] = for_files.try_emplace(index, out_.communicators.size());
            if (added) out_.communicators.push_back(out_.communicators[index]);
            out_.shared_file_ids.add(id, entry->second);
        }
        out_.all_ranks = static_cast<uint32_t>(out_.communicators.size());
        out_.communicators.push_back(std::make_shared<Membership>());
    }

    // Only the events tell which groups are of neighbours.
    void resolve_neighbours() {
        const auto names_neighbours = [](const Region& region) {
            return region.name.starts_with("MPI_Neighbor_");
        };
        if (out_.sources_attribute == none || std::ranges::none_of(out_.regions, names_neighbours)) return;
        for (const auto& [id, group] : groups_) {
            if (group.type == OTF2_GROUP_TYPE_COMM_GROUP && group.paradigm == OTF2_PARADIGM_MPI)
                out_.neighbours[id] = members_of(group);
        }
    }

    Definitions& out_;
    Strings& strings_;
    std::map<uint32_t, std::string> hosts_;
    std::map<uint32_t, uint32_t> process_nodes_;
    std::map<uint32_t, double> peak_memory_;
    std::map<uint64_t, Thread> threads_;
    std::map<uint64_t, uint32_t> location_ids_;
    std::map<uint32_t, Group> groups_;
    std::map<OTF2_Paradigm, std::vector<uint64_t>> paradigm_locations_;
    std::map<uint32_t, std::pair<uint32_t, uint32_t>> sides_;
    std::map<uint32_t, uint32_t> windows_;       // their communicators
    std::map<uint32_t, uint32_t> file_handles_;  // likewise
    size_t other_locations_ = 0;
};

}  // namespace rankscope::report

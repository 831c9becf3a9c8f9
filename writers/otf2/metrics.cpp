#include "writers/otf2/metrics.hpp"

#include <nlohmann/json.hpp>

namespace rankscope::otf2 {

void MetricWriter::start(const journal::CountersStart& record) {
    members_.clear();
    if (record.selection >= contents_.selections.size()) throw journal::Damaged("undefined counters");
    for (uint32_t counter : contents_.selections[record.selection].counters) {
        if (counter >= totals_.size()) throw journal::Damaged("undefined counters");
        members_.push_back(
            {counter, contents_.counters[counter].ns_per_tick, static_cast<int64_t>(totals_[counter])});
    }
    types_.assign(members_.size(), OTF2_TYPE_UINT64);
    values_.resize(members_.size());
    selection_ = record.selection;
    started_ = record.time.ticks;
}

void MetricWriter::change(const journal::CounterChange& record) {
    if (record.member >= members_.size()) return;
    Member& member = members_[record.member];
    member.value += member.ns_per_tick > 0 ? -record.difference : record.difference;
}

void MetricWriter::write(OTF2_EvtWriter* writer, uint64_t time) {
    const auto ticks = static_cast<double>(static_cast<int64_t>(time - started_));
    for (size_t index = 0; index < members_.size(); ++index) {
        const Member& member = members_[index];
        const int64_t value = member.value + static_cast<int64_t>(ticks * member.ns_per_tick);
        uint64_t& total = totals_[member.counter];
        total = static_cast<uint64_t>(std::max(static_cast<int64_t>(total), value));
        values_[index].unsigned_int = total;
    }
    check(OTF2_EvtWriter_Metric(writer, nullptr, time, selection_, static_cast<uint8_t>(members_.size()),
                                types_.data(), values_.data()));
}

MetricDefinitions::Counter& MetricDefinitions::counter(const journal::CounterDefinition& definition) {
    for (Counter& known : counters_) {
        if (known.definition.name == definition.name) return known;
    }
    return counters_.emplace_back(Counter{definition});
}

OTF2_MetricMemberRef MetricDefinitions::member(const journal::CounterDefinition& definition) {
    Counter& known = counter(definition);
    if (known.member != OTF2_UNDEFINED_METRIC_MEMBER) return known.member;
    known.definition = definition;
    return known.member = definitions_.define(
               Section::metric_member, OTF2_GlobalDefWriter_WriteMetricMember,
               definitions_.string(definition.name), definitions_.string(definition.description),
               OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
               definitions_.string(definition.unit));
}

Mapping MetricDefinitions::add(const Part& part) {
    const auto& counters = part.contents.counters;
    for (const journal::CounterDefinition& definition : counters) counter(definition);

    Mapping mapping;
    for (const journal::CounterSelection& selection : part.contents.selections) {
        std::vector<OTF2_MetricMemberRef> members;
        for (uint32_t index : selection.counters) {
            if (index < counters.size()) members.push_back(member(counters[index]));
        }
        const auto [entry, added] = classes_.try_emplace(members, OTF2_UNDEFINED_METRIC);
        if (added && !members.empty()) {
            entry->second = definitions_.define(Section::metric, OTF2_GlobalDefWriter_WriteMetricClass,
                                                members, OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
        }
        mapping.push_back(entry->second);
    }
    return mapping;
}

std::string MetricDefinitions::describe() const {
    auto list = nlohmann::json::array();
    for (const auto& [definition, member] : counters_) {
        const bool counted = member != OTF2_UNDEFINED_METRIC_MEMBER;
        auto details = nlohmann::json::parse(definition.details, nullptr, false);
        std::string reason = definition.unavailable_because;
        if (!counted && reason.empty()) reason = "no thread could open it";
        list.push_back({{"name", definition.name},
                        {"status", counted ? "counted" : "unavailable"},
                        {"reason", reason},
                        {"details", details.is_object() ? details : nlohmann::json::object()}});
    }
    return list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace rankscope::otf2

#include "writers/otf2/events/metrics.hpp"

#include <algorithm>
#include <map>

namespace rankscope::otf2 {
namespace {

constexpr size_t most_members = UINT8_MAX;  // OTF2's limit for one record

}  // namespace

MetricWriter::MetricWriter(const journal::Contents& contents, MetricSummary& summary, uint32_t location)
    : contents_(contents), summary_(summary), location_(location), totals_(contents.counters.size()) {
    summary_.counters.resize(totals_.size());
}

void MetricWriter::start(const journal::CountersStart& record) {
    members_.clear();
    if (record.selection >= contents_.selections.size()) throw journal::Damaged("undefined counters");
    for (uint32_t counter : contents_.selections[record.selection].counters) {
        if (counter >= totals_.size() ||
            contents_.counters[counter].times >= std::max<size_t>(totals_.size() - 1, 1)) {
            throw journal::Damaged("undefined counters");
        }
        members_.push_back({counter, &contents_.counters[counter], static_cast<int64_t>(totals_[counter])});
        ++summary_.counters[counter].starts;
    }
    ++summary_.starts;
    records_outdated_ = changed_ = node_changed_ = true;
    started_ = record.time.ticks;
}

void MetricWriter::change(const journal::CounterChange& record) {
    if (record.member >= members_.size()) return;
    Member& member = members_[record.member];
    records_outdated_ |= member.value == 0 && member.definition->role != Definition::Role::event;
    changed_ = true;
    node_changed_ |= member.definition->scope != Definition::thread_scope;
    member.value += member.definition->ns_per_tick > 0 ? -record.difference : record.difference;
}

// An event that is still waiting for its first turn on the PMU has no value, rather than the value 0.
void MetricWriter::form_records() {
    std::vector<int64_t> values(totals_.size());
    for (const Member& member : members_) values[member.counter] = member.value;
    // The node's and the sockets' come first, as asynchronous records must.
    std::map<int32_t, std::vector<uint32_t>, std::greater<>> by_scope;
    for (uint32_t index = 0; index < members_.size(); ++index) {
        const Definition& counter = *members_[index].definition;
        const bool waits = counter.times != 0 && values[counter.times] > 0 && values[counter.times + 1] == 0;
        if (!waits) by_scope[counter.scope].push_back(index);
    }

    records_.clear();
    for (const auto& [scope, indices] : by_scope) {
        for (size_t first = 0; first < indices.size(); first += most_members) {
            Record record{0, scope != Definition::thread_scope, {}, {}, {}};
            MetricSummary::Metric metric{{}, record.node_wide ? location_ : 0};
            for (size_t index = first; index < std::min(first + most_members, indices.size()); ++index) {
                const Member& member = members_[indices[index]];
                if (member.definition->ns_per_tick != 0) record.on_the_clock.push_back(record.members.size());
                record.members.push_back(indices[index]);
                record.values.push_back({value_type(*member.definition), 0});
                metric.counters.push_back(member.counter);
            }
            std::vector<MetricSummary::Metric>& known = summary_.metrics;
            record.metric =
                static_cast<uint32_t>(std::find(known.begin(), known.end(), metric) - known.begin());
            if (record.metric == known.size()) known.push_back(metric);
            records_.push_back(record);
        }
    }
    records_outdated_ = false;
}

[[gnu::always_inline]] inline void MetricWriter::update(Record& record, uint32_t place, double ticks) {
    const Member& member = members_[record.members[place]];
    const int64_t value = member.value + static_cast<int64_t>(ticks * member.definition->ns_per_tick);
    uint64_t& total = totals_[member.counter];
    total = static_cast<uint64_t>(std::max(static_cast<int64_t>(total), value));
    TypedValue& written = record.values[place];
    written.bits = written.type == OTF2_TYPE_DOUBLE
                       ? std::bit_cast<uint64_t>(static_cast<double>(total) * member.definition->scale)
                       : total;
}

void MetricWriter::write(EventFile& file, uint64_t time) {
    if (records_outdated_) [[unlikely]]
        form_records();
    const auto ticks = static_cast<double>(static_cast<int64_t>(time - started_));
    for (Record& record : records_) {
        if (record.node_wide && !node_changed_) continue;
        if (changed_) {
            for (uint32_t place = 0; place < record.members.size(); ++place) update(record, place, ticks);
        } else {
            for (uint32_t place : record.on_the_clock) update(record, place, ticks);
        }
        file.write_metric(time, record.metric, record.values);
    }
    changed_ = node_changed_ = false;
}

void MetricWriter::finish() {
    for (size_t counter = 0; counter < totals_.size(); ++counter) {
        summary_.counters[counter].total += static_cast<double>(totals_[counter]);
    }
}

}  // namespace rankscope::otf2

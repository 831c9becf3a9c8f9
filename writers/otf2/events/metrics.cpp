#include "writers/otf2/events/metrics.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace rankscope::otf2 {
namespace {

using journal::CounterDefinition;

constexpr size_t most_members = UINT8_MAX;  // OTF2's limit for one record

std::span<const uint32_t> selected_by(const journal::CountersStart& record,
                                      const journal::Contents& contents) {
    auto is_defined = [&](uint32_t counter) { return counter < contents.counters.size(); };
    if (record.selection >= contents.selections.size() ||
        !std::ranges::all_of(contents.selections[record.selection].counters, is_defined)) {
        throw journal::Damaged("undefined counters");
    }
    return contents.selections[record.selection].counters;
}

}  // namespace

std::vector<uint32_t> counters_with_values(const journal::JournalReader& journal, uint32_t location) {
    const journal::Contents& contents = journal.contents();
    // As a rule the first few records show them all, and the rest need not be read.
    std::set<uint32_t> missing;
    for (const journal::CounterSelection& selection : contents.selections) {
        for (uint32_t counter : selection.counters) {
            if (counter < contents.counters.size() &&
                contents.counters[counter].scope == CounterDefinition::thread_scope)
                missing.insert(counter);
        }
    }
    std::set<uint32_t> found;
    std::span<const uint32_t> selection;
    bool started = false;
    auto find_those_with = [&](auto has_value) {
        for (uint32_t counter : selection) {
            if (!found.contains(counter)) missing.insert(counter);
            if (!has_value(contents.counters[counter].time_enabled_index)) continue;
            found.insert(counter);
            missing.erase(counter);
        }
    };
    auto visit = [&]<typename Record>(const Record& record) {
        if constexpr (std::is_same_v<Record, journal::CountersStart>) {
            selection = selected_by(record, contents);
            started = true;
            find_those_with([](uint32_t times) { return times == 0; });
        } else if constexpr (requires { record.member; }) {
            if (record.member < selection.size() &&
                contents.counters[selection[record.member]].role == CounterDefinition::Role::time_running)
                find_those_with([&](uint32_t times) { return times + 1 == selection[record.member]; });
        }
    };
    journal::StreamReader(journal, location).read_until(visit, [&] { return started && missing.empty(); });
    return {found.begin(), found.end()};
}

MetricWriter::MetricWriter(const journal::Contents& contents, MetricSummary& summary, uint32_t location,
                           const std::vector<uint32_t>& counters)
    : contents_(contents), summary_(summary), counters_(contents.counters.size()) {
    summary_.counters.resize(counters_.size());
    // The node's and the sockets' come first, as asynchronous records must.
    std::map<int32_t, std::vector<uint32_t>, std::greater<>> by_scope;
    for (uint32_t counter : counters) by_scope[contents.counters[counter].scope].push_back(counter);
    for (const auto& [scope, members] : by_scope) {
        for (size_t first = 0; first < members.size(); first += most_members)
            add_record(std::span(members).subspan(first, std::min(most_members, members.size() - first)),
                       location);
    }
}

void MetricWriter::add_record(std::span<const uint32_t> counters, uint32_t location) {
    Record& record = records_.emplace_back();
    record.node_wide = contents_.counters[counters.front()].scope != Definition::thread_scope;
    record.counters.assign(counters.begin(), counters.end());
    for (uint32_t counter : counters) {
        if (contents_.counters[counter].ns_per_tick != 0) record.on_the_clock.push_back(record.values.size());
        record.values.push_back({value_type(contents_.counters[counter]), 0});
    }
    const MetricSummary::Metric metric{record.counters, record.node_wide ? location : 0};
    std::vector<MetricSummary::Metric>& known = summary_.metrics;
    record.metric = static_cast<uint32_t>(std::find(known.begin(), known.end(), metric) - known.begin());
    if (record.metric == known.size()) known.push_back(metric);
}

void MetricWriter::lose_track() {
    selection_ = {};
    for (Counter& counter : counters_) counter = {static_cast<int64_t>(counter.total), 0, counter.total};
}

void MetricWriter::start(const journal::CountersStart& record) {
    lose_track();
    selection_ = selected_by(record, contents_);
    for (uint32_t counter : selection_) {
        counters_[counter].ns_per_tick = contents_.counters[counter].ns_per_tick;
        ++summary_.counters[counter].starts;
    }
    ++summary_.starts;
    changed_ = node_changed_ = true;
    started_ = record.time.ticks;
}

void MetricWriter::change(const journal::CounterChange& record) {
    if (record.member >= selection_.size()) return;
    const uint32_t index = selection_[record.member];
    changed_ = true;
    node_changed_ |= contents_.counters[index].scope != Definition::thread_scope;
    Counter& counter = counters_[index];
    counter.value += counter.ns_per_tick > 0 ? -record.difference : record.difference;
}

[[gnu::always_inline]] inline void MetricWriter::update(Record& record, uint32_t place, double ticks) {
    const uint32_t index = record.counters[place];
    Counter& counter = counters_[index];
    const int64_t value = counter.value + static_cast<int64_t>(ticks * counter.ns_per_tick);
    counter.total = static_cast<uint64_t>(std::max(static_cast<int64_t>(counter.total), value));
    TypedValue& written = record.values[place];
    written.bits =
        written.type == OTF2_TYPE_DOUBLE
            ? std::bit_cast<uint64_t>(static_cast<double>(counter.total) * contents_.counters[index].scale)
            : counter.total;
}

void MetricWriter::write(EventFile& file, uint64_t time) {
    const auto ticks = static_cast<double>(static_cast<int64_t>(time - started_));
    for (Record& record : records_) {
        if (record.node_wide && !node_changed_) continue;
        if (changed_) {
            for (uint32_t place = 0; place < record.counters.size(); ++place) update(record, place, ticks);
        } else {
            for (uint32_t place : record.on_the_clock) update(record, place, ticks);
        }
        file.write_metric(time, {}, record.metric, record.values);
    }
    changed_ = node_changed_ = false;
}

void MetricWriter::repeat(EventFile& file, uint64_t time) {
    static constexpr EventAttribute not_read{not_read_attribute, {OTF2_TYPE_UINT64, 1}};
    for (const Record& record : records_) {
        if (!record.node_wide) file.write_metric(time, {&not_read, 1}, record.metric, record.values);
    }
}

void MetricWriter::finish() {
    for (size_t index = 0; index < counters_.size(); ++index) {
        summary_.counters[index].total += static_cast<double>(counters_[index].total);
    }
}

}  // namespace rankscope::otf2

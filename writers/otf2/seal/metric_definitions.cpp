#include "writers/otf2/seal/metric_definitions.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/common/names.hpp"
#include "writers/otf2/events/metrics.hpp"

namespace rankscope::otf2 {
namespace {

using Definition = journal::CounterDefinition;

// The whole anchor file must fit one chunk of 256 KiB.
constexpr size_t longest_property = 64 * 1024;

}  // namespace

MetricDefinitions::Counter& MetricDefinitions::counter(const Definition& definition) {
    const auto [entry, added] =
        by_name_.try_emplace({definition.role, definition.member_name()}, counters_.size());
    if (added) counters_.push_back({definition});
    return counters_[entry->second];
}

OTF2_MetricMemberRef MetricDefinitions::member(const Definition& definition) {
    Counter& known = counter(definition);
    if (known.member != OTF2_UNDEFINED_METRIC_MEMBER) return known.member;
    known.definition = definition;
    return known.member = definitions_.define(
               DefinitionKind::metric_member, OTF2_GlobalDefWriter_WriteMetricMember,
               definitions_.string(definition.member_name()), definitions_.string(definition.description),
               OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ACCUMULATED_START, value_type(definition),
               OTF2_BASE_DECIMAL, 0, definitions_.string(definition.unit));
}

OTF2_MetricRef MetricDefinitions::metric(const Part& part, const MetricSummary::Metric& metric) {
    std::vector<OTF2_MetricMemberRef> members;
    members.reserve(metric.counters.size());
    for (uint32_t index : metric.counters) members.push_back(member(part.contents.counters.at(index)));
    const int32_t scope = part.contents.counters.at(metric.counters.at(0)).scope;
    const bool of_thread = scope == Definition::thread_scope;
    const auto [entry, added] = classes_.try_emplace(members);
    if (added) {
        entry->second =
            definitions_.define(DefinitionKind::metric, OTF2_GlobalDefWriter_WriteMetricClass, members,
                                of_thread ? OTF2_METRIC_SYNCHRONOUS_STRICT : OTF2_METRIC_ASYNCHRONOUS,
                                of_thread ? OTF2_RECORDER_KIND_CPU : OTF2_RECORDER_KIND_ABSTRACT);
    }
    if (of_thread) return entry->second;
    const journal::ProcessDefinition& process = part.contents.process;
    return definitions_.define(DefinitionKind::metric, OTF2_GlobalDefWriter_WriteMetricInstance,
                               entry->second, part.location(metric.recorder), OTF2_SCOPE_SYSTEM_TREE_NODE,
                               scope < 0 ? system_tree_.host(process) : system_tree_.socket(process, scope));
}

Mapping MetricDefinitions::add(const Part& part) {
    const std::vector<MetricSummary::CounterSums>& sums = part.metrics.counters;
    hosts_.insert(part.contents.process.host);
    starts_ += part.metrics.starts;
    for (size_t index = 0; index < part.contents.counters.size(); ++index) {
        const Definition& definition = part.contents.counters[index];
        Counter& known = counter(definition);
        if (sums.at(index).starts == 0) continue;
        if (part.has_totals) member(definition);  // no Metric record may have it
        known.hosts.insert(part.contents.process.host);
        known.starts += sums[index].starts;
        known.total += sums[index].total;
        if (definition.time_enabled_index == 0) continue;
        known.enabled_ns += sums.at(definition.time_enabled_index).total;
        known.running_ns += sums.at(definition.time_enabled_index + 1).total;
    }
    Mapping mapping;
    for (const MetricSummary::Metric& own : part.metrics.metrics) mapping.push_back(metric(part, own));
    return mapping;
}

MetricDefinitions::Verdict MetricDefinitions::judge(const Counter& counter) const {
    const Definition& definition = counter.definition;
    if (counter.enabled_ns > 0 && counter.running_ns == 0) return {"unavailable", journal::never_ran};
    if (counter.member == OTF2_UNDEFINED_METRIC_MEMBER) {
        const bool known = !definition.unavailable_because.empty();
        return {"unavailable", known ? definition.unavailable_because : "no thread could open it"};
    }
    if (definition.scope == Definition::thread_scope ? counter.starts < starts_ : counter.hosts != hosts_) {
        return {"estimated", "some threads or hosts could not count it, so the total is too low"};
    }
    if (counter.running_ns < counter.enabled_ns) {
        const double percent = std::floor(1000 * counter.running_ns / counter.enabled_ns) / 10;
        return {"estimated", fmt::format("it was on the PMU for {:.1f}% of the time", percent)};
    }
    return {"counted", ""};
}

std::string MetricDefinitions::entry(const Counter& counter) const {
    const Definition& definition = counter.definition;
    const auto [status, reason] = judge(counter);
    nlohmann::json entry;
    entry["name"] = definition.member_name();
    entry["event"] = definition.name;
    entry["status"] = status;
    entry["reason"] = reason;
    entry["description"] = definition.description;
    entry["scope"] = definition.scope == Definition::thread_scope ? "thread"
                     : definition.scope < 0                       ? "node"
                                                                  : "socket";
    if (counter.starts > 0)
        entry["coverage"] = counter.enabled_ns > 0 ? counter.running_ns / counter.enabled_ns : 1;
    auto details = nlohmann::json::parse(definition.details, nullptr, false);
    if (!details.is_object()) details = nlohmann::json::object();
    // A PMU takes any raw code, and counts nothing for one that it does not implement.
    const bool always_runs = details.erase("always_runs") != 0;
    if (counter.running_ns > 0 && counter.total == 0 && !always_runs) {
        details["caveats"].push_back("it stayed at 0, as an event does that the CPU does not implement");
    }
    entry["details"] = details;
    return as_text(entry);
}

void MetricDefinitions::describe(OTF2_Archive* archive) {
    std::string entries;
    bool full = false;
    nlohmann::json formulas;
    for (const Counter& counter : counters_) {
        if (counter.definition.role == Definition::Role::formula) {
            formulas[counter.definition.name] = counter.definition.description;
        }
        if (counter.definition.role == Definition::Role::sampled)
            check(OTF2_Archive_SetProperty(archive, names::sampled_event, counter.definition.name.c_str(),
                                           true));
        if (counter.definition.role != Definition::Role::event) continue;
        const std::string text = entry(counter);
        full = full || entries.size() + text.size() > longest_property;
        if (full) {
            system_tree_.add_machine_property(names::counter_prefix + counter.definition.member_name(), text);
        } else {
            entries.append(entries.empty() ? "" : ",").append(text);
        }
    }
    check(OTF2_Archive_SetProperty(archive, names::counters, ("[" + entries + "]").c_str(), true));
    if (!formulas.is_null())
        check(OTF2_Archive_SetProperty(archive, names::derived, as_text(formulas).c_str(), true));
}

}  // namespace rankscope::otf2

#include "preload/counters/sets.hpp"

#include <algorithm>

#include "config/text/text.hpp"

namespace rankscope::counters {
namespace {

class SetBuilder {
public:
    explicit SetBuilder(EventNames& names) : names_(names) {}

    // The first definition says what a name is. Nothing for an event.
    const Preset* set_or_formula(const std::string& name) {
        const std::vector<const Preset*> all = names_.definitions_of(name);
        return all.empty() || all[0]->kind == Preset::Kind::sum ? nullptr : all[0];
    }

    void add(const config::Text& name, int depth) {
        const Preset* first = set_or_formula(name.value);
        if (first == nullptr) return set.events.push_back(name);
        if (first->kind == Preset::Kind::formula) return void(add_formula(*first, depth));
        first->check_depth(depth);
        // Each section that names a set adds to it.
        for (const Preset* preset : names_.definitions_of(name.value)) {
            for (const config::Text& member : preset->members) add(member, depth + 1);
        }
    }

    Set set;

private:
    std::vector<config::Text> add_formula(const Preset& preset, int depth) {
        preset.check_depth(depth);
        for (const Set::Metric& known : set.metrics) {
            if (known.formula.name == preset.name) return known.events;
        }
        Set::Metric metric{config::parse_formula(preset.name, {preset.formula, preset.place}),
                           {},
                           names_.description_of(preset.name),
                           preset.source.empty() ? preset.origin : preset.source,
                           preset.caveat,
                           preset.optional};
        for (const std::string& operand : metric.formula.events) {
            if (config::is_wall_time(operand)) continue;
            const Preset* inner = set_or_formula(operand);
            if (inner != nullptr && inner->kind == Preset::Kind::set)
                throw config::Error(preset.place, "'" + operand + "' is a set, and has no value");
            for (const config::Text& event : inner != nullptr
                                                 ? add_formula(*inner, depth + 1)
                                                 : std::vector{config::Text{operand, preset.place}}) {
                if (std::ranges::count(metric.events, event.value, &config::Text::value) == 0)
                    metric.events.push_back(event);
            }
        }
        set.ran_on_hardware &= preset.ran_on_hardware;
        return set.metrics.emplace_back(metric).events;
    }

    EventNames& names_;
};

}  // namespace

std::optional<Set> find_set(EventNames& names, const std::string& name) {
    SetBuilder builder(names);
    if (builder.set_or_formula(name) == nullptr) return std::nullopt;
    builder.add({name, ""}, 0);
    return builder.set;
}

}  // namespace rankscope::counters

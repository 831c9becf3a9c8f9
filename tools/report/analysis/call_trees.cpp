#include "tools/report/analysis/steps.hpp"

#include <set>

#include "tools/report/analysis/name_tree.hpp"
#include "tools/report/analysis/samples.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_cached_paths = 1 << 15;

// The ids that decide a row's path: a call's region and site, and for a stretch the sites of its ends.
struct PathIds {
    uint32_t region = none;
    uint32_t site = none;
    uint32_t from = none;
    uint32_t to = none;
    auto operator<=>(const PathIds&) const = default;
};

PathIds ids_of(const std::vector<RowTotals>& rows, const RowTotals& row) {
    if (row.region != none) return {row.region, row.site};
    if (row.inside != none) return {rows[row.inside].region, rows[row.inside].site};
    return {none, none, rows[call_at(row.from)].site, rows[call_at(row.to)].site};
}

std::vector<std::string> names_of(const Definitions& definitions, const PathIds& ids) {
    const uint32_t only_site = ids.region != none ? ids.site : ids.from != none ? ids.from : ids.to;
    const std::vector<uint32_t> path = ids.from != none && ids.to != none
                                           ? definitions.path_between(ids.from, ids.to)
                                           : definitions.path_to(only_site);
    std::vector<std::string> names;
    names.reserve(path.size() + 1);
    for (const uint32_t site : path) names.push_back(definitions.sites[site].place.function);
    if (ids.region != none) names.push_back(definitions.regions[ids.region].name);
    return names;
}

// Puts calls, with their exact times, and the samples of the computation between them into one tree.
class TreeBuilder {
public:
    TreeBuilder(const Tables& tables, Report& report)
        : tables_(tables), report_(report), definitions_(report.definitions) {
        for (const StackFrame& frame : report.sampling.frames) {
            nodes_.push_back(tree_.child(frame.caller != none ? nodes_[frame.caller] : NameTree::root,
                                         report.functions[frame.function].name));
        }
        find_usual_nodes();
    }

    void add_location(uint32_t location) {
        const LocationSamples all(tables_, report_, location);
        const size_t columns = definitions_.counter_columns;
        const std::vector<double> values = tables_.counters.all(location);
        const std::vector<uint32_t> nodes = nodes_of_rows(all);
        std::map<uint32_t, Counts> sampled_counts;  // by group
        for (uint32_t index = 0; index < all.rows.size(); ++index) {
            const RowTotals& row = all.rows[index];
            if (nodes[index] == none) continue;
            const double sampled =
                row.region == none && all.groups[index] != none ? all.sampled_shares[all.groups[index]] : 0;
            const auto counts = std::span(values).subspan(index * columns, columns);
            if (sampled > 0) add_counts(sampled_counts[all.groups[index]], scaled(counts, sampled));
            if (sampled == 1) continue;
            add(row.region != none ? nodes[index] : leaf(nodes[index], CpuState::user),
                {.name = {},
                 .calls = row.region != none ? row.calls : 0,
                 .time = definitions_.seconds(row.exclusive) * (1 - sampled),
                 .counts = scaled(counts, 1 - sampled)});
        }
        tables_.wait_totals.for_each(location, [&](const WaitTotal& total) {
            if (nodes[total.row] != none)
                add(nodes[total.row], {.name = {}, .waiting = definitions_.seconds(total.ticks)});
        });
        add_samples(all, nodes, sampled_counts);
    }

    // Adds the time since the last call of this to each function that it was spent in.
    void finish_rank(uint32_t master) {
        std::map<uint32_t, double> inclusive;
        for (const auto& [end, time] : std::exchange(times_of_rank_, {})) {
            std::set<uint32_t> functions;
            for (const uint32_t node : tree_.path(end)) functions.insert(function_of(node));
            for (const uint32_t function : functions) inclusive[function] += time;
        }
        for (uint32_t function = 0; function < report_.functions.size(); ++function) {
            const auto found = inclusive.find(function);
            report_.functions[function].inclusive.add(found != inclusive.end() ? found->second : 0, master);
        }
    }

    const NameTree& tree() const { return tree_; }

private:
    static Counts scaled(std::span<const double> counts, double factor) {
        Counts result(counts.begin(), counts.end());
        for (double& count : result) count *= factor;
        return result;
    }

    void add(uint32_t node, const TreeNode& figures) {
        tree_.add(node, figures);
        times_of_rank_[node] += figures.time;
    }

    uint32_t leaf(uint32_t node, CpuState state) {
        return tree_.child(node, cpu_state_names[index_of(state)].node);
    }

    uint32_t function_of(uint32_t node) const {
        const auto found = usual_.find(tree_.name(node));
        return found != usual_.end() ? found->second.function : none;
    }

    void find_usual_nodes() {
        const std::vector<StackFrame>& frames = report_.sampling.frames;
        std::vector<double> times(frames.size());
        for (uint32_t location = 0; location < report_.threads.size(); ++location) {
            for (const Sample& sample : LocationSamples(tables_, report_, location).samples) {
                if (sample.frame != none && !sample.is_cut) times[sample.frame] += sample.seconds;
            }
        }
        std::map<uint32_t, double> by_node;
        for (size_t frame = frames.size(); frame-- > 0;) {
            if (frames[frame].caller != none) times[frames[frame].caller] += times[frame];
            const double time = by_node[nodes_[frame]] += times[frame];
            Usual& usual =
                usual_.try_emplace(tree_.name(nodes_[frame]), Usual{frames[frame].function}).first->second;
            if (time > usual.time) usual = {usual.function, nodes_[frame], time};
        }
    }

    // A call's own path ends at the OpenMP runtime, or at a fixed depth. The samples tell how it goes on:
    // those in the row itself, or else most of those in its outermost function.
    uint32_t caller_of(const std::string& function, uint32_t sampled_node) const {
        for (const uint32_t node : tree_.path(sampled_node)) {
            if (tree_.name(node) == function) return tree_.parent(node);
        }
        const auto found = usual_.find(function);
        return found != usual_.end() && found->second.node != none ? tree_.parent(found->second.node)
                                                                   : NameTree::root;
    }

    // None for a row that is left out.
    std::vector<uint32_t> nodes_of_rows(const LocationSamples& all) {
        std::vector<uint32_t> nodes(all.rows.size(), NameTree::root);
        for (const Sample& sample : all.samples) {
            if (sample.row != none && sample.frame != none && !sample.is_cut && sample.other_thread == 0)
                nodes[sample.row] = nodes_[sample.frame];
        }
        for (size_t index = 0; index < nodes.size(); ++index) {
            const RowTotals& row = all.rows[index];
            const uint32_t sampled = std::exchange(nodes[index], none);
            if (row.region == definitions_.idle_region || (row.calls == 0 && row.exclusive == 0)) continue;
            const PathIds ids = ids_of(all.rows, row);
            if (paths_.size() == most_cached_paths) paths_.clear();
            const auto [known, added] = paths_.try_emplace({ids, sampled}, NameTree::root);
            if (const std::vector<std::string> names =
                    added ? names_of(definitions_, ids) : std::vector<std::string>();
                !names.empty()) {
                known->second = caller_of(names.front(), sampled);
                for (const std::string& name : names) known->second = tree_.child(known->second, name);
            }
            nodes[index] = known->second;
        }
        return nodes;
    }

    // A construct has a node of its own, under the function that has it.
    uint32_t node_of(uint32_t frame, bool is_cut, uint32_t construct) {
        if (!is_cut && construct == none) return nodes_[frame];
        const std::vector<uint32_t> path = tree_.path(nodes_[frame]);
        const bool has_construct = construct != none && tree_.parent(construct) != NameTree::root;
        const std::string holder = has_construct ? tree_.name(tree_.parent(construct)) : "";
        uint32_t node = is_cut ? tree_.child(NameTree::root, cut_stack) : NameTree::root;
        bool has_placed = false;
        for (const uint32_t sampled : path) {
            node = tree_.child(node, std::string(tree_.name(sampled)));
            if (tree_.name(sampled) == holder && !std::exchange(has_placed, true))
                node = tree_.child(node, std::string(tree_.name(construct)));
        }
        return node;
    }

    // A row's counts are divided as its CPU time is.
    void add_samples(const LocationSamples& all, const std::vector<uint32_t>& row_nodes,
                     const std::map<uint32_t, Counts>& counts) {
        std::map<std::tuple<uint32_t, uint32_t, bool, CpuState>, double>
            times;                                                 // none is the row of other threads
        std::map<uint32_t, std::array<double, 2>> off_and_on_cpu;  // by group
        for (const Sample& sample : all.samples) {
            const bool is_in_stretch = all.divides_row(sample) && all.rows[sample.row].region == none;
            if (!is_in_stretch && (sample.other_thread == 0 || sample.in_runtime)) continue;
            times[{is_in_stretch ? sample.row : none, sample.frame, sample.is_cut, sample.state}] +=
                sample.seconds;
            if (is_in_stretch)
                off_and_on_cpu[all.groups[sample.row]][sample.is_on_cpu() ? 1 : 0] += sample.seconds;
        }
        for (const auto& [key, time] : times) {
            const auto [row, frame, is_cut, state] = key;
            const uint32_t around = row != none && row_nodes[row] != none ? row_nodes[row] : NameTree::root;
            const bool is_in_construct = around != NameTree::root && all.rows[row].inside != none;
            TreeNode figures{.name = {}, .time = time};
            if (const auto group = row != none ? counts.find(all.groups[row]) : counts.end();
                group != counts.end()) {
                const auto [off_cpu, on_cpu] = off_and_on_cpu[group->first];
                const bool runs = state == CpuState::user || state == CpuState::kernel;
                figures.counts =
                    scaled(group->second, on_cpu > 0 ? (runs ? time / on_cpu : 0) : time / off_cpu);
            }
            add(leaf(frame != none ? node_of(frame, is_cut, is_in_construct ? around : none) : around, state),
                figures);
        }
    }

    // Where most of a function's samples have it.
    struct Usual {
        uint32_t function;
        uint32_t node = none;
        double time = 0;
    };

    const Tables& tables_;
    Report& report_;
    const Definitions& definitions_;
    NameTree tree_;
    std::vector<uint32_t> nodes_;  // by frame
    std::map<std::string, Usual> usual_;
    std::map<std::pair<PathIds, uint32_t>, uint32_t> paths_;
    std::map<uint32_t, double> times_of_rank_;  // by node
};

}  // namespace

void summarise_call_trees(const Tables& tables, Report& report) {
    TreeBuilder builder(tables, report);
    for_each_location_by_rank(
        report, [&](uint32_t location) { builder.add_location(location); },
        [&](uint32_t master) { builder.finish_rank(master); });
    report.top_down = builder.tree().top_down();
    report.bottom_up = builder.tree().bottom_up();
}

}  // namespace rankscope::report

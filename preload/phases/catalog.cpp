#include "preload/phases/catalog.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cstring>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/phases/lookup_table.hpp"
#include "preload/phases/note.hpp"

namespace rankscope::phases {
namespace {

constexpr size_t most_nested = 20'000;

Mutex mutex;
constinit LookupTable<Name, most_names + 1> names;
// The reserve is for each name as an outermost phase.
constinit LookupTable<Phase, most_nested + most_names + 1> phases;

uint64_t hash_of_name(std::string_view name) {
    return XXH3_64bits(name.data(), name.size());
}

uint64_t key_of(uint64_t name_hash, const Phase* enclosing) {
    return name_hash + reinterpret_cast<uintptr_t>(enclosing);
}

// Readers of OTF2 fail on broken UTF-8, and know the regions of MPI and OpenMP by their names.
std::string text_for_archive(std::string_view name) {
    if (name.empty()) return "(unnamed)";
    const std::string quoted = fmt::format("{:?}", name);
    std::string text;
    for (size_t index = 1; index + 1 < quoted.size(); ++index) {
        if (quoted[index] == '\\' && (quoted[index + 1] == '"' || quoted[index + 1] == '\\')) ++index;
        text += quoted[index];
    }
    const bool is_reserved = starts_with_any(text, {"MPI_", "omp_", "!$omp", "THREAD END", "TRACE BUFFER"});
    return is_reserved ? "phase " + text : text;
}

// Null if the last place has just been taken.
const Name* add_name(Thread& thread, std::string_view text) {
    const uint64_t hash = hash_of_name(text);
    thread.off_the_hot_path([&] {
        const std::lock_guard lock(mutex);
        if (names.find(hash) == nullptr && (names.size() < most_names || text == further_names))
            names.set(hash, new Name{hash, text_for_archive(text)});
    });
    return names.find(hash);
}

const Name* find_or_add_name(Thread& thread, std::string_view text) {
    const Name* name = names.find(hash_of_name(text));
    if (name == nullptr && (names.size() < most_names || text == further_names))
        name = add_name(thread, text);
    if (name != nullptr || text == further_names) return name;
    note_once(thread, [] {
        return fmt::format("The program names more than {} phases. The further ones count as '{}'.",
                           most_names, further_names);
    });
    return find_or_add_name(thread, further_names);
}

void add_phase(Process& process, const Name& name, const Phase* enclosing) {
    const std::lock_guard lock(mutex);
    const uint64_t key = key_of(name.hash, enclosing);
    if (phases.find(key) != nullptr || (enclosing != nullptr && phases.size() >= most_nested)) return;
    auto* phase = new Phase{&name, {name.text.c_str(), OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE}, 0};
    phase->site = process.sites().number(phase->region, journal::CodeAddress{}, {journal::CodeAddress{}});
    if (enclosing != nullptr) process.journal().define(journal::NestedPhase{phase->site, enclosing->site});
    phases.set(key, phase);
}

const Phase* find_or_add_phase(Thread& thread, const Name& name, const Phase* enclosing) {
    if (enclosing != nullptr && enclosing->name == &name) return enclosing;  // recursion
    const uint64_t key = key_of(name.hash, enclosing);
    if (phases.find(key) == nullptr && (enclosing == nullptr || phases.size() < most_nested))
        thread.off_the_hot_path([&] { add_phase(thread.process(), name, enclosing); });
    if (const Phase* phase = phases.find(key); phase != nullptr || enclosing == nullptr) return phase;
    note_once(thread, [] {
        return fmt::format(
            "Phases nest in more than {} ways. In further ones, an inner phase does not count for the outer.",
            most_nested);
    });
    return find_or_add_phase(thread, name, nullptr);
}

}  // namespace

const Phase* phase_named(Thread& thread, const char* name, const Phase* enclosing) {
    const std::string_view text = name != nullptr ? std::string_view(name, strnlen(name, longest_name)) : "";
    if (const Phase* phase = phases.find(key_of(hash_of_name(text), enclosing))) [[likely]]
        return phase;
    const Name* known = find_or_add_name(thread, text);
    return known != nullptr ? find_or_add_phase(thread, *known, enclosing) : nullptr;
}

const Phase* same_phase_within(Thread& thread, const Phase& phase, const Phase* enclosing) {
    return find_or_add_phase(thread, *phase.name, enclosing);
}

}  // namespace rankscope::phases

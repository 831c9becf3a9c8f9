// Each library may bring its own OpenMP runtime, as Python's wheels do, and after a tail call the stack does
// not tell who called. So the exports stay unbound, and a call to one points the imports of all libraries at
// entrances that name their runtime. Only the first call after a library was opened comes here.

#include "preload/shim/openmp_routes.hpp"

#include <cstring>

#include "preload/shim/imports.hpp"
#include "preload/shim/openmp_wrappers.hpp"

__thread unsigned rankscope_openmp_copy;

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
extern "C" void* rankscope_openmp_wrappers[];
extern "C" char rankscope_openmp_entrances[][RANKSCOPE_MOST_OPENMP_COPIES][RANKSCOPE_ENTRANCE_SIZE];
#pragma GCC visibility pop

namespace {

// Numbers the copies of libgomp. Past the last number it gives RANKSCOPE_MOST_OPENMP_COPIES.
unsigned number_of_copy(void* library) {
    static void* copies[RANKSCOPE_MOST_OPENMP_COPIES];
    unsigned copy = 0;
    for (; copy < RANKSCOPE_MOST_OPENMP_COPIES; ++copy) {
        void* known = __sync_val_compare_and_swap(&copies[copy], nullptr, library);
        if (known == nullptr || known == library) return copy;
    }
    leave_untraced(Runtime::openmp, "the process has over %u copies of libgomp", copy);
    return copy;
}

// What the callers of one runtime must call, for each slot. Null where the runtime lacks the function.
struct Routes {
    explicit Routes(void* library) {
        const unsigned copy =
            needs_wrappers(library) ? number_of_copy(library) : RANKSCOPE_MOST_OPENMP_COPIES;
        const auto wrap = copy < RANKSCOPE_MOST_OPENMP_COPIES ? wrapper_maker() : nullptr;
        for (size_t index = 0; index < slot_count; ++index) {
            const char* name = rankscope_openmp_slots[index].name;
            targets[index] = dlsym(library, name);
            if (wrap == nullptr || targets[index] == nullptr) continue;
            __atomic_store_n(&rankscope_openmp_wrappers[index], wrap(name, targets[index], library, copy),
                             __ATOMIC_RELEASE);
            targets[index] = rankscope_openmp_entrances[index][copy];
        }
    }

    void* targets[slot_count];
};

bool is_openmp_name(const char* name) {
    return strncmp(name, "GOMP_", 5) == 0 || strncmp(name, "omp_", 4) == 0;
}

// `slot_count` if the shim does not export it.
size_t slot_named(const char* name) {
    if (!is_openmp_name(name)) return slot_count;
    size_t index = 0;
    while (index < slot_count && strcmp(rankscope_openmp_slots[index].name, name) != 0) ++index;
    return index;
}

// A loaded library, and the runtime to which its OpenMP calls go.
class Importer {
public:
    explicit Importer(const LoadedLibrary& library) : library_(library), imports_(library) {}

    bool holds(const void* address) const { return imports_.holds(address); }

    bool imports(const Slot& slot) const {
        bool found = false;
        imports_.each([&](Imports::Import import) { found = found || strcmp(import.name, slot.name) == 0; });
        return found;
    }

    bool needs_routes() const {
        bool found = false;
        each_unrouted([&](void**, size_t) { found = true; });
        return found;
    }

    // The runtime to which its other OpenMP calls are bound, or else the one that the dynamic linker would
    // take. A library's own dependency is not always that: the library that loaded it may have another.
    void* runtime(const Slot& called) const {
        void* bound = nullptr;
        imports_.each([&](Imports::Import import) {
            if (bound != nullptr || !is_openmp_name(import.name)) return;
            void* target = *import.word;
            if (target == nullptr || holds(target) || is_ours(target)) return;
            if (void* library = library_at(target)) bound = dlsym(library, openmp_signature);
        });
        const char* name = called.name;
        each_unrouted([&](void**, size_t slot) { name = rankscope_openmp_slots[slot].name; });
        return library_at(bound != nullptr ? bound : find_next(name, library_.segments.data()));
    }

    void route(const Routes& routes) const {
        // They are gathered first, because that asks the dynamic linker.
        struct {
            void** word;
            void* target;
        } changes[2 * slot_count];
        size_t count = 0;
        each_unrouted([&](void** word, size_t slot) {
            if (routes.targets[slot] != nullptr && count < std::size(changes))
                changes[count++] = {word, routes.targets[slot]};
        });
        // No other thread may protect a page again while this one writes to it.
        LoadedLibrary::under_lock([&] {
            for (const auto& change : std::span(changes, count))
                imports_.overwrite(change.word, change.target);
        });
    }

private:
    // An import that is bound lazily points into its own library until its first call.
    template <typename Visit>
    void each_unrouted(Visit visit) const {
        imports_.each([&](Imports::Import import) {
            const size_t slot = slot_named(import.name);
            if (slot == slot_count) return;
            const auto* target = static_cast<const char*>(*import.word);
            const bool is_entrance = target >= rankscope_openmp_entrances[0][0] &&
                                     target < rankscope_openmp_entrances[slot_count][0];
            if (!is_entrance && (holds(target) || is_ours(target))) visit(import.word, slot);
        });
    }

    const LoadedLibrary& library_;
    Imports imports_;
};

}  // namespace

// The caller is one of the libraries that import the function. The likeliest holds the construct's body.
// Next comes one whose imports had not been redirected yet, and then the one that holds the return address.
void* route_all_libraries(Slot& slot, const void* caller, const void* first_argument) {
    void* target = nullptr;
    int best_claim = 0;
    const bool takes_a_body = strncmp(slot.name, "GOMP_parallel", 13) == 0 ||
                              strncmp(slot.name, "GOMP_task", 9) == 0 ||
                              strncmp(slot.name, "GOMP_teams", 10) == 0;
    LoadedLibrary::each_when_ready([&](const LoadedLibrary& library) {
        const Importer importer(library);
        const bool is_new = importer.needs_routes();
        const bool has_body = takes_a_body && importer.holds(first_argument);
        const int claim = importer.imports(slot) ? 1 + importer.holds(caller) + 2 * is_new + 4 * has_body : 0;
        void* runtime = is_new || claim > best_claim ? importer.runtime(slot) : nullptr;
        if (runtime == nullptr) return;
        const Routes routes(runtime);
        importer.route(routes);
        if (claim > best_claim) {
            best_claim = claim;
            target = routes.targets[&slot - rankscope_openmp_slots];
        }
    });
    return target;
}

}  // namespace rankscope::shim

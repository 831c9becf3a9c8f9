// Makes the wrappers from the table. This one source is compiled against a header of each ABI.

#include <tsl/robin_map.h>

#include "pmpi/files.hpp"
#include "pmpi/lifetime.hpp"
#include "pmpi/neighbours.hpp"
#include "pmpi/one_sided.hpp"
#include "pmpi/open_calls.hpp"
#include "pmpi/persistent.hpp"
#include "pmpi/probes.hpp"
#include "preload/phases/recorder.hpp"
#include "preload/runtime/once.hpp"

// A qualified name is looked for here only if the header has not declared it.
namespace rankscope::mpi::absent {
struct Undeclared;
#define FUNCTION(name, ...) extern Undeclared PMPI_##name;
#include "config/functions/mpi.def"
#undef FUNCTION
}  // namespace rankscope::mpi::absent
using namespace rankscope::mpi::absent;

namespace rankscope::mpi {
namespace {

// The entries that the shim jumps to are many, so they only add what tells them apart.
// The caller comes in three words: a copy of the struct would load two at once, and stall.
template <const auto& body, typename Result, typename... Arguments>
[[gnu::noinline, gnu::flatten]] Result run(Arguments... arguments, const Function& function, Name name,
                                           uintptr_t return_address, uintptr_t stack, uintptr_t frame) {
    const Caller caller{return_address, stack, frame};
    const auto real = reinterpret_cast<Result (*)(Arguments...)>(function.next[name]);
    Thread* thread = recorder_for(function, name, caller);
    if (thread == nullptr) return real(arguments...);
    constexpr bool is_poll = std::is_invocable_v<decltype(body), Poll&, decltype(real), Arguments...>;
    const OpenCall open(*thread, caller, !is_poll);
    if constexpr (is_poll) {
        Poll poll(*thread, function, caller);
        return body(poll, real, arguments...);
    } else {
        Call call(*thread, function, caller);
        return body(call, real, arguments...);
    }
}

template <Function& function, const auto& body, typename Signature>
struct Wrapper;

template <Function& function, const auto& body, typename Result, typename... Arguments>
struct Wrapper<function, body, Result(Arguments...)> {
    template <Name name>
    static Result entry(Arguments... arguments) {
        const auto [return_address, stack, frame] = RANKSCOPE_CALLER;
        return run<body, Result, Arguments...>(arguments..., function, name, return_address, stack, frame);
    }
};

// The library may be newer than the header that this was built with. All of MPI's arguments are integers
// or pointers, so its new functions can still be timed, by passing on as many words as the longest has.
constexpr auto with_unknown_arguments = [](Call& call, auto real, auto... arguments) {
    if (static Once note; note.is_first()) {
        call.thread().off_the_hot_path([&] {
            call.thread().process().note(
                "The program calls MPI functions that are newer than the MPI that rankscope was built with. "
                "They are timed, but their messages are left out; rebuild rankscope with this MPI's mpicc.");
        });
    }
    call.record(journal::MessageOmitted{});
    return real(arguments...);
};

using Word = uintptr_t;

template <Function& function, const auto& body>
struct Wrapper<function, body, Undeclared>
    : Wrapper<function,
              std::get<std::is_same_v<decltype(body), decltype((timed))> ? 0 : 1>(
                  std::tie(timed, with_unknown_arguments)),
              Word(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word)> {};

// MPI_Pcontrol. Other tools take further arguments, such as a region's name, so a few are passed on.
template <Function& function, const auto& body>
struct Wrapper<function, body, int(int, ...)> {
    template <Name name>
    static int entry(int level, Word first, Word second, Word third, Word fourth) {
        const auto real = reinterpret_cast<int (*)(int, ...)>(function.next[name]);
        const Caller caller = RANKSCOPE_CALLER;
        Thread* thread = recorder_for(function, name, caller);
        if (thread != nullptr && phases::take_pcontrol(level, reinterpret_cast<const char*>(first))) {
            const OpenCall unrecorded(*thread, caller, false);
            return real(level, first, second, third, fourth);
        }
        std::optional<OpenCall> open;
        std::optional<Call> call;
        if (thread != nullptr) open.emplace(*thread, caller, true);
        if (level == 1) scope::set_paused(thread, false);
        if (thread != nullptr) call.emplace(*thread, function, caller);
        const int result = real(level, first, second, third, fourth);
        call.reset();
        if (level == 0) scope::set_paused(thread, true);
        return result;
    }
};

#define FUNCTION(name, group, role, ...)                                                           \
    constinit Function function_##name{{"MPI_" #name, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_##role}, \
                                       Group::group};
#include "config/functions/mpi.def"
#undef FUNCTION

struct Row {
    Function* function;
    void* entries[2];  // by Name
};

template <Function& function, const auto& body, typename Signature>
Row row() {
    using Entries = Wrapper<function, body, Signature>;
    return {&function,
            {reinterpret_cast<void*>(&Entries::template entry<standard_name>),
             reinterpret_cast<void*>(&Entries::template entry<profiling_name>)}};
}

tsl::robin_map<std::string_view, Row> make_table() {
    const Row rows[] = {
#define FUNCTION(name, group, role, ...) row<function_##name, __VA_ARGS__, decltype(::PMPI_##name)>(),
#include "config/functions/mpi.def"
#undef FUNCTION
    };
    tsl::robin_map<std::string_view, Row> table;
    for (const Row& each : rows) {
        each.function->treatment = scope::configured_treatment(*each.function);
        table.emplace(each.function->region.name, each);
    }
    return table;
}

}  // namespace
}  // namespace rankscope::mpi

void* rankscope_wrap_mpi(const char* export_name, void* next) {
    using namespace rankscope::mpi;
    const rankscope::Undisturbed undisturbed;
    static const auto& table = *new auto(make_table());
    const Name name = *export_name == 'P' ? profiling_name : standard_name;
    const Row& row = table.at(name == profiling_name ? export_name + 1 : export_name);
    Function& function = *row.function;
    if (function.group == Group::query && function.treatment != Treatment::recorded) return next;
    function.next[name] = next;
    return row.entries[name];
}

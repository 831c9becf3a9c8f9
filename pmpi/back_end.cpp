// Makes the wrappers from the table. This one source is compiled against each MPI's own header.

#include <dlfcn.h>

#include "pmpi/admission.hpp"
#include "pmpi/collectives.hpp"
#include "pmpi/completion.hpp"
#include "pmpi/constructors.hpp"
#include "pmpi/lifetime.hpp"
#include "pmpi/point_to_point.hpp"

namespace rankscope::mpi {
namespace {

struct Function {
    Region region;
    // By Name. MPI_X goes on to the next MPI_X, so that another preloaded tool still sees it.
    void* next[2];
};

template <Function& function, const auto& body, typename Signature>
struct Wrapper;

template <Function& function, const auto& body, typename Result, typename... Arguments>
struct Wrapper<function, body, Result(Arguments...)> {
    template <Name name>
    static Result entry(Arguments... arguments) {
        const auto real = reinterpret_cast<Result (*)(Arguments...)>(function.next[name]);
        const Caller caller = RANKSCOPE_CALLER;
        Thread* thread = admit(function.region, name, caller);
        if (thread == nullptr) return real(arguments...);
        Call call(*thread, function.region, caller);
        return body(call, real, arguments...);
    }

    static void* wrap(Name name, void* next) {
        function.next[name] = next;
        return reinterpret_cast<void*>(name == standard_name ? &entry<standard_name>
                                                             : &entry<profiling_name>);
    }
};

#define FUNCTION(name, role, ...) \
    constinit Function function_##name{{"MPI_" #name, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_##role}, {}};
#include "pmpi/functions.def"
#undef FUNCTION

struct Row {
    std::string_view name;
    void* (*wrap)(Name, void* next);
};

constexpr Row table[] = {
#define FUNCTION(name, role, ...) \
    {"MPI_" #name, Wrapper<function_##name, __VA_ARGS__, decltype(::PMPI_##name)>::wrap},
#include "pmpi/functions.def"
#undef FUNCTION
};

Library find_queries(void* handle) {
    Library found{};
#define QUERY(name) found.name = reinterpret_cast<decltype(found.name)>(dlsym(handle, "PMPI_" #name));
    RANKSCOPE_MPI_QUERIES(QUERY)
#undef QUERY
    return found;
}

}  // namespace
}  // namespace rankscope::mpi

void* rankscope_wrap_mpi(const char* export_name, void* next, void* handle) {
    using namespace rankscope::mpi;
    if (library.Type_size_x == nullptr) library = find_queries(handle);
    const Name name = *export_name == 'P' ? profiling_name : standard_name;
    const std::string_view function = name == profiling_name ? export_name + 1 : export_name;
    for (const Row& row : table) {
        if (row.name == function) return row.wrap(name, next);
    }
    return next;
}

// Makes the wrappers from the table, and puts them in place once the process has its first recorder.

#include <fcntl.h>
#include <sys/uio.h>

#include <cstdarg>

#include "preload/files/bodies.hpp"
#include "preload/files/redirect.hpp"
#include "preload/files/small_calls.hpp"
#include "preload/files/stack_room.hpp"
#include "preload/runtime/once.hpp"
#include "preload/runtime/settings.hpp"

// A va_list has attributes, which a template's argument does not need.
#pragma GCC diagnostic ignored "-Wignored-attributes"

namespace rankscope::files {
namespace {

struct Function {
    Region region;
    void* next = nullptr;
};

template <Function& function, const auto& body, typename Signature>
struct Wrapper;

template <Function& function, const auto& body, typename Result, typename... Arguments>
struct Wrapper<function, body, Result(Arguments...)> {
    [[gnu::flatten]] static Result entry(Arguments... arguments) {
        Call call(function.region, RANKSCOPE_CALLER);
        return body(call, reinterpret_cast<Result (*)(Arguments...)>(function.next), arguments...);
    }
};

// NOLINTBEGIN(cert-dcl50-cpp): they stand in for variadic functions
template <Function& function, const auto& body, typename... Leading>
struct FormattedWrapper {
    [[gnu::flatten]] static int entry(Leading... leading, const char* format, ...) {
        Call call(function.region, RANKSCOPE_CALLER);
        va_list rest;
        va_start(rest, format);
        const auto real = reinterpret_cast<int (*)(Leading..., const char*, va_list)>(function.next);
        const int result = body(call, real, leading..., format, rest);
        va_end(rest);
        return result;
    }
};

template <Function& function, typename... Leading>
struct OpenWrapper {
    [[gnu::flatten]] static int entry(Leading... leading, const char* path, int flags, ...) {
        Call call(function.region, RANKSCOPE_CALLER);
        va_list rest;
        va_start(rest, flags);
        const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
        const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
        va_end(rest);
        const auto real = reinterpret_cast<int (*)(Leading..., const char*, int, ...)>(function.next);
        return open_file(call, real, leading..., path, flags, mode);
    }
};
// NOLINTEND(cert-dcl50-cpp)

template <typename Body>
constexpr Function function_with(const char* name, const Body&) noexcept {
    constexpr bool moves_no_data =
        journal::OneOf<const Body, decltype(open_file), decltype(close_file), decltype(metadata)>;
    return {{name, OTF2_PARADIGM_NONE,
             moves_no_data ? OTF2_REGION_ROLE_FILE_IO_METADATA : OTF2_REGION_ROLE_FILE_IO}};
}

#define FUNCTION(symbol, name, body, ...) constinit Function of##symbol = function_with(#name, body);
#define FORMATTED(symbol, form, name, body, ...) FUNCTION(symbol, name, body)
#define OPEN(symbol, name, ...) FUNCTION(symbol, name, open_file)
#include "preload/files/functions.def"
#undef FUNCTION
#undef FORMATTED
#undef OPEN

void start(Process& process) {
#define ROW(symbol, goes_on_to, ...) \
    {#symbol, #goes_on_to, reinterpret_cast<void*>(&__VA_ARGS__::entry), &of##symbol.next},
#define FUNCTION(symbol, name, body, ...) ROW(symbol, symbol, Wrapper<of##symbol, body, __VA_ARGS__>)
#define FORMATTED(symbol, form, name, body, ...) \
    ROW(symbol, form, FormattedWrapper<of##symbol, body __VA_OPT__(, ) __VA_ARGS__>)
#define OPEN(symbol, name, ...) ROW(symbol, symbol, OpenWrapper<of##symbol __VA_OPT__(, ) __VA_ARGS__>)
    static Redirection table[] = {
#include "preload/files/functions.def"
    };
    redirect_imports(table, process);
}

void create_state(Thread& thread) {
    if (!settings().recording.files) return;
    thread.state<ThreadState>().small_calls = new SmallCalls(thread.process().clock().ns_per_tick());
    stack_room.find_bounds();
    if (static Once once; once.is_first()) start(thread.process());
}

constexpr Source source{.create_state = create_state, .destroy_state = [](Thread& thread) {
                            delete thread.state<ThreadState>().small_calls;
                        }};
const SourceRegistration registration(Source::files, source);

}  // namespace
}  // namespace rankscope::files

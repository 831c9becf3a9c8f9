#pragma once

// A function's *body* is a callable (Call&, real function, its arguments...), and serves a family of them.

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "preload/files/call.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::files {

// The first argument of that type, or else `otherwise`.
template <typename Type>
Type first_of_type(Type otherwise) {
    return otherwise;
}
template <typename Type>
Type first_of_type(Type otherwise, auto first, auto... rest) {
    if constexpr (std::is_same_v<decltype(first), Type>) {
        return first;
    } else {
        return first_of_type<Type>(otherwise, rest...);
    }
}

// This is fileno, without its errno. A stream in memory has no descriptor.
inline int descriptor_of(const FILE* stream) {
    constexpr int is_file_buffer = 0x2000;  // part of glibc's ABI
    return stream != nullptr && (stream->_flags & is_file_buffer) != 0 ? stream->_fileno : -1;
}
inline int descriptor_of(int descriptor) {
    return descriptor;
}
inline int descriptor_of(DIR* directory) {
    return directory != nullptr ? dirfd(directory) : -1;
}

template <typename File>
inline constexpr Call::Library library_of = std::is_pointer_v<File> ? Call::stdio : Call::posix;

inline Call::Size size_of(uint64_t bytes) {
    return bytes < 64 * 1024 ? Call::small : Call::may_be_long;
}

inline uint64_t unless_failed(int64_t bytes) {
    return std::max<int64_t>(bytes, 0);
}

// Begins a call on the stream among the arguments, or on the standard output.
inline void begin_on_stream(Call& call, Call::Size size, auto... arguments) {
    call.begin(descriptor_of(first_of_type(stdout, arguments...)), Call::stdio, size);
}

// The third argument is a number of bytes, or of buffers.
template <Operation operation>
inline constexpr auto transfer =
    [](Call& call, auto real, int descriptor, auto data, auto size, auto... rest) {
        call.begin(descriptor, Call::posix, size_of(size));
        const ssize_t result = real(descriptor, data, size, rest...);
        call.end(operation, unless_failed(result));
        return result;
    };

// The last three arguments are an item's size, a count and the stream.
template <Operation operation>
inline constexpr auto items = [](Call& call, auto real, auto... arguments) {
    const std::tuple all(arguments...);
    const size_t size = std::get<sizeof...(arguments) - 3>(all);
    begin_on_stream(call, size_of(size * std::get<sizeof...(arguments) - 2>(all)), arguments...);
    const size_t result = real(arguments...);
    call.end(operation, result * size);
    return result;
};

// The result is the number of bytes.
template <Operation operation>
inline constexpr auto text = [](Call& call, auto real, auto... arguments) {
    begin_on_stream(call, Call::small, arguments...);
    const auto result = real(arguments...);
    call.end(operation, unless_failed(result));
    return result;
};

// Without a stream it is puts, which adds a newline.
inline constexpr auto put_string = [](Call& call, auto real, const char* string, auto... stream) {
    begin_on_stream(call, Call::small, stream...);
    const int result = real(string, stream...);
    call.end(Operation::write, result >= 0 ? std::strlen(string) + 1 - sizeof...(stream) : 0);
    return result;
};

inline constexpr auto get_string = [](Call& call, auto real, auto... arguments) {
    begin_on_stream(call, Call::small, arguments...);
    char* result = real(arguments...);
    call.end(Operation::read, result != nullptr ? std::strlen(result) : 0);
    return result;
};

// The test of the buffer is that of glibc's own inline getc_unlocked and putc_unlocked.
template <Operation operation>
inline constexpr auto character = [](Call& call, auto real, auto... arguments) {
    const FILE* stream = first_of_type(stdout, arguments...);
    const bool is_buffered = operation == Operation::read ? stream->_IO_read_ptr < stream->_IO_read_end
                                                          : stream->_IO_write_ptr < stream->_IO_write_end;
    if (is_buffered && call.count_buffered_character(descriptor_of(stream))) return real(arguments...);
    begin_on_stream(call, Call::small, arguments...);
    const int result = real(arguments...);
    call.end(operation, result != EOF ? 1 : 0);
    return result;
};

// Only the buffer tells how much was read. It is taken to have been filled again once at most.
inline constexpr auto scan = [](Call& call, auto real, FILE* stream, auto... rest) {
    const char* const start = stream->_IO_read_ptr;
    const char* const end = stream->_IO_read_end;
    begin_on_stream(call, Call::small, stream);
    const int result = real(stream, rest...);
    const char* const next = stream->_IO_read_ptr;
    const bool was_filled = stream->_IO_read_end != end || next < start;
    call.end(Operation::read,
             unless_failed(was_filled ? end - start + (next - stream->_IO_read_base) : next - start));
    return result;
};

// A stream is also flushed by a seek.
template <Call::Size size>
inline constexpr auto flush = [](Call& call, auto real, auto file, auto... rest) {
    call.begin(descriptor_of(file), library_of<decltype(file)>, size);
    const int result = real(file, rest...);
    call.end(Operation::flush);
    return result;
};

// For freopen, the stream's old descriptor is used again.
inline constexpr auto open_file = [](Call& call, auto real, auto... arguments) {
    call.begin_on_path(first_of_type<const char*>(nullptr, arguments...), Call::may_be_long);
    const auto result = real(arguments...);
    call.end_opening(descriptor_of(result), library_of<decltype(result)>);
    return result;
};

inline constexpr auto close_file = [](Call& call, auto real, auto file) {
    call.begin_closing(descriptor_of(file));
    const int result = real(file);
    call.end(Operation::close);
    return result;
};

// These three are not recorded. They give out a number that may have been a file's, whose closing was not
// seen.
inline constexpr auto new_descriptor = [](Call&, auto real, auto... arguments) {
    const auto result = real(arguments...);
    release(descriptor_of(result));
    return result;
};

inline constexpr auto new_pair = [](Call&, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result != 0) return result;
    const int* pair = first_of_type<int*>(nullptr, arguments...);
    release(pair[0]);
    release(pair[1]);
    return result;
};

// fcntl is variadic. The C library too takes its last argument as a pointer, whatever was passed.
inline constexpr auto control = [](Call&, auto real, int descriptor, int command, void* argument) {
    const auto variadic = reinterpret_cast<int (*)(int, int, ...)>(reinterpret_cast<void*>(real));
    const int result = variadic(descriptor, command, argument);
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) release(result);
    return result;
};

// It has a path, but no open file.
inline constexpr auto metadata = [](Call& call, auto real, auto... arguments) {
    call.begin_on_path(first_of_type<const char*>(nullptr, arguments...), Call::small);
    const int result = real(arguments...);
    call.end(Operation::none);
    return result;
};

}  // namespace rankscope::files
#pragma GCC visibility pop

#include "preload/runtime/python.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <span>
#include <vector>

#include "preload/runtime/settings.hpp"

namespace rankscope {
namespace {

using python::AddressRange;

std::atomic<uint64_t> main_interpreter_state = 0;

template <typename Pointer>
bool look_up(Pointer& pointer, const char* name) {
    pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
    return pointer != nullptr;
}

struct Segment {
    AddressRange range;
    uint32_t flags;
};

// Of the program or library that holds `address`.
std::vector<Segment> segments_around(uint64_t address) {
    std::vector<Segment> segments;
    auto is_found = [&](const dl_phdr_info& info) {
        segments.clear();
        for (const ElfW(Phdr) & header : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
            const uint64_t begin = info.dlpi_addr + header.p_vaddr;
            if (header.p_type == PT_LOAD)
                segments.push_back({{begin, begin + header.p_filesz}, header.p_flags});
        }
        return std::ranges::any_of(segments, [&](const Segment& each) { return each.range.holds(address); });
    };
    dl_iterate_phdr([](dl_phdr_info* info, size_t,
                       void* data) { return (*static_cast<decltype(is_found)*>(data))(*info) ? 1 : 0; },
                    &is_found);
    return segments;
}

// By the tables for unwinding, which even a stripped interpreter has.
AddressRange function_at(uint64_t begin) {
    constexpr uint64_t step = 4;
    const auto is_inside = [&](uint64_t size) {
        return _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(begin + size)) ==
               reinterpret_cast<void*>(begin);
    };
    uint64_t size = 0;
    for (uint64_t more = 1 << 20; more >= step; more /= 2) size += is_inside(size + more) ? more : 0;
    return {begin, begin + size + step};
}

// A module that is built in has no symbols. Its table of methods has each one's name, address and
// documentation.
[[gnu::no_sanitize("address", "thread")]] void find_pickle(const std::vector<Segment>& segments,
                                                           python::Interpreter& interpreter) {
    struct Method {
        const char* name;
        uint64_t function;
        uint64_t flags;
        const char* documentation;
    };
    const auto text_at = [&](const char* text) {
        const auto address = reinterpret_cast<uint64_t>(text);
        for (const Segment& segment : segments) {
            if (segment.range.holds(address))
                return std::string_view(text,
                                        strnlen(text, std::min<uint64_t>(segment.range.end - address, 256)));
        }
        return std::string_view();
    };
    constexpr uint64_t fast_call_with_keywords = 0x82;
    for (const Segment& segment : segments) {
        if ((segment.flags & PF_W) == 0) continue;
        for (uint64_t at = (segment.range.begin + 7) / 8 * 8; at + sizeof(Method) <= segment.range.end;
             at += 8) {
            const auto& method = *reinterpret_cast<const Method*>(at);
            if (method.flags != fast_call_with_keywords || !interpreter.code.holds(method.function)) continue;
            const std::string_view name = text_at(method.name);
            if ((name == "dumps" || name == "loads") &&
                text_at(method.documentation).find("fix_imports") != name.npos)
                (name == "dumps" ? interpreter.dumps : interpreter.loads) = function_at(method.function);
        }
    }
}

// Python knows a thread by its pthread_t, which leads to the C library's struct for it.
[[gnu::no_sanitize("address", "thread")]] int32_t find_id_in_pthread() {
    constexpr int32_t searched = 256;
    const auto* words = reinterpret_cast<const pid_t*>(pthread_self());
    const long id = syscall(SYS_gettid);
    int32_t index = 0;
    while (index < searched && words[index] != id) ++index;
    return index * static_cast<int32_t>(sizeof(pid_t));
}

// Structs may change until a version's first release candidate. A build without the GIL has larger objects,
// which shows in what its type of code objects seems to say of their size.
const python::Layout* known_layout(const char* version, const char* code_type) {
    int minor = 0;
    char stage = ' ';
    if (sscanf(version, "3.%d.%*d%c", &minor, &stage) < 1 || stage == 'a' || stage == 'b') return nullptr;
    const python::Layout* layout = sizeof(void*) == 8 ? python::layout_of(minor) : nullptr;
    if (layout == nullptr || code_type == nullptr) return nullptr;
    int64_t size = 0;
    std::memcpy(&size, code_type + python::Layout::type_size, sizeof size);
    return size == layout->code.size ? layout : nullptr;
}

}  // namespace

const Python& Python::get() {
    static const Python* const found = new Python;
    return *found;
}

Python::Python() {
    const char* (*get_version)() = nullptr;
    const char* code_type = nullptr;
    const char* evaluation = nullptr;
    const bool is_there = settings().python_frames && look_up(get_version, "Py_GetVersion");
    const bool is_whole =
        is_there && look_up(code_type, "PyCode_Type") && look_up(evaluation, "_PyEval_EvalFrameDefault") &&
        look_up(this_threads_state_, "PyGILState_GetThisThreadState") &&
        look_up(main_state_, "PyInterpreterState_Main") &&
        (look_up(is_finalizing_, "Py_IsFinalizing") || look_up(is_finalizing_, "_Py_IsFinalizing"));
    dlerror();
    if (!is_there) return;
    const std::string version = get_version();
    if (is_whole) layout_ = known_layout(version.c_str(), code_type);
    if (layout_ == nullptr) {
        problem_ = fmt::format(
            "rankscope cannot read the frames of Python {}{}, so call paths and samples have native frames "
            "only.",
            version.substr(0, version.find(' ')),
            version.find("free-threading") != version.npos ? " without the GIL" : "");
        return;
    }
    interpreter_.minor = layout_->minor;
    interpreter_.code_type = reinterpret_cast<uint64_t>(code_type);
    interpreter_.state_pointer = reinterpret_cast<uint64_t>(&main_interpreter_state);
    interpreter_.id_in_pthread = find_id_in_pthread();
    interpreter_.evaluation = function_at(reinterpret_cast<uint64_t>(evaluation));
    const std::vector<Segment> segments = segments_around(interpreter_.evaluation.begin);
    interpreter_.code = {segments.front().range.begin, segments.back().range.end};
    find_pickle(segments, interpreter_);
    publish_state();
}

void Python::publish_state() const {
    main_interpreter_state = main_state_();
}

}  // namespace rankscope

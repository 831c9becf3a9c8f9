#include "config/python/mixed_stack.hpp"

#include <optional>

#include "config/system/symbols/module_kinds.hpp"

namespace rankscope::python {
namespace {

constexpr const char* pickling = "pickling in mpi4py";

enum class Kind { extension, c_library, interpreter, evaluation, pickle, mpi4py };

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

Kind kind_of(const Interpreter& interpreter, const NativeFrame& frame) {
    if (interpreter.evaluation.holds(frame.address)) return Kind::evaluation;
    if (interpreter.dumps.holds(frame.address) || interpreter.loads.holds(frame.address)) return Kind::pickle;
    if (interpreter.code.holds(frame.address)) return Kind::interpreter;
    const std::string_view name = frame.module.substr(frame.module.rfind('/') + 1);
    if (name.starts_with("_pickle.")) return Kind::pickle;
    if (name.starts_with("MPI.") && contains(frame.module, "/mpi4py/")) return Kind::mpi4py;
    // Which standard modules are built in differs from build to build, so all count as the interpreter.
    if (contains(frame.module, "/lib-dynload/") || starts_with_any(name, {"libffi", "_cffi_backend"}))
        return Kind::interpreter;
    // The companion has the files' real names, which before glibc 2.34 are like libm-2.28.so.
    const bool is_libc = is_c_library(name) || is_dynamic_linker(name) ||
                         starts_with_any(name, {"libm.so", "libm-2.", "[vdso", "linux-vdso"});
    return is_libc ? Kind::c_library : Kind::extension;
}

// The C library's work counts as its caller's.
std::vector<Kind> kinds_of(const Interpreter& interpreter, std::span<const NativeFrame> native) {
    std::vector<Kind> kinds(native.size());
    Kind caller = Kind::interpreter;
    for (size_t index = native.size(); index-- > 0;) {
        const Kind kind = kind_of(interpreter, native[index]);
        const Kind on_behalf = caller == Kind::extension ? Kind::extension : Kind::interpreter;
        caller = kinds[index] = kind == Kind::c_library ? on_behalf : kind;
    }
    return kinds;
}

// The outermost frame of the pickle module that mpi4py has called.
std::optional<size_t> find_pickling(const std::vector<Kind>& kinds) {
    std::optional<size_t> pickle;
    for (size_t index = 0; index < kinds.size(); ++index) {
        if (kinds[index] == Kind::mpi4py && pickle) return pickle;
        if (kinds[index] == Kind::evaluation) pickle.reset();
        if (kinds[index] == Kind::pickle) pickle = index;
    }
    return std::nullopt;
}

// Code that only starts the script, imports its modules, or passes its calls on. Frozen modules have no file
// to look at.
bool is_machinery(const Line& line) {
    return line.file.starts_with("<frozen ") || line.file.ends_with("/runpy.py") ||
           contains(line.file, "-packages/mpi4py/");
}

}  // namespace

std::vector<MixedFrame> mix(const Interpreter& interpreter, std::span<const NativeFrame> native, bool is_cut,
                            std::span<const Line> lines) {
    const std::vector<Kind> kinds = kinds_of(interpreter, native);
    const std::optional<size_t> pickle = find_pickling(kinds);
    const bool has_other_code = !std::ranges::all_of(lines, is_machinery);
    size_t last_evaluation = native.size();
    for (size_t index = 0; index < native.size() && !is_cut; ++index) {
        if (kinds[index] == Kind::evaluation) last_evaluation = index;
    }

    std::vector<MixedFrame> mixed;
    auto next = lines.begin();
    const auto take_lines = [&](bool all) {
        for (bool more = true; more && next != lines.end(); ++next) {
            if (!has_other_code || !is_machinery(*next)) mixed.emplace_back(*next);
            more = all || !next->is_entry;
        }
    };
    for (size_t index = 0; index < native.size(); ++index) {
        if (kinds[index] == Kind::extension) mixed.emplace_back(index);
        if (kinds[index] == Kind::evaluation) take_lines(index == last_evaluation);
        if (index == pickle) mixed.clear();
    }
    take_lines(true);
    if (const Line* call = pickle && !mixed.empty() ? std::get_if<Line>(&mixed.front()) : nullptr)
        mixed.insert(mixed.begin(), Line{call->file, pickling, call->number, true});
    return mixed;
}

}  // namespace rankscope::python

#include "config/system/symbols/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "config/system/symbols/function_starts.hpp"

namespace rankscope::symbols {
namespace {

template <typename Value>
struct Range {
    uint64_t begin;
    uint64_t end;
    Value value;
};

template <typename Value>
void sort_ranges(std::vector<Range<Value>>& ranges) {
    std::stable_sort(ranges.begin(), ranges.end(),
                     [](const auto& a, const auto& b) { return a.begin < b.begin; });
}

template <typename Value>
Value* find_range(std::vector<Range<Value>>& sorted, uint64_t address) {
    auto after = std::upper_bound(sorted.begin(), sorted.end(), address,
                                  [](uint64_t wanted, const auto& range) { return wanted < range.begin; });
    return after != sorted.begin() && address < (after - 1)->end ? &(after - 1)->value : nullptr;
}

void add_ranges(Dwarf_Die die, std::vector<Range<Dwarf_Die>>& ranges) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
        // Code that the linker dropped is left at address 0.
        if (begin != 0) ranges.push_back({begin, end, die});
    }
}

// Callers come before what was inlined into them.
void add_functions(Dwarf_Die parent, std::vector<Range<Dwarf_Die>>& functions) {
    Dwarf_Die die;
    for (int missing = dwarf_child(&parent, &die); missing == 0; missing = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) add_ranges(die, functions);
        add_functions(die, functions);
    }
}

// Drops what the compiler added for a clone, such as ".cold" and "._omp_fn.0", and demangles.
std::string readable(std::string_view symbol) {
    std::string name(symbol.starts_with('.') ? symbol : symbol.substr(0, symbol.find_first_of(".@")));
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, decltype(&free)> plain(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), free);
    return plain ? plain.get() : name;
}

std::string_view text_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
    return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
    return number;
}

// C++ has its scopes in the linkage name only; Fortran's is best left out.
std::string function_name(Dwarf_Die& die) {
    const std::string_view linkage = text_of(die, DW_AT_linkage_name);
    return readable(linkage.starts_with("_Z") ? linkage : text_of(die, DW_AT_name));
}

Frame place(Dwarf_Die& unit, const char* file, Dwarf_Word line) {
    if (file == nullptr || line == 0) return {};
    const auto path = std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / file;
    return {"", (*file == '/' || *file == '.' ? std::filesystem::path(file) : path).lexically_normal(),
            static_cast<uint32_t>(line)};
}

Frame place(Dwarf_Die& unit, Dwarf_Line* row) {
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
    return place(unit, dwarf_linesrc(row, nullptr, nullptr), line);
}

Frame place_of_call(Dwarf_Die& unit, Dwarf_Die& inlined) {
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
    return place(unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr),
                 number_of(inlined, DW_AT_call_line));
}

const Dwfl_Callbacks on_this_host = {nullptr, dwfl_build_id_find_debuginfo, nullptr, nullptr};
const Dwfl_Callbacks everywhere = {nullptr, dwfl_standard_find_debuginfo, nullptr, nullptr};

}  // namespace

// libdw's own look-ups go through all symbols, or all of a unit, for each address.
struct Module::Index {
    std::unique_ptr<Dwfl, decltype(&dwfl_end)> session{nullptr, dwfl_end};
    std::vector<Range<const char*>> symbols;
    std::vector<Range<Dwarf_Die>> units;
    std::map<Dwarf_Off, std::vector<Range<Dwarf_Die>>> functions_by_unit;
    FunctionStarts function_starts;
    Dwarf_Addr dwarf_bias = 0;
    bool is_found = false;

    void add_symbols(Dwfl_Module* module) {
        for (int index = 0, count = dwfl_module_getsymtab(module); index < count; ++index) {
            GElf_Sym symbol;
            GElf_Addr address = 0;
            const char* name =
                dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
            if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
                symbols.push_back({address, address + symbol.st_size, name});
            }
        }
        sort_ranges(symbols);
    }

    // Clang writes no .debug_aranges, so each unit is asked for its own.
    void add_units(Dwfl_Module* module) {
        for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &dwarf_bias)) != nullptr;) {
            add_ranges(*unit, units);
        }
        sort_ranges(units);
    }

    // The innermost first, up to the one that was not inlined.
    std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, uint64_t address) {
        const auto [entry, added] = functions_by_unit.try_emplace(dwarf_dieoffset(&unit));
        if (added) add_functions(unit, entry->second);
        std::vector<Dwarf_Die> found;
        for (auto range = entry->second.rbegin(); range != entry->second.rend(); ++range) {
            if (address < range->begin || address >= range->end) continue;
            found.push_back(range->value);
            if (dwarf_tag(&range->value) == DW_TAG_subprogram) break;
        }
        return found;
    }
};

Module::Module(const std::string& path, const std::string& build_id, Search search)
    : index_(std::make_unique<Index>()) {
    index_->session.reset(dwfl_begin(search == Search::everywhere ? &everywhere : &on_this_host));
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) return;
    Dwfl_Module* module = dwfl_report_elf(index_->session.get(), path.c_str(), path.c_str(), -1, 0, true);
    if (module == nullptr || dwfl_report_end(index_->session.get(), nullptr, nullptr) != 0) return;
    const unsigned char* bits = nullptr;
    GElf_Addr address = 0;
    const int size = std::max(dwfl_module_build_id(module, &bits, &address), 0);
    if (build_id_text(bits, size) != build_id) return;
    index_->is_found = true;
    index_->add_symbols(module);
    index_->function_starts = FunctionStarts(dwfl_module_getelf(module, &address));
    // Unpacking the C library's lines would add 40 ms to the end of each job in which it was sampled.
    if (search == Search::everywhere || file_name(path) != "libc.so.6") index_->add_units(module);
}

Module::~Module() = default;

bool Module::is_found() const {
    return index_->is_found;
}

bool Module::defines(std::string_view function) const {
    return std::ranges::any_of(index_->symbols, [&](const auto& symbol) { return symbol.value == function; });
}

std::vector<Frame> Module::frames_at(uint64_t address) {
    std::vector<Frame> frames(1);
    const uint64_t in_dwarf = address - index_->dwarf_bias;
    if (Dwarf_Die* unit = find_range(index_->units, in_dwarf)) {
        frames.back() = place(*unit, dwarf_getsrc_die(unit, in_dwarf));
        for (Dwarf_Die& function : index_->functions_at(*unit, in_dwarf)) {
            frames.back().function = function_name(function);
            if (dwarf_tag(&function) == DW_TAG_inlined_subroutine)
                frames.push_back(place_of_call(*unit, function));
        }
    }
    // A function local to its file has no linkage name in DWARF, but its symbol is as good.
    const char** symbol = find_range(index_->symbols, address);
    if (symbol != nullptr &&
        (frames.back().function.empty() || std::string_view(*symbol).starts_with("_Z"))) {
        frames.back().function = readable(*symbol);
    }
    return frames;
}

uint64_t Module::function_start(uint64_t address) const {
    return index_->function_starts.before(address);
}

Frame Module::opening_of(uint64_t address) {
    Frame outermost = frames_at(address).back();
    const uint64_t in_dwarf = address - index_->dwarf_bias;
    Dwarf_Die* unit = find_range(index_->units, in_dwarf);
    Dwarf_Lines* rows = nullptr;
    size_t count = 0;
    if (unit == nullptr || dwarf_getsrclines(unit, &rows, &count) != 0) return outermost;
    // Several rows share the address. The first is the function's own, and libdw gives the last.
    for (size_t index = 0; index < count; ++index) {
        Dwarf_Line* row = dwarf_onesrcline(rows, index);
        Dwarf_Addr at = 0;
        bool is_end = false;
        if (dwarf_lineaddr(row, &at) == 0 && at == in_dwarf && dwarf_lineendsequence(row, &is_end) == 0 &&
            !is_end) {
            const Frame first = place(*unit, row);
            return {outermost.function, first.file, first.line};
        }
    }
    return outermost;
}

}  // namespace rankscope::symbols

#include "preload/runtime/modules.hpp"

#include <link.h>

#include <cstring>
#include <set>
#include <span>

#include "config/system/symbols/names.hpp"

namespace rankscope {
namespace {

std::string build_id(const dl_phdr_info& info) {
    for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        const size_t alignment = std::max<size_t>(segment.p_align, 4);
        auto aligned = [&](size_t size) { return (size + alignment - 1) / alignment * alignment; };
        const char* start = reinterpret_cast<const char*>(info.dlpi_addr + segment.p_vaddr);
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
            const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(start + at);
            const size_t contents = aligned(at + sizeof note + note.n_namesz);
            if (contents + note.n_descsz > segment.p_memsz) break;
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
                std::memcmp(start + at + sizeof note, "GNU", 4) == 0) {
                return symbols::build_id_text(start + contents, note.n_descsz);
            }
            at = aligned(contents + note.n_descsz);
        }
    }
    return "";
}

unsigned long long count_loads_and_unloads() {
    unsigned long long count = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* result) {
            *static_cast<unsigned long long*>(result) = info->dlpi_adds + info->dlpi_subs;
            return 1;
        },
        &count);
    return count;
}

MappedFile file_of(const dl_phdr_info& info, const std::map<uintptr_t, MappedFile>& files) {
    const auto address = reinterpret_cast<uintptr_t>(info.dlpi_phdr);
    const auto found = files.upper_bound(address);
    if (found != files.end() && found->second.begin <= address && found->second.inode != 0)
        return found->second;
    const AskingFileSystem asking;
    std::error_code unreadable;
    const std::string path = *info.dlpi_name != '\0' ? info.dlpi_name : "/proc/self/exe";
    const std::string full_path = std::filesystem::canonical(path, unreadable);
    return {0, 0, unreadable ? path : full_path};
}

}  // namespace

Modules::Modules(journal::JournalWriter& journal, std::filesystem::path directory_for_copies, uint32_t ranks)
    : journal_(journal),
      directory_for_copies_(std::move(directory_for_copies)),
      check_period_(ModuleFile::check_period(ranks)) {}

void Modules::refresh() {
    mappings_.clear();
    std::optional<std::map<uintptr_t, MappedFile>> files;
    std::set<const Module*> loaded;
    auto add = [&](const dl_phdr_info& info) {
        // No library comes or goes while they are being listed.
        if (!files) files = MappedFile::all();
        const MappedFile file = file_of(info, *files);
        const std::string id = build_id(info);
        const bool is_program = *info.dlpi_name == '\0';
        const auto [entry, added] = modules_.try_emplace(fmt::format("{} {} {}", file.path, id, file.inode));
        Module& module = entry->second;
        if (added) module = {{0, file.path, id}, is_program ? "" : symbols::file_name(info.dlpi_name), {}};
        if (!module.file && file.inode != 0 && (id.empty() || !file.is_installed())) {
            const AskingFileSystem asking;
            module.file.emplace(file, is_program ? "/proc/self/exe" : "");
        }
        loaded.insert(&module);
        for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
            if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
            const uintptr_t begin = info.dlpi_addr + segment.p_vaddr;
            mappings_[begin + segment.p_memsz] = {begin, info.dlpi_addr, &module};
        }
    };
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) { return (*static_cast<decltype(add)*>(data))(*info), 0; },
        &add);
    for (auto& [key, module] : modules_) {
        if (module.definition.id == 0 && !loaded.contains(&module)) module.file.reset();
    }
}

void Modules::check_files() {
    const AskingFileSystem asking;
    for (auto& [key, module] : modules_) {
        if (module.definition.id != 0 && module.file) module.file->copy_if_replaced(directory_for_copies_);
    }
    checked_at_ = std::chrono::steady_clock::now();
}

void Modules::copy_replaced_files() {
    const std::lock_guard lock(mutex_);
    check_files();
}

void Modules::refresh_if_changed() {
    if (const auto count = count_loads_and_unloads(); count != loads_and_unloads_) {
        refresh();
        loads_and_unloads_ = count;
    }
}

const Modules::Mapping* Modules::find(uintptr_t address) const {
    const auto found = mappings_.upper_bound(address);
    return found != mappings_.end() && found->second.begin <= address ? &found->second : nullptr;
}

journal::CodeAddress Modules::locate(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    refresh_if_changed();
    return define(address);
}

std::vector<journal::CodeAddress> Modules::locate_calls(std::span<const uintptr_t> return_addresses) {
    const std::lock_guard lock(mutex_);
    refresh_if_changed();
    std::vector<journal::CodeAddress> calls;
    calls.reserve(return_addresses.size());
    for (const uintptr_t address : return_addresses) calls.push_back(define(address - 1));
    if (std::chrono::steady_clock::now() - checked_at_ > check_period_) check_files();
    return calls;
}

journal::CodeAddress Modules::define(uintptr_t address) {
    const Mapping* mapping = find(address);
    if (mapping == nullptr) return {0, address};
    journal::ModuleDefinition& definition = mapping->module->definition;
    if (definition.id == 0) {
        definition.id = ++defined_;
        journal_.define(definition);
        if (const auto& file = mapping->module->file)
            journal_.define(journal::ModuleStamp{definition.id, file->stamp()});
    }
    return {definition.id, address - mapping->bias};
}

journal::CodeAddress Modules::locate_in_script(const std::string& file, const std::string& function,
                                               uint32_t line) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = script_modules_.try_emplace({file, function});
    if (added)
        journal_.define(
            journal::ModuleDefinition{entry->second = ++defined_, file, symbols::script_prefix + function});
    return {entry->second, line};
}

std::string_view Modules::name_at(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    refresh_if_changed();
    const Mapping* mapping = find(address);
    return mapping != nullptr ? mapping->module->name : std::string_view();
}

}  // namespace rankscope

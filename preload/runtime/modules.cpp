#include "preload/runtime/modules.hpp"

#include <link.h>

#include <cstring>
#include <span>

#include "writers/symbols/names.hpp"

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

}  // namespace

void Modules::refresh() {
    mappings_.clear();
    auto add = [](dl_phdr_info* info, size_t, void* data) {
        auto& self = *static_cast<Modules*>(data);
        const std::string path = *info->dlpi_name != '\0' ? info->dlpi_name : "/proc/self/exe";
        const std::string id = build_id(*info);
        Module& module = self.modules_.try_emplace(path + id, Module{{0, path, id}, symbols::file_name(path)})
                             .first->second;
        for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
            if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
            const uintptr_t begin = info->dlpi_addr + segment.p_vaddr;
            self.mappings_[begin + segment.p_memsz] = {begin, info->dlpi_addr, &module};
        }
        return 0;
    };
    dl_iterate_phdr(add, this);
}

const Modules::Mapping* Modules::find(uintptr_t address) {
    if (const auto count = count_loads_and_unloads(); count != loads_and_unloads_) {
        refresh();
        loads_and_unloads_ = count;
    }
    const auto found = mappings_.upper_bound(address);
    return found != mappings_.end() && found->second.begin <= address ? &found->second : nullptr;
}

journal::CodeAddress Modules::locate(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    const Mapping* mapping = find(address);
    if (mapping == nullptr) return {0, address};
    journal::ModuleDefinition& definition = mapping->module->definition;
    if (definition.id == 0) {
        definition.id = ++defined_;
        std::error_code unreadable;
        const auto path = std::filesystem::canonical(definition.path, unreadable);
        if (!unreadable) definition.path = path;
        journal_.define(definition);
    }
    return {definition.id, address - mapping->bias};
}

std::string_view Modules::name_at(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    const Mapping* mapping = find(address);
    return mapping != nullptr ? mapping->module->name : std::string_view();
}

}  // namespace rankscope

#pragma once

#include <array>

#include "config/system/symbols/symbols.hpp"

namespace rankscope::symbols {

// Opens each module once, however many processes have it, and names each of its addresses once.
class Modules {
public:
    class Entry {
    public:
        Entry(const std::string& path, const std::string& build_id, const std::string& file)
            : path(path), build_id(build_id), module_(is_script() ? "" : file, build_id) {}

        bool is_script() const { return build_id.starts_with(script_prefix); }
        const Module& module() const { return module_; }
        const std::vector<Frame>& frames_at(uint64_t offset);
        const Frame& opening_of(uint64_t offset);
        std::string address_name(uint64_t offset) const { return symbols::address_name(path, offset); }
        // For one of the frames at `offset`. A function without a symbol is named by its first address, or
        // failing that by the module.
        std::string function_or_address(const Frame& frame, uint64_t offset) const;

        const std::string path;
        const std::string build_id;

    private:
        Module module_;
        std::map<uint64_t, std::vector<Frame>> frames_;
        std::map<uint64_t, Frame> openings_;
    };

    // The module was loaded from `path`, and `file` is where that code is now.
    Entry& open(const std::string& path, const std::string& build_id, const std::string& file) {
        return entries_.try_emplace({path, build_id, file}, path, build_id, file).first->second;
    }

    const auto& all() const { return entries_; }

private:
    std::map<std::array<std::string, 3>, Entry> entries_;
};

}  // namespace rankscope::symbols

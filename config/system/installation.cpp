#include "config/system/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace rankscope {

// This code is in PREFIX/bin/rankscope, or in a library in PREFIX/lib/rankscope.
std::filesystem::path installation_prefix() {
    Dl_info symbol{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&installation_prefix), &symbol, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    if (module != nullptr && module->l_name[0] != '\0')
        return std::filesystem::path(module->l_name).parent_path() / "../..";
    std::error_code no_proc;
    return std::filesystem::read_symlink("/proc/self/exe", no_proc).parent_path().parent_path();
}

}  // namespace rankscope

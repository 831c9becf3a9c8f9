#pragma once

#include <link.h>

namespace rankscope::shim {

// The standard entries of a loaded library's dynamic section. An absent one is 0.
class DynamicSection {
public:
    DynamicSection(const ElfW(Dyn) * entry, ElfW(Addr) bias) : bias_(bias) {
        for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag < DT_NUM) values_[entry->d_tag] = entry->d_un.d_val;
        }
    }

    ElfW(Xword) value(int tag) const { return values_[tag]; }

    // The dynamic linker adds the bias in place, unless the section is read-only.
    template <typename Target>
    const Target* address(int tag) const {
        return reinterpret_cast<const Target*>(values_[tag] + (values_[tag] < bias_ ? bias_ : 0));
    }

private:
    ElfW(Addr) bias_;
    ElfW(Xword) values_[DT_NUM] = {};
};

}  // namespace rankscope::shim

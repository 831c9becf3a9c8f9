// NVTX's interface for tools. Each library that uses NVTX has tables of function pointers, which a tool fills
// in.

#include "config/text/utf8.hpp"
#include "preload/phases/catalog.hpp"
#include "preload/phases/interfaces.hpp"
#include "preload/phases/lookup_table.hpp"
#include "preload/phases/other_tool.hpp"

namespace rankscope::phases {
namespace {

using Handle = const void*;  // of a domain or a registered string

// The layout of nvtxEventAttributes_t.
struct Attributes {
    enum MessageType : int32_t { ascii = 1, wide = 2, registered = 3 };
    std::byte colour_and_payload[32];
    MessageType message_type;
    const void* message;
};

// NVTX's numbers for its tables, and for their entries.
constexpr uint32_t callbacks_table = 1;
enum Module : int { core = 1, domains = 5 };
enum CoreEntry { start_ex = 4, start_a, start_w, range_end, push_ex, push_a, push_w, range_pop };
enum DomainEntry {
    domain_start = 2,
    domain_end,
    domain_push,
    domain_pop,
    register_a = 10,
    register_w,
    create_domain_a,
    create_domain_w
};
constexpr int depth_not_tracked = -2;

struct Callbacks {
    size_t size;
    int (*get_module_table)(Module module, void**** table, unsigned* size);
};
using GetExportTable = const void* (*)(uint32_t id);

Mutex mutex;
constinit LookupTable<std::string, 4 * most_names> registered_strings;  // by handle

// The text of an argument, in any of its forms.
class Text {
public:
    explicit Text(const char* text) : text_(text) {}
    explicit Text(const wchar_t* text) { convert(text); }
    explicit Text(const Attributes* attributes) {
        if (attributes == nullptr) return;
        const void* message = attributes->message;
        if (attributes->message_type == Attributes::ascii) text_ = static_cast<const char*>(message);
        if (attributes->message_type == Attributes::wide) convert(static_cast<const wchar_t*>(message));
        if (attributes->message_type == Attributes::registered && message != nullptr) {
            const std::string* found = registered_strings.find(reinterpret_cast<uintptr_t>(message));
            text_ = found != nullptr ? found->c_str() : further_names;
        }
    }
    Text(const Text&) = delete;

    const char* get() const { return text_ != nullptr ? text_ : ""; }

private:
    void convert(const wchar_t* wide) {
        char* out = converted_;
        while (wide != nullptr && *wide != 0 && out < converted_ + longest_name) out = put_utf8(out, *wide++);
        *out = '\0';
        text_ = converted_;
    }

    const char* text_ = nullptr;
    char converted_[longest_name + 4];
};

Key stack_of(Handle domain = nullptr) {
    return {Key::nvtx_stack, reinterpret_cast<uintptr_t>(domain)};
}

// Without another tool, a handle is only ever compared. So a hash of its text will do, and takes no memory.
Handle handle_of(const Text& text) {
    return reinterpret_cast<Handle>(std::hash<std::string_view>()(text.get()) | 1);
}

// Each function is a struct with the other tool's function, and our `call`. `Domain` is Handle, or nothing.
template <typename Message, typename... Domain>
struct Push {
    static inline OtherTool<int(Domain..., Message)> other;
    static int call(Domain... domain, Message message) {
        begin(stack_of(domain...), Text(message).get());
        return other ? other(domain..., message) : depth_not_tracked;
    }
};

template <typename... Domain>
struct Pop {
    static inline OtherTool<int(Domain...)> other;
    static int call(Domain... domain) {
        const int depth = other ? other(domain...) : depth_not_tracked;
        end(stack_of(domain...));
        return depth;
    }
};

template <typename Message, typename... Domain>
struct Start {
    static inline OtherTool<uint64_t(Domain..., Message)> other;
    static uint64_t call(Domain... domain, Message message) {
        return start_range(Key::nvtx_id, Text(message).get(), other, domain..., message);
    }
};

template <typename... Domain>
struct End {
    static inline OtherTool<void(Domain..., uint64_t)> other;
    static void call(Domain... domain, uint64_t id) {
        other(domain..., id);
        end({Key::nvtx_id, id});
    }
};

template <typename Character>
struct Register {
    static inline OtherTool<Handle(Handle, const Character*)> other;
    static Handle call(Handle domain, const Character* string) {
        const Text text(string);
        const Handle handle = other ? other(domain, string) : handle_of(text);
        remember(reinterpret_cast<uintptr_t>(handle), std::string_view(text.get()).substr(0, longest_name));
        return handle;
    }

    static void remember(uintptr_t handle, std::string_view text) noexcept try {
        const Undisturbed undisturbed;
        const std::lock_guard lock(mutex);
        if (registered_strings.find(handle) != nullptr) return;
        auto copy = std::make_unique<std::string>(text);
        if (registered_strings.set(handle, copy.get())) std::ignore = copy.release();
    } catch (const std::exception&) {
        // Its ranges count among the other phases.
    }
};

template <typename Character>
struct CreateDomain {
    static inline OtherTool<Handle(const Character*)> other;
    static Handle call(const Character* name) { return other ? other(name) : handle_of(Text(name)); }
};

// One module's function pointers. Until a tool has set one, it leads back into NVTX's initialisation.
class Table {
public:
    Table(const Callbacks& callbacks, Module module) {
        unsigned size = 0;
        if (callbacks.get_module_table(module, &entries_, &size) == 0) return;
        size_ = std::min<size_t>(size, initial_.size());
        for (size_t entry = 1; entry < size_; ++entry) initial_[entry] = *entries_[entry];
    }

    template <typename Function>
    void set(size_t entry) const {
        if (entry >= size_) return;
        void*& pointer = *entries_[entry];
        pointer = put_before(Function::call, Function::other, pointer != initial_[entry] ? pointer : nullptr);
    }

private:
    void*** entries_ = nullptr;
    size_t size_ = 0;
    std::array<void*, create_domain_w + 1> initial_{};
};

OtherTool<int(GetExportTable)> other_initialize;

int initialize(GetExportTable get_export_table) {
    const auto* callbacks = static_cast<const Callbacks*>(get_export_table(callbacks_table));
    if (callbacks == nullptr) return other_initialize(get_export_table);
    const Table plain(*callbacks, core);
    const Table with_domain(*callbacks, domains);
    // If the other tool declines, NVTX closes its library and calls nobody.
    if (other_initialize && other_initialize(get_export_table) == 0) return 0;
    plain.set<Start<const Attributes*>>(start_ex);
    plain.set<Start<const char*>>(start_a);
    plain.set<Start<const wchar_t*>>(start_w);
    plain.set<End<>>(range_end);
    plain.set<Push<const Attributes*>>(push_ex);
    plain.set<Push<const char*>>(push_a);
    plain.set<Push<const wchar_t*>>(push_w);
    plain.set<Pop<>>(range_pop);
    with_domain.set<Start<const Attributes*, Handle>>(domain_start);
    with_domain.set<End<Handle>>(domain_end);
    with_domain.set<Push<const Attributes*, Handle>>(domain_push);
    with_domain.set<Pop<Handle>>(domain_pop);
    with_domain.set<Register<char>>(register_a);
    with_domain.set<Register<wchar_t>>(register_w);
    with_domain.set<CreateDomain<char>>(create_domain_a);
    with_domain.set<CreateDomain<wchar_t>>(create_domain_w);
    return 1;
}

}  // namespace

void* wrap_nvtx_initializer(void* next) {
    return put_before(initialize, other_initialize, next);
}

}  // namespace rankscope::phases

#pragma once

#include <otf2/otf2.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tools/report/read/span_check.hpp"

namespace rankscope::report {

// An open OTF2 archive, for one thread. The library's failures become exceptions.
class Reader {
public:
    explicit Reader(const std::string& anchor);

    OTF2_Reader* handle() const { return handle_.get(); }
    void check(OTF2_ErrorCode code) const;
    template <typename T>
    T* check(T* pointer) const {
        if (pointer == nullptr) check(OTF2_ERROR_INVALID);
        return pointer;
    }

    // Runs a callback's body. An exception must not unwind through the library, so check() throws it later.
    template <typename Body>
    static OTF2_CallbackCode guarded(Body&& body) noexcept {
        try {
            body();
            return OTF2_CALLBACK_SUCCESS;
        } catch (...) {
            keep_exception();
            return OTF2_CALLBACK_INTERRUPT;
        }
    }

private:
    static void keep_exception();

    std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> handle_{nullptr, OTF2_Reader_Close};
};

struct EventCallbacks {
    std::unique_ptr<OTF2_EvtReaderCallbacks, decltype(&OTF2_EvtReaderCallbacks_Delete)> handle{
        OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete};
};

// What read_events hands to the callbacks.
struct EventContext {
    void* visitor;
    SpanCheck span_check;
};

// Reads one location's events, with one file open at a time. `advance` is told how many were read.
void read_events(const Definitions& definitions, const Location& location, const EventCallbacks& callbacks,
                 void* visitor, const std::function<void(uint64_t)>& advance);

template <typename Class, typename Member>
Class* class_of(Member Class::*);

// An OTF2 event callback that calls a method with the time and then the record's own fields. A method that
// wants the attributes takes them after the time.
template <auto Method, typename... Fields>
OTF2_CallbackCode call_method(OTF2_LocationRef, Ticks time, uint64_t, void* context,
                              OTF2_AttributeList* attributes, Fields... fields) {
    return Reader::guarded([&] {
        static_cast<EventContext*>(context)->span_check(time);
        auto* const visitor =
            static_cast<decltype(class_of(Method))>(static_cast<EventContext*>(context)->visitor);
        if constexpr (std::is_invocable_v<decltype(Method), decltype(visitor), Ticks, Fields...>) {
            (visitor->*Method)(time, fields...);
        } else {
            (visitor->*Method)(time, attributes, fields...);
        }
    });
}

#define ON_EVENT(callbacks, Record, method) \
    OTF2_EvtReaderCallbacks_Set##Record##Callback((callbacks).handle.get(), call_method<method>)

inline double increase(OTF2_Type type, OTF2_MetricValue from, OTF2_MetricValue to) {
    if (type == OTF2_TYPE_DOUBLE) return to.floating_point - from.floating_point;
    return static_cast<double>(static_cast<int64_t>(to.unsigned_int - from.unsigned_int));
}

std::optional<uint64_t> collective_number(const Definitions& definitions,
                                          const OTF2_AttributeList* attributes);

// What the attributes of an Enter record say.
struct CallDetails {
    uint32_t site = none;
    uint32_t masters_phase = none;  // a site
    uint64_t calls = 1;
};

// Not inline: in a callback, its loop would run short of registers and stall on the stack.
CallDetails call_details(const Definitions& definitions, const OTF2_AttributeList* attributes);

}  // namespace rankscope::report

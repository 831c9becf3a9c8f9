#include "writers/otf2/seal/fixed_definitions.hpp"

#include "writers/otf2/common/names.hpp"

namespace rankscope::otf2 {

void define_paradigms(GlobalDefinitions& definitions) {
    auto define = [&](OTF2_Paradigm paradigm, const char* name, OTF2_ParadigmClass kind,
                      const char* communicator) {
        definitions.add(DefinitionKind::paradigm, OTF2_GlobalDefWriter_WriteParadigm, paradigm,
                        definitions.string(name), kind);
        definitions.add(DefinitionKind::paradigm, OTF2_GlobalDefWriter_WriteParadigmProperty, paradigm,
                        OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, OTF2_TYPE_STRING,
                        OTF2_AttributeValue{.stringRef = definitions.string(communicator)});
    };
    define(OTF2_PARADIGM_MPI, "MPI", OTF2_PARADIGM_CLASS_PROCESS, "Comm ${id}");
    definitions.add(DefinitionKind::paradigm, OTF2_GlobalDefWriter_WriteParadigmProperty, OTF2_PARADIGM_MPI,
                    OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE, OTF2_TYPE_STRING,
                    OTF2_AttributeValue{.stringRef = definitions.string("Win ${id}")});
    define(OTF2_PARADIGM_OPENMP, "OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN, "Thread team ${id}");
}

void define_attributes(GlobalDefinitions& definitions) {
    auto define = [&](const char* name, const char* description, OTF2_Type type) {
        definitions.define(DefinitionKind::attribute, OTF2_GlobalDefWriter_WriteAttribute,
                           definitions.string(name), definitions.string(description), type);
    };
    define("Call path", "Where the application made the call", OTF2_TYPE_CALLING_CONTEXT);
    define(names::folded_calls,
           "The number of failed polls, or of small calls on a file, that this call stands for",
           OTF2_TYPE_UINT64);
    define("Bytes sent", "What a neighbourhood collective sent", OTF2_TYPE_UINT64);
    define("Bytes received", "What a neighbourhood collective received", OTF2_TYPE_UINT64);
    define("Offset", "The explicit offset of a file access, in the units of its view", OTF2_TYPE_UINT64);
    define(names::not_read, "The counters were not read here, and the values are the last ones",
           OTF2_TYPE_UINT64);
    define("ProcessId", "The process's id on its host", OTF2_TYPE_UINT64);
    define(names::collective_number,
           "The operation's place in its communicator's order, the same on all ranks", OTF2_TYPE_UINT64);
    define(names::phase, "The phase in which the master has forked the team", OTF2_TYPE_CALLING_CONTEXT);
    define(names::communicator, "That of a neighbourhood collective", OTF2_TYPE_COMM);
    define(names::sources, "The other ranks that a neighbourhood collective receives from", OTF2_TYPE_GROUP);
    define(names::destinations, "The other ranks that a neighbourhood collective sends to", OTF2_TYPE_GROUP);
}

}  // namespace rankscope::otf2

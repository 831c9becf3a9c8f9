#pragma once

// The names of the archive's properties and attributes that the report reads back. They are part of the
// format, which docs/archive.md describes.

namespace rankscope::otf2::names {

inline constexpr const char* mode = "RANKSCOPE::MODE";
inline constexpr const char* profile_mode = "profile";
inline constexpr const char* mixed_mode = "trace, then totals";
inline constexpr const char* command = "RANKSCOPE::COMMAND";
inline constexpr const char* directory = "RANKSCOPE::DIRECTORY";
inline constexpr const char* complete = "RANKSCOPE::COMPLETE";
inline constexpr const char* cut_short = "RANKSCOPE::CUT_SHORT";
inline constexpr const char* untraced = "RANKSCOPE::UNTRACED";
inline constexpr const char* counters = "RANKSCOPE::COUNTERS";
inline constexpr const char* derived = "RANKSCOPE::DERIVED";
inline constexpr const char* sampled_event = "RANKSCOPE::SAMPLED_EVENT";
inline constexpr const char* deadlock = "RANKSCOPE::DEADLOCK";
inline constexpr const char* notes = "RANKSCOPE::NOTES";
inline constexpr const char* messages_complete = "OTF2::MPI_COMMUNICATION_COMPLETE";
inline constexpr const char* folded_calls = "Folded calls";
inline constexpr const char* not_read = "Not read";
inline constexpr const char* thread_end = "THREAD END";
inline constexpr const char* collective_number = "Collective number";
inline constexpr const char* phase = "Phase";
inline constexpr const char* communicator = "Communicator";
inline constexpr const char* sources = "Sources";
inline constexpr const char* destinations = "Destinations";
inline constexpr const char* counter_prefix = "counter ";
inline constexpr const char* code_module = "module";
inline constexpr const char* code_build_id = "build-id";
inline constexpr const char* code_offset = "offset";
inline constexpr const char* last_call = "last call";
inline constexpr const char* affinity = "affinity";
inline constexpr const char* numa_nodes = "numa nodes";
inline constexpr const char* on_cpu = "on cpu";
inline constexpr const char* off_cpu = "off cpu";
inline constexpr const char* waiting_for_cpu = "waiting for cpu";
inline constexpr const char* process_on_cpu = "process on cpu";
inline constexpr const char* cpus_busy = "cpus busy";
inline constexpr const char* throttled = "throttled";
inline constexpr const char* peak_memory = "peak memory";

}  // namespace rankscope::otf2::names

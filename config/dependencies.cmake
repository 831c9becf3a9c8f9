# Libraries in a prefix of one's own are found through CMAKE_PREFIX_PATH.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tsl-robin-map REQUIRED)

# Defines the target external::NAME for a library that ships no CMake package.
function(find_plain_library name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(external::${name} INTERFACE IMPORTED)
  target_include_directories(external::${name} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARGN)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(external::${name} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

find_plain_library(otf2 otf2/otf2.h otf2)
find_plain_library(pfm perfmon/pfmlib_perf_event.h pfm)
find_plain_library(dw elfutils/libdwfl.h dw elf)

# cpp-httplib is one header. Debian moves its code into a library, whose options the header must then be given.
find_plain_library(httplib httplib.h)
file(STRINGS ${httplib_INCLUDE_DIR}/httplib.h httplib_code REGEX "^inline Server::Server")
if(NOT httplib_code)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(cpp_httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(external::httplib INTERFACE PkgConfig::cpp_httplib)
endif()

# Used as headers only, so that they add no shared library to the traced process.
find_plain_library(otf2_constants otf2/otf2.h)
find_plain_library(toml toml++/toml.h)
find_plain_library(xxhash xxhash.h)
target_compile_definitions(external::xxhash INTERFACE XXH_INLINE_ALL)

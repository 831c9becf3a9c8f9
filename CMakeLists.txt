cmake_minimum_required(VERSION 3.18)
project(rankscope VERSION 0.2.0 LANGUAGES C CXX ASM)

option(RANKSCOPE_TESTS "Build the tests and the benchmark" OFF)
option(RANKSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(RANKSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${RANKSCOPE_WERROR}>:-Werror>)
# GCC 12 joins two small stores into one wide load, which then stalls: a third of a call's cost.
set(RANKSCOPE_HOT_OPTIONS -fno-semantic-interposition $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-tree-vectorize>)
if(RANKSCOPE_SANITIZE)
  # The shim is in every process, and the traced programs break rules on purpose.
  set(sanitized $<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>)
  add_compile_options("$<${sanitized}:-fsanitize=${RANKSCOPE_SANITIZE};-fno-sanitize-recover=all;-g1>")
  add_link_options("$<${sanitized}:-fsanitize=${RANKSCOPE_SANITIZE}>")
endif()
add_compile_definitions(RANKSCOPE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

# The parts find each other by relative path, so the build tree has the layout of an installation.
set(RANKSCOPE_PRIVATE_DIR lib/rankscope)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include(config/dependencies.cmake)
include(pmpi/find_mpis.cmake)

add_subdirectory(config)
add_subdirectory(writers)
add_subdirectory(preload)
add_subdirectory(pmpi)
add_subdirectory(tools)

# Such a build serves nothing else.
if(RANKSCOPE_SANITIZE MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
  return()
endif()

# For the example and the test programs.
find_package(OpenMP REQUIRED COMPONENTS C CXX)

add_subdirectory(examples)
add_subdirectory(packaging)
if(RANKSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

cmake_minimum_required(VERSION 3.21)
project(rdmastat VERSION 1.1.0 DESCRIPTION "Counters, rates and health of InfiniBand and RoCE networks" LANGUAGES CXX)

option(BUILD_TESTING "Build the unit tests, if GoogleTest and RapidCheck are installed" ON)
option(RDMASTAT_STATIC_RUNTIME "Link the C++ runtime statically, which halves start-up time" ON)
option(RDMASTAT_EXPORTER "Build rdmastat-exporter, which needs libevent" ON)
option(RDMASTAT_WERROR "Treat compiler warnings as errors" OFF)
set(RDMASTAT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
pkg_check_modules(ibumad REQUIRED IMPORTED_TARGET libibumad)
find_path(VERBS_INCLUDE_DIR infiniband/verbs.h HINTS ${ibumad_INCLUDE_DIRS} ${ibumad_INCLUDEDIR} REQUIRED)
rdmastat_dependency(ncurses ncursesw)
rdmastat_dependency(ibmad libibmad)
# The programs only get and set fields, and need none of the 600 pointers to functions that print them.
rdmastat_dependency(ibmad_fields libibmad)
rdmastat_unlink_tables(ibmad_fields)

# Ninja starts files in this order, and the unit tests take longest.
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

# A folder includes only from those above it in this list.
add_subdirectory(base)
add_subdirectory(cli)
add_subdirectory(model)
add_subdirectory(counters)
add_subdirectory(health)
add_subdirectory(netlink)
add_subdirectory(mad)
add_subdirectory(host)
add_subdirectory(fabric)
add_subdirectory(files)
add_subdirectory(output)
add_subdirectory(commands)
add_subdirectory(rdmastat "${PROJECT_BINARY_DIR}/program")  # build/rdmastat is the program itself.
if(RDMASTAT_EXPORTER)
  add_subdirectory(exporter)
endif()

include(cmake/Package.cmake)

add_executable(ibsim-set-table EXCLUDE_FROM_ALL fabric/set_table.cpp)
target_link_libraries(ibsim-set-table PRIVATE ibmad PkgConfig::ibumad)

add_executable(made_up_night EXCLUDE_FROM_ALL made_up_night.cpp support/recorded_cluster.cpp support/recorded_fabric.cpp)
target_link_libraries(made_up_night PRIVATE rdmastat_files)

find_package(GTest)
find_package(rapidcheck)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
  # The program builds without them, but a test run that tested nothing must not pass.
  add_test(NAME googletest_and_rapidcheck_are_installed COMMAND "${CMAKE_COMMAND}" -E false)
  return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp fuzz/targets.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC rdmastat_program GTest::gmock)

if(RDMASTAT_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer fuzz/entry.cpp)
  target_link_libraries(fuzzer PRIVATE test_support)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp released/*.cpp)
if(NOT RDMASTAT_EXPORTER)
  list(FILTER sources EXCLUDE REGEX "/exporter[a-z_]*\\.cpp$")
endif()
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE test_support $<TARGET_NAME_IF_EXISTS:rdmastat_exporter> GTest::gmock_main rapidcheck)
target_compile_definitions(unit_tests PRIVATE RDMASTAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# They take longest to compile, so they are neither optimised nor instrumented for the fuzzer.
target_compile_options(unit_tests PRIVATE -O0 $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h>)

include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

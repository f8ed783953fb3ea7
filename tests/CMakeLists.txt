add_executable(ibsim-set-table EXCLUDE_FROM_ALL fabric/set_table.cpp)
target_link_libraries(ibsim-set-table PRIVATE ibmad PkgConfig::ibumad)

find_package(GTest)
find_package(rapidcheck)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
  # The program builds without them, but a test run that tested nothing must not pass.
  add_test(NAME googletest_and_rapidcheck_are_installed COMMAND "${CMAKE_COMMAND}" -E false)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp support/*.cpp)
if(NOT RDMASTAT_EXPORTER)
  list(FILTER sources EXCLUDE REGEX "/exporter[a-z_]*\\.cpp$")
endif()
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE rdmastat_program $<TARGET_NAME_IF_EXISTS:rdmastat_exporter> GTest::gmock_main rapidcheck)
target_compile_definitions(unit_tests PRIVATE RDMASTAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h>)

include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

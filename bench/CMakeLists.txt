foreach(preload round_trip slow_nodes)
  add_library(${preload} MODULE EXCLUDE_FROM_ALL ${preload}.cpp)
  target_link_libraries(${preload} PRIVATE PkgConfig::ibumad)
  set_target_properties(${preload} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()

add_executable(made_up_history EXCLUDE_FROM_ALL made_up_history.cpp ../tests/support/recorded_cluster.cpp)
target_link_libraries(made_up_history PRIVATE rdmastat_files)

add_executable(made_up_fabric EXCLUDE_FROM_ALL made_up_fabric.cpp ../tests/support/recorded_fabric.cpp)
target_link_libraries(made_up_fabric PRIVATE rdmastat_files)

add_library(round_trip MODULE EXCLUDE_FROM_ALL round_trip.cpp)
target_link_libraries(round_trip PRIVATE PkgConfig::ibumad)
set_target_properties(round_trip PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

rdmastat_library(mad rdmastat_cli rdmastat_counters ibmad_fields ${CMAKE_DL_LIBS})
target_include_directories(rdmastat_mad SYSTEM PRIVATE ${ibumad_INCLUDE_DIRS})

rdmastat_library(host rdmastat_netlink ${CMAKE_DL_LIBS})
target_include_directories(rdmastat_host SYSTEM PRIVATE ${VERBS_INCLUDE_DIR})

rdmastat_library(program rdmastat_commands)
target_compile_definitions(rdmastat_program PRIVATE RDMASTAT_VERSION="${PROJECT_VERSION}")

add_executable(rdmastat main.cpp)
target_link_libraries(rdmastat PRIVATE rdmastat_program)
if(RDMASTAT_STATIC_RUNTIME AND NOT RDMASTAT_SANITIZE)
  target_link_options(rdmastat PRIVATE -static-libstdc++ -static-libgcc)
endif()

install(TARGETS rdmastat)

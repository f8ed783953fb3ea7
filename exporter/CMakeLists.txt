pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull prometheus-cpp-core)
rdmastat_library(exporter rdmastat_cli rdmastat_host rdmastat_fabric PkgConfig::prometheus)

add_executable(rdmastat-exporter main.cpp)
target_link_libraries(rdmastat-exporter PRIVATE rdmastat_exporter)
target_compile_definitions(rdmastat-exporter PRIVATE RDMASTAT_VERSION="${PROJECT_VERSION}")
install(TARGETS rdmastat-exporter)

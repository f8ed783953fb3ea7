rdmastat_library(base nlohmann_json::nlohmann_json Threads::Threads)

# Streams would bring their start-up cost into every run.
target_compile_definitions(rdmastat_base PUBLIC JSON_NO_IO)

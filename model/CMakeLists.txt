rdmastat_library(model rdmastat_base)

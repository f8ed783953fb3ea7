rdmastat_library(fabric rdmastat_mad)

rdmastat_library(cli rdmastat_base)

rdmastat_library(netlink rdmastat_counters PkgConfig::mnl)

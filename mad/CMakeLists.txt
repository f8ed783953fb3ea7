rdmastat_library(mad rdmastat_counters ibmad PkgConfig::ibumad)

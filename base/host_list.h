#pragma once

#include <string>
#include <string_view>
#include <vector>

// Lists of hosts as Slurm and pdsh write them.
namespace rdmastat {

// "gpu[01-03,07],login1". Throws if it is malformed, or stands for more than `most`.
std::vector<std::string> expand_host_list(std::string_view text, size_t most);

// "gpu07" of "GPU07.example.com": what its spellings have in common.
std::string short_host_name(std::string_view name);

// Each name once. What goes beyond about `width` is counted instead.
std::string host_list_text(std::vector<std::string> names, size_t width = 100);

}  // namespace rdmastat

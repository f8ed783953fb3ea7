#pragma once

#include <cstdint>
#include <string_view>

#include "base/clock.h"

// Numbers on a command line. Each throws an Error that gives the legal range.
namespace rdmastat {

uint32_t parse_number(std::string_view text);
uint32_t parse_count(std::string_view text);

// Seconds from 0.01 to a day.
Nanoseconds parse_interval(std::string_view text);

}  // namespace rdmastat

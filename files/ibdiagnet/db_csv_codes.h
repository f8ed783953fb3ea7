#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mad/subnet.h"

// How ibdiagnet2.db_csv spells speeds, counters and times.
namespace rdmastat::files {

// Between its mask of speeds and a bit for each mad::Speed.
uint16_t speeds_in_mask(uint32_t mask);
uint32_t mask_of_speeds(unsigned speeds);

// The fastest. Absent if the mask has a bit that is not known.
std::optional<mad::Speed> active_speed_in(uint32_t mask);

// Fields are indexes in mad::counter_fields().
bool has_wider_twin(size_t field);
std::string title_of_field(size_t field);
std::optional<size_t> field_titled(std::string_view title);

// The comment that dates a file, in seconds since 1970.
std::string timestamp_comment(double time);
std::optional<int64_t> timestamp_in(std::string_view text);

}  // namespace rdmastat::files

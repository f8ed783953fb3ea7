#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fabric/sweep.h"
#include "mad/subnet.h"

// How ibdiagnet's files spell speeds, states, counters, measures and times.
namespace rdmastat::files {

// Between its mask of speeds and a bit for each mad::Speed.
uint16_t speeds_in_mask(uint32_t mask);
uint32_t mask_of_speeds(unsigned speeds);

// The fastest. Absent if the mask has a bit that is not known.
std::optional<mad::Speed> active_speed_in(uint32_t mask);

// In the lists of links a speed is the Gb/s of a lane, or N/A. The last throws for a word that is not known.
std::string speed_word(std::optional<mad::Speed> speed);
mad::LinkMode mode_of_words(std::string_view width, std::string_view speed);
std::string_view state_word(mad::PortState state);
mad::PortState state_of_word(std::string_view word);

// Fields are indexes in mad::counter_fields().
bool has_wider_twin(size_t field);
std::string title_of_field(size_t field);
std::optional<size_t> field_titled(std::string_view title);

// "42C" or "1.5 m", with or without its unit.
std::optional<double> measure_in(std::string_view text, std::string_view unit);

// Between seconds since 1970 and "2022-08-25 17:45:38 CEST +0200".
std::optional<std::string> time_text(double time);
std::optional<int64_t> time_in(std::string_view text);

// The comment that dates a file.
std::string timestamp_comment(double time);
std::optional<int64_t> timestamp_in(std::string_view text);

// An empty one. Two files have no clock in common but the calendar.
fabric::Sweep sweep_of_time(std::optional<int64_t> time);

}  // namespace rdmastat::files

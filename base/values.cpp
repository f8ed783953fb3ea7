#include "base/values.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

uint32_t parse_at_least(std::string_view text, uint32_t least) {
    const auto number = to_number<uint32_t>(text);
    if (!number || *number < least)
        throw Error(cat(quote(text), " is not a number from ", least, " to ", UINT32_MAX));
    return *number;
}

}  // namespace

uint32_t parse_number(std::string_view text) { return parse_at_least(text, 0); }
uint32_t parse_count(std::string_view text) { return parse_at_least(text, 1); }

Nanoseconds parse_interval(std::string_view text) {
    const double seconds = to_real(text).value_or(0);
    if (seconds < 0.01 || seconds > 86400)
        throw Error(quote(text) + " is not a number of seconds from 0.01 to 86400");
    return std::chrono::round<Nanoseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace rdmastat

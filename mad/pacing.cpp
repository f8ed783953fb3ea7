#include "mad/pacing.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::mad {
namespace {

size_t parse_between(std::string_view text, size_t least, size_t most) {
    const std::optional<size_t> number = to_number<size_t>(text);
    if (!number || *number < least || *number > most)
        throw Error(cat(quote(text), " is not a number from ", least, " to ", most));
    return *number;
}

}  // namespace

size_t parse_window(std::string_view text) { return parse_between(text, 1, 256); }
size_t parse_retries(std::string_view text) { return parse_between(text, 0, 20); }

}  // namespace rdmastat::mad

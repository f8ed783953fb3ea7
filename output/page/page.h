#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What the web pages share. This side writes the facts as JSON, and the scripts beside it draw them.
namespace rdmastat::output {

// In bytes. With the rest, a page then stays under the 5 MB that mail and ticket systems take.
inline constexpr size_t kMostPageFacts = 4'600'000;

// A piece of JSON, as it may stand in a page.
std::string script_safe(std::string_view json);

// `plain` is for a reader without JavaScript. `facts` are script_safe().
std::string page_of(std::string_view plain, std::string_view facts);

}  // namespace rdmastat::output

#pragma once

#include <string_view>

// The files of this folder that are not C++. CMake puts them into sources.cpp.in.
namespace rdmastat::output {

extern const std::string_view kPageHtml;
extern const std::string_view kPageStyle;

// One script, in pieces that are no longer than a literal may be.
extern const std::string_view kCommonScript;
extern const std::string_view kFabricScript;
extern const std::string_view kIncidentScript;

}  // namespace rdmastat::output

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "commands/context.h"

// For the commands that write a web page beside their verdict.
namespace rdmastat::commands {

std::string parse_page_name(std::string_view text);

// Reports a failure and returns false, so that it does not cost the verdict.
bool save_page(Context& context, const std::string& path, const std::function<std::string()>& make_text);

}  // namespace rdmastat::commands

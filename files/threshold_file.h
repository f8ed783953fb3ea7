#pragma once

#include <functional>
#include <string>

#include "cli/grammar.h"
#include "health/counter_rules.h"

namespace rdmastat::files {

// The rules of health/words.h on a command line, with the files that it names.
CounterRules load_counter_rules(const cli::Arguments& arguments,
                                const std::function<void(const std::string&)>& warn);

}  // namespace rdmastat::files

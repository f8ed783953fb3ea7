#pragma once

#include <functional>
#include <string>
#include <vector>

// A record is a file of "$ INPUT" lines, each followed by the facts that a release showed for that input.
namespace rdmastat::test {

using Facts = std::vector<std::string>;
using Observer = std::function<Facts(const std::string& input)>;

// The recorded facts that `observe` no longer gives. A fact may have gained more at its end, after a space or
// a comma, only if it is a key without a type or a list of columns.
Facts broken_facts(const std::string& record, const Observer& observe);

// Holds `observe` to the file of that name in each release's folder. With RELEASED_RECORD=1 it first fills in
// the inputs that have no facts yet; it never changes one that has.
void expect_as_released(const std::string& name, const Observer& observe);

}  // namespace rdmastat::test

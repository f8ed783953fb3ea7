#pragma once

#include <span>
#include <string>
#include <string_view>

// One target for each parser. libFuzzer drives them through entry.cpp, and a unit test replays corpus/NAME/.
namespace rdmastat::test {

struct FuzzTarget {
    std::string_view name;

    // Any exception is a fault: it has escaped the program, or says that its output was wrong.
    void (*run)(const std::string& input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace rdmastat::test

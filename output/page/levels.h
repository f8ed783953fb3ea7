#pragma once

#include <span>
#include <string>
#include <vector>

// A series of values in about a byte each, so that a page can hold those of thousands of ports.
namespace rdmastat::output {

// The values that a picture tells apart. The first is 0.
class Levels {
public:
    static Levels linear(double highest);

    // They double at every second step, and only 0 itself is 0.
    static Levels doubling(double lowest);

    const std::vector<double>& values() const { return values_; }

    // A digit of base 64 for each value's nearest level, or "." for NaN. "B(9)" stands for nine of B.
    std::string text_of(std::span<const float> series) const;

private:
    char digit_of(float value) const;

    std::vector<double> values_;
    std::vector<double> bounds_;  // A value above one of these has the next level.
};

}  // namespace rdmastat::output

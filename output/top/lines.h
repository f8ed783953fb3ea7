#pragma once

#include <vector>

#include "output/top/model.h"
#include "output/top/screen.h"

// The parts of `top`'s screen.
namespace rdmastat::output {

// The list of ports, with its columns shared out for a width.
class PortList {
public:
    PortList(const std::vector<TopPort>& ports, const Canvas& canvas);

    std::string titles() const;
    Line line(const TopPort& port, bool selected) const;

private:
    std::string bar(std::optional<double> bytes_per_second, const TopPort& port) const;
    std::string history(const TopPort& port) const;

    bool unicode_;
    size_t name_width_;
    size_t bar_width_;
    size_t history_width_;
};

struct Pane {
    std::string title;
    std::string titles;
    std::vector<Line> lines;
};

// Every counter of the port that has moved, errors first, with its meaning.
Pane counter_pane(const TopPort& port, const Canvas& canvas);

Pane table_pane(std::string title, std::string_view table);

}  // namespace rdmastat::output

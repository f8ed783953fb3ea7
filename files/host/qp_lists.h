#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "counters/qp_report.h"

namespace rdmastat::files {

// What `rdmastat -j ps by qp` printed on many hosts: as it is, or as clush, pdsh, pssh, ansible or srun
// gathered it.
class QpLists {
public:
    // A file, a folder of them, or "-".
    void read(const std::string& path);

    // What hosts said in place of their lists, such as that they could not be reached.
    std::vector<std::string> complaints() const;

    // Throws if there was no list at all.
    std::vector<QpReport> take();

private:
    struct OtherLine {
        std::optional<std::string> speaker;  // Absent if it matters although the list has come.
        std::string text;
    };

    void read_file(const std::string& path);
    void add_list(std::string_view text, std::string_view label);

    std::vector<QpReport> qps_;
    std::set<QpEnd> seen_;
    std::set<std::string> answered_;  // The labels of the lists.
    std::vector<OtherLine> other_lines_;
    size_t bytes_ = 0;
};

}  // namespace rdmastat::files

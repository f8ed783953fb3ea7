#pragma once

#include <string>
#include <vector>

#include "base/json_writer.h"
#include "counters/qp_report.h"

// The rows of `ps by qp`. A set's counters stand with the first of its QPs.
namespace rdmastat::output {

void write_qps(JsonWriter& writer, const std::vector<QpReport>& qps);

// A table whose first line has the titles.
std::string qps_text(const std::vector<QpReport>& qps);

// The same for several hosts, after a line for each two ports between which there is trouble.
std::string paired_qps_text(const std::vector<QpReport>& qps);

// What the table cannot tell, and how to learn it.
std::string qp_remarks(const std::vector<QpReport>& qps);

}  // namespace rdmastat::output

#pragma once

#include "health/history/report.h"
#include "output/format.h"
#include "output/stream.h"

namespace rdmastat::output {

// An entry for each cause, the worst first. With details, also a row for every port.
void write_report(Stream& out, const history::Report& report, const Format& format);

// A line for each job.
void write_report_by_job(Stream& out, const history::Report& report, const Format& format);

}  // namespace rdmastat::output

#pragma once

#include "health/history/report.h"
#include "output/format.h"
#include "output/host/timeline.h"
#include "output/stream.h"

namespace rdmastat::output {

// "CRITICAL: 1 cause, 2 notes; job 4242 on gpu[001-028], 2026-01-15 02:00 to 02:40 CET", as a line.
std::string report_headline(const history::Report& report, bool in_colour);

// A line for the cause, and one for each thing that followed and for the next step.
std::string report_entry(const history::Incident& incident, const Timeline& timeline, bool with_severity,
                         bool in_colour);

// An entry for each cause, the worst first. With details, also a row for every port.
void write_report(Stream& out, const history::Report& report, const Format& format);

// A line for each job.
void write_report_by_job(Stream& out, const history::Report& report, const Format& format);

}  // namespace rdmastat::output

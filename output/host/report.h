#pragma once

#include "health/history/report.h"
#include "output/format.h"
#include "output/host/timeline.h"
#include "output/stream.h"

namespace rdmastat::output {

// "1 cause, 2 notes".
std::string report_counts(const history::Report& report);

// "job 4242 on gpu[001-028], 2026-01-15 02:00 to 02:40 CET".
std::string report_scope(const history::Report& report);

// The verdict and those two, as a line.
std::string report_headline(const history::Report& report, bool in_colour);

struct EntryLine {
    std::string_view label;  // "link", "so", "next" and so on.
    std::string text;
};

// What stands under a cause: its cable, each thing that followed, and the next step.
std::vector<EntryLine> entry_lines(const history::Incident& incident, const Timeline& timeline);

// A line for the cause, and those.
std::string report_entry(const history::Incident& incident, const Timeline& timeline, bool with_severity,
                         bool in_colour);

// An entry for each cause, the worst first. With details, also a row for every port.
void write_report(Stream& out, const history::Report& report, const Format& format);

// A line for each job.
void write_report_by_job(Stream& out, const history::Report& report, const Format& format);

}  // namespace rdmastat::output

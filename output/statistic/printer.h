#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.h"
#include "model/counter.h"
#include "model/link.h"
#include "model/queue_pair.h"
#include "output/format.h"
#include "output/stream.h"

namespace rdmastat::output {

// The records of `rdma statistic`. Scripts depend on every byte of them: the spaces at the ends of lines, and
// which records have an ifindex.
class StatisticPrinter {
public:
    StatisticPrinter(Stream& stream, const Format& format)
        : stream_(stream), format_(format), json_(stream.sink(), format.pretty) {
        json_.open_array();
    }

    void port_counters(const Link& link, const Counters& counters);
    void name_list(const Link& link, std::string_view label, const std::vector<std::string>& names);
    void auto_mode(const Link& link, const AutoMode& mode);
    void counter_set(const Link& link, const CounterSet& set);
    void binding(const Link& link, uint32_t set_id);
    void memory_region(const Link& link, const MemoryRegion& region);
    void finish();

private:
    void add(const Json& record) { json_.add(record); }
    std::string_view line_break() const;
    std::string_view item_break() const;
    void append_counters(std::string& text, const Counters& counters);
    void prepare_labels(const Counters& counters);

    Stream& stream_;
    Format format_;
    JsonWriter json_;

    // What stands before each value. Most ports have the same names, so these are escaped once.
    std::vector<std::string> names_;
    std::vector<std::string> labels_;
};

}  // namespace rdmastat::output

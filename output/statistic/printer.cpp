#include "output/statistic/printer.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "output/link.h"

namespace rdmastat::output {
namespace {

std::string namespace_text(const Link& link) { return link.netns ? printable(link.netns->text()) + ' ' : ""; }

std::string link_text(const Link& link) {
    return cat("link ", printable(link.device), '/', link.port, ' ', namespace_text(link));
}

Json link_json(const Link& link) {
    return std::move(
        add_namespace(Json::object().set("ifname", link.device).set("port", link.port), link.netns));
}

Json device_json(const Link& link) {
    return std::move(add_namespace(
        Json::object().set("ifindex", link.device_index).set("ifname", link.device), link.netns));
}

Json& set_counters(Json& record, const Counters& counters) {
    for (const Counter& counter : counters) record.set(counter.name, counter.value);
    return record;
}

std::string describe(const AutoMode& mode) {
    if (!mode.is_on()) return "qp auto off";
    std::string text = cat("qp auto ", mode.by_type ? "type" : "", mode.by_type && mode.by_pid ? "," : "",
                           mode.by_pid ? "pid" : "", " on");
    if (mode.optional_counters) append(text, " optional-counters ", *mode.optional_counters ? "on" : "off");
    return text;
}

}  // namespace

void StatisticPrinter::port_counters(const Link& link, const Counters& counters) {
    if (format_.json) {
        Json record = link_json(link);
        if (format_.pretty) return add(set_counters(record, counters));
        json_.open_object(record);
        for (const Counter& counter : counters) json_.key(counter.name).add(counter.value);
        json_.close();
        return;
    }
    std::string text = link_text(link);
    append_counters(text, counters);
    stream_.write(text += '\n');
}

void StatisticPrinter::name_list(const Link& link, std::string_view label,
                                 const std::vector<std::string>& names) {
    if (format_.json) return add(link_json(link).set(label, names));
    stream_.write(
        cat(link_text(link), label, ' ', item_break(), join(names, cat(',', item_break()), printable), '\n'));
}

void StatisticPrinter::auto_mode(const Link& link, const AutoMode& mode) {
    if (format_.json) return add(device_json(link).set("port", link.port).set("mode", describe(mode)));
    stream_.write(cat(link_text(link), "mode ", describe(mode), " \n"));
}

void StatisticPrinter::counter_set(const Link& link, const CounterSet& set) {
    const Owner& owner = set.owner;
    if (format_.json) {
        Json record = device_json(link);
        record.set("port", link.port).set("cntn", set.id);
        if (set.qp_type) record.set("qp-type", name_of(*set.qp_type));
        record.set("pid", owner.pid).set("comm", owner.pid ? owner.command : owner.kernel_module);
        return add(set_counters(record, set.counters).set("lqpn", set.qps));
    }
    std::string text = cat(link_text(link), "cntn ", set.id, ' ');
    if (set.qp_type) append(text, "qp-type ", name_of(*set.qp_type), ' ');
    if (owner.pid) append(text, "pid ", *owner.pid, ' ');
    if (owner.command) append(text, "comm ", printable(*owner.command), ' ');
    if (owner.kernel_module) append(text, "comm [", printable(*owner.kernel_module), "] ");
    append_counters(text, set.counters);
    append(text, line_break(), "LQPN: <", join(set.qps, ","), ">\n");
    stream_.write(text);
}

void StatisticPrinter::binding(const Link& link, uint32_t set_id) {
    if (format_.json) return add(device_json(link).set("port", link.port).set("cntn", set_id));
    stream_.write(cat(link_text(link), "cntn ", set_id, " \n"));
}

void StatisticPrinter::memory_region(const Link& link, const MemoryRegion& region) {
    if (format_.json) return add(set_counters(device_json(link).set("mrn", region.number), region.counters));
    std::string text =
        cat("dev ", printable(link.device), ' ', namespace_text(link), "mrn ", region.number, ' ');
    append_counters(text, region.counters);
    stream_.write(text += '\n');
}

void StatisticPrinter::finish() {
    if (format_.json) json_.close();
}

std::string_view StatisticPrinter::line_break() const { return format_.oneline ? "\\    " : "\n    "; }

std::string_view StatisticPrinter::item_break() const {
    return format_.pretty || format_.oneline ? line_break() : "";
}

void StatisticPrinter::append_counters(std::string& text, const Counters& counters) {
    if (!std::ranges::equal(names_, counters, {}, {}, &Counter::name)) prepare_labels(counters);
    for (size_t i = 0; i < counters.size(); ++i) append(text, labels_[i], counters[i].value, ' ');
}

void StatisticPrinter::prepare_labels(const Counters& counters) {
    names_.clear();
    labels_.clear();
    names_.reserve(counters.size());
    labels_.reserve(counters.size());
    for (const Counter& counter : counters) {
        names_.push_back(counter.name);
        labels_.push_back(cat(item_break(), printable(counter.name), ' '));
    }
}

}  // namespace rdmastat::output

#include "model/signal_json.h"

#include "base/text.h"

namespace rdmastat {
namespace {

// Each calls visit(key, member) for the plain members.
template <class Self, class Visit>
void for_each_module_field(Self& module, Visit visit) {
    visit("vendor", module.vendor);
    visit("part", module.part);
    visit("revision", module.revision);
    visit("serial", module.serial);
    visit("length_m", module.length_m);
    visit("temperature_c", module.temperature);
    visit("voltage_v", module.voltage);
    visit("temperature_limits_c", module.temperature_limits);
    visit("voltage_limits_v", module.voltage_limits);
    visit("rx_limits_dbm", module.rx_limits);
    visit("tx_limits_dbm", module.tx_limits);
}

template <class Self, class Visit>
void for_each_lane_field(Self& lane, Visit visit) {
    visit("rx_dbm", lane.rx_dbm);
    visit("tx_dbm", lane.tx_dbm);
    visit("bias_ma", lane.bias_ma);
}

template <class Self, class Visit>
void for_each_signal_field(Self& signal, Visit visit) {
    visit("fec", signal.fec);
    visit("trouble", signal.trouble);
    visit("last_down", signal.last_down);
}

template <class Self, class Visit>
void for_each_count(Self& counts, Visit visit) {
    visit("seconds", counts.seconds);
    for (const Stage stage : kStages) visit(cat(name_of(stage), "_errors"), counts.errors[stage]);
    visit("retransmissions", counts.retransmissions);
}

struct FieldWriter {
    Json& json;
    bool is_report;

    template <class Value>
    void operator()(std::string_view key, const std::optional<Value>& value) const {
        if (is_report) json.set_or_null(key, std::optional<bool>());
        if (!value) return;
        if constexpr (std::same_as<Value, Module::Range>) {
            json.set(key, std::array{value->low, value->high});
        } else if constexpr (std::same_as<Value, uint64_t>) {
            is_report ? json.set(key, value) : json.set(key, Json::exact(*value));
        } else {
            json.set(key, value);
        }
    }
};

struct FieldReader {
    const JsonInput& input;

    static void read(const JsonInput& from, std::string& value) { value = from.text(); }
    static void read(const JsonInput& from, double& value) { value = from.real(); }
    static void read(const JsonInput& from, uint64_t& value) { value = from.whole(); }
    static void read(const JsonInput& from, Module::Range& value) {
        const std::vector<JsonInput> pair = from.items();
        if (pair.size() != 2) from.reject("is not a pair");
        value = {pair[0].real(), pair[1].real()};
    }

    template <class Value>
    void operator()(std::string_view key, std::optional<Value>& value) const {
        if (const std::optional<JsonInput> member = input.find(key)) read(*member, value.emplace(Value{}));
    }
    void operator()(std::string_view key, std::vector<uint64_t>& values) const {
        for (const JsonInput& item : input.items_at(key)) values.push_back(item.whole());
    }
};

Json module_json(const Module& module, bool is_report) {
    Json json = Json::object();
    json.set("kind", name_of(module.kind));
    for_each_module_field(module, FieldWriter{json, is_report});
    Json lanes = Json::array();
    for (const Module::Lane& lane : module.lanes) {
        Json item = Json::object();
        for_each_lane_field(lane, FieldWriter{item, is_report});
        lanes.add(std::move(item));
    }
    json.set("lanes", std::move(lanes));
    return json;
}

Module module_in(const JsonInput& input) {
    Module module;
    module.kind =
        value_named(input.text_at("kind").value_or(""), Module::Kind::kUnknown, Module::Kind::kExternalLaser)
            .value_or(Module::Kind::kUnknown);
    for_each_module_field(module, FieldReader{input});
    for (const JsonInput& lane : input.at("lanes").items())
        for_each_lane_field(module.lanes.emplace_back(), FieldReader{lane});
    return module;
}

}  // namespace

void add_signal_report(Json& json, const LinkSignal& signal, const BitCounts& counts) {
    const FieldWriter write{json, true};
    for (const Stage stage : kStages) {
        const std::optional<Ber> ber = counts.ber(stage);
        write(cat(name_of(stage), "_ber"), ber ? std::optional(ber->value) : std::nullopt);
    }
    write("vouches_for_ber", counts.vouched());
    json.set("period", counts.is_interval ? "interval" : "since clear");
    write("bits", counts.bits);
    json.set("bits_are_estimated", counts.bits && !counts.counted_bits);
    for_each_count(counts, write);
    json.set("lane_errors", counts.lane_errors).set("retransmits", signal.retransmits);
    for_each_signal_field(signal, write);
    json.set("fec_histogram", signal.histogram).set_or_null("cable", std::optional<bool>());
    if (signal.module) json.set("cable", module_json(*signal.module, true));
    json.set("unread", signal.unread);
}

Json saved_signal(const LinkSignal& signal) {
    Json json = Json::object();
    const FieldWriter write{json, false};
    write("bits", signal.counts.counted_bits);
    for_each_count(signal.counts, write);
    for (const Stage stage : kStages) write(cat(name_of(stage), "_ber"), signal.counts.reported[stage]);
    if (!signal.counts.lane_errors.empty())
        json.set("lane_errors", Json::array(signal.counts.lane_errors, Json::exact));
    if (!signal.histogram.empty()) json.set("fec_histogram", Json::array(signal.histogram, Json::exact));
    for_each_signal_field(signal, write);
    if (signal.retransmits) json.set("retransmits", true);
    if (signal.is_called_bad) json.set("bad_signal", true);
    if (signal.module) json.set("cable", module_json(*signal.module, false));
    if (!signal.unread.empty()) json.set("unread", signal.unread);
    return json;
}

LinkSignal signal_in(const JsonInput& saved) {
    LinkSignal signal;
    const FieldReader read{saved};
    BitCounts& counts = signal.counts;
    read("bits", counts.counted_bits);
    if (counts.counted_bits) counts.bits = static_cast<double>(*counts.counted_bits);
    for_each_count(counts, read);
    for (const Stage stage : kStages) read(cat(name_of(stage), "_ber"), counts.reported[stage]);
    read("lane_errors", counts.lane_errors);
    read("fec_histogram", signal.histogram);
    for_each_signal_field(signal, read);
    signal.retransmits = saved.flag_at("retransmits").value_or(false);
    signal.is_called_bad = saved.flag_at("bad_signal").value_or(false);
    if (const std::optional<JsonInput> cable = saved.find("cable")) signal.module = module_in(*cable);
    signal.unread = saved.texts_at("unread");
    return signal;
}

}  // namespace rdmastat

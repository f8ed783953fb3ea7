#include "files/ibdiagnet/cables_file.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "files/fabric/line_parts.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_sections.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

using fabric::End;

// Whole dBm are a signed number of 16 bits, which ibdiagnet prints without its sign: 65530 is -6.
double with_sign(double dbm) { return dbm > INT16_MAX ? dbm - (UINT16_MAX + 1) : dbm; }

// "1.585 mW, 2.000 dBm". Where it has no reading it says "-999.999 mW, 0.000 dBm".
std::optional<double> dbm_in(std::string_view text) {
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos || text.starts_with('-')) return std::nullopt;
    const std::optional<double> dbm = measure_in(text.substr(comma + 1), "dBm");
    return dbm ? std::optional(with_sign(*dbm)) : std::nullopt;
}

// The lines "Name: value" under one port's heading.
class ModuleBlock {
public:
    void add(std::string_view name, std::string_view value) {
        constexpr size_t kMostLines = 1000;
        if (values_.size() == kMostLines) throw Error("the module is past the limit of 1,000 lines");
        if (!is_absent_word(value)) values_.emplace(lower_case(name), value);
    }

    Module module(bool with_light) const {
        Module module;
        module.vendor = padded_text(at("vendor"));
        module.part = padded_text(at("pn"));
        module.revision = padded_text(at("rev"));
        module.serial = padded_text(at("sn"));
        if (const std::optional<double> metres = measure_in(at("length"), "m"); metres > 0)
            module.length_m = metres;
        const std::string type = lower_case(at("type"));
        if (type.starts_with("copper") && type.find("active") == std::string::npos) {
            module.kind = Module::Kind::kCopper;
            return module;
        }
        if (const std::optional<double> celsius = measure_in(at("temperature"), "C"); celsius != 0)
            module.temperature = celsius;
        const auto celsius = [](std::string_view text) { return measure_in(text, "C"); };
        const auto volts = [](std::string_view text) {
            const std::optional<double> microvolts = measure_in(text, "uV");
            return microvolts ? std::optional(*microvolts / 1e6) : std::nullopt;
        };
        module.temperature_limits = limits_at("alarmtemperature", celsius);
        module.voltage = volts(at("supply voltage reporting"));
        module.voltage_limits = limits_at("alarmvoltage", volts);
        if (with_light) add_light(module);
        module.drop_nonsense();
        return module;
    }

private:
    std::string_view at(const std::string& name) const {
        const auto found = values_.find(name);
        return found != values_.end() ? std::string_view(found->second) : std::string_view();
    }

    template <class ValueIn>
    std::optional<Module::Range> limits_at(std::string_view stem, ValueIn value_in) const {
        const std::optional<double> low = value_in(at(cat(stem, "lowthresh")));
        const std::optional<double> high = value_in(at(cat(stem, "highthresh")));
        return low && high ? std::optional(Module::Range{*low, *high}) : std::nullopt;
    }

    void add_light(Module& module) const {
        constexpr size_t kMostLanes = 8;
        for (size_t lane = 1; lane <= kMostLanes && values_.contains(cat("rx", lane, " power")); ++lane) {
            const std::optional<double> bias = measure_in(at(cat("tx", lane, " bias")), "mA");
            module.lanes.push_back({dbm_in(at(cat("rx", lane, " power"))),
                                    dbm_in(at(cat("tx", lane, " power"))), bias > 0 ? bias : std::nullopt});
        }
        const auto whole_dbm = [](std::string_view text) {
            const std::optional<uint16_t> raw = to_number<uint16_t>(text);
            return raw ? std::optional(with_sign(*raw)) : std::nullopt;
        };
        module.rx_limits = limits_at("rxpower", whole_dbm);
        module.tx_limits = limits_at("txpower", whole_dbm);
    }

    std::map<std::string, std::string> values_;
};

class CablesReader {
public:
    CablesReader(const fabric::Topology& topology, bool with_light)
        : topology_(topology), with_light_(with_light) {
        for (const End end : topology.addressed_ports()) {
            by_guid_.emplace(topology.node(end).info.guid, end.node);
            if (topology.port(end).guid != 0) by_guid_[topology.port(end).guid] = end.node;
        }
    }

    std::map<End, Module> read(LineReader& lines) {
        for_each_line(lines, [&](std::string_view line) {
            line = trim(line);
            if (abbreviates("Port=", line) && lines.ends_with_line_end()) return start_block(line);
            // A line without its end may have half a serial.
            const size_t colon = line.find(':');
            if (end_ && colon != std::string_view::npos && lines.ends_with_line_end())
                block_.add(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
        });
        end_block();
        return std::move(modules_);
    }

private:
    // Port=1 Lid=0x0018 GUID=0x0002c90200000005 Port Name=leaf1/U1/P1/1/1
    void start_block(std::string_view line) {
        if (++blocks_ > kMostPorts) throw Error("the file is past the limit of 500,000 ports");
        end_block();
        const std::optional<uint8_t> port = to_number<uint8_t>(find_word_after("port=", line).value_or(""));
        const std::optional<mad::Guid> guid =
            to_decimal_or_hex<mad::Guid>(find_word_after("guid=", line).value_or(""));
        // A spoilt heading hides no other module, and its own port is then told as not read.
        if (!port || !guid) return;
        const auto found = by_guid_.find(*guid);
        if (found != by_guid_.end() && *port != 0 && *port <= topology_.nodes[found->second].info.ports)
            end_ = End{found->second, *port};
    }

    void end_block() {
        Module module = std::exchange(block_, {}).module(with_light_);
        if (end_ && (module.vendor || module.part || module.serial)) modules_[*end_] = std::move(module);
        end_.reset();
    }

    const fabric::Topology& topology_;
    bool with_light_;
    std::map<mad::Guid, uint32_t> by_guid_;
    std::optional<End> end_;
    ModuleBlock block_;
    size_t blocks_ = 0;
    std::map<End, Module> modules_;
};

}  // namespace

void add_modules(std::string text, const std::string& name, fabric::Sweep& sweep) {
    const std::optional<int64_t> time = timestamp_in(text);
    const bool is_dated = time && sweep.origin.time > 0;
    const double age = is_dated ? sweep.origin.time - static_cast<double>(*time) : 0;
    const bool is_same_run = is_dated && std::abs(age) < 1;
    if (!is_same_run && sweep.survey.has_any(fabric::kModules)) return;

    // A link that was down on another day had no light, which says nothing of it now.
    LineReader lines(name, std::move(text));
    std::map<End, Module> modules = CablesReader(*sweep.topology, is_same_run).read(lines);
    for (auto& [end, module] : modules) {
        fabric::PortSignal& port = sweep.survey.ports[end];
        port.signal.module = std::move(module);
        port.uptime = sweep.uptime;
    }
    if (is_same_run || modules.empty()) return;
    sweep.survey.remark_on_modules = cat(
        "the modules are from ", name, ", which ",
        is_dated ? cat("is ", duration_text(std::abs(age)), age > 0 ? " older" : " newer", " than the rest")
                 : "may be of another run",
        "; cables may have been changed in between, and their light is left out");
}

}  // namespace rdmastat::files

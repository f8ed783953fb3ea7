#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_parts.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using Column = Section::Column;

std::optional<double> celsius_in(const Section& rows, Column column) {
    const std::optional<double> value = measure_in(rows.cell(column).value_or(""), "C");
    if (!value && rows.cell(column)) rows.reject(column, "is not a temperature");
    return value;
}

class HardwareReader {
public:
    HardwareReader(Database& database, fabric::Sweep& sweep) : database_(database), sweep_(sweep) {}

    void read() {
        if (Section* rows = database_.find("NODES_INFO")) read_firmware(*rows);
        if (Section* rows = database_.find("SYSTEM_GENERAL_INFORMATION")) read_labels(*rows);
        if (Section* rows = database_.find("TEMP_SENSING")) read_temperatures(*rows);
        if (Section* rows = database_.find("FANS_SPEED")) read_fans(*rows);
        if (Section* rows = database_.find("CABLE_INFO")) read_cables(*rows);
    }

private:
    // These sections hold much text from devices. A row that it has spoilt is a gap, and hides no other.
    void for_each_device(Section& rows, const std::function<void(uint32_t)>& read_row) {
        const Column guid = rows.require("NodeGUID");
        rows.for_each_row([&] {
            const uint32_t node = database_.node_in(rows, guid);
            try {
                rows.require_whole_row();
                read_row(node);
            } catch (const Error& error) {
                if (spoilt_.insert(node).second) sweep_.survey.gaps.push_back({{node, 0}, error.what()});
            }
        });
    }

    fabric::Hardware& hardware_of(uint32_t node) {
        fabric::Hardware& hardware = sweep_.survey.nodes[node];
        hardware.general.device = database_.topology.nodes[node].info.device;
        return hardware;
    }

    void read_firmware(Section& rows) {
        const Column psid = rows.find("FWInfo_PSID");
        const Column uptime = rows.find("HWInfo_UpTime");
        const auto columns_of = [&](std::string_view stem) {
            return std::array{rows.find(cat(stem, "Major")), rows.find(cat(stem, "Minor")),
                              rows.find(cat(stem, "SubMinor"))};
        };
        const auto version_in = [&](const std::array<Column, 3>& columns) -> std::optional<std::string> {
            std::array<uint64_t, 3> parts{};
            for (size_t i = 0; i < parts.size(); ++i) {
                if (!rows.cell(columns.at(i))) return std::nullopt;
                const std::string digits = lower_case(*rows.cell(columns.at(i)));
                const auto part = to_number<uint32_t>(digits.substr(digits.starts_with("0x") ? 2 : 0), 16);
                if (!part) rows.reject(columns.at(i), "is not a hexadecimal number");
                parts.at(i) = *part;
            }
            return mad::firmware_text(parts);
        };
        const std::array extended = columns_of("FWInfo_Extended_");
        const std::array old = columns_of("FWInfo_");
        for_each_device(rows, [&](uint32_t node) {
            std::optional<std::string> version = version_in(extended);
            if (!version) version = version_in(old);
            if (!version) return;
            mad::GeneralInfo& general = hardware_of(node).general;
            general.firmware = std::move(version);
            general.psid = rows.text(psid);
            // A device that does not keep it says 0.
            if (const std::optional<uint32_t> seconds = rows.number<uint32_t>(uptime); seconds > 0)
                general.uptime = seconds;
        });
    }

    void read_labels(Section& rows) {
        const Column serial = rows.find("SerialNumber");
        const Column part = rows.find("PartNumber");
        for_each_device(rows, [&](uint32_t node) {
            if (rows.cell(serial) || rows.cell(part))
                hardware_of(node).label = {rows.text(serial), rows.text(part)};
        });
    }

    void read_temperatures(Section& rows) {
        const Column column = rows.find("CurrentTemperature");
        for_each_device(rows, [&](uint32_t node) {
            // A chip without a sensor says 0.
            const double celsius = celsius_in(rows, column).value_or(0);
            if (celsius < 0 || celsius > mad::kHottestChip) rows.reject(column, "cannot be true");
            if (celsius > 0) hardware_of(node).temperature.now = celsius;
        });
    }

    void read_fans(Section& rows) {
        const Column index = rows.find("SensorIndex");
        const Column speed = rows.find("FanSpeed");
        for_each_device(rows, [&](uint32_t node) {
            const std::optional<uint8_t> number = rows.number<uint8_t>(index);
            const std::optional<uint16_t> rpm = rows.number<uint16_t>(speed);
            if (!number || !rpm) return;
            std::vector<fabric::Fan>& fans = hardware_of(node).fans;
            const auto place = std::ranges::lower_bound(fans, *number, {}, &fabric::Fan::number);
            if (place != fans.end() && place->number == *number) rows.reject(index, "stands twice");
            fans.insert(place, {*number, rpm});
        });
    }

    void read_cables(Section& rows) {
        const Column guid = rows.require("NodeGuid");
        const Column number = rows.require("PortNum");
        const Column vendor = rows.find("Vendor");
        const Column part = rows.find("PN");
        const Column serial = rows.find("SN");
        const Column length = rows.find("LengthDesc");
        const Column temperature = rows.find("Temperature");
        for_each_device(rows, [&](uint32_t) {
            const End end = database_.end_in(rows, guid, number);
            Module module;
            module.vendor = rows.text(vendor);
            module.part = rows.text(part);
            module.serial = rows.text(serial);
            // A fibre that can be unplugged has no length, and copper no temperature.
            if (const std::optional<double> metres = measure_in(rows.cell(length).value_or(""), "m");
                metres > 0)
                module.length_m = metres;
            if (const std::optional<double> celsius = celsius_in(rows, temperature); celsius != 0)
                module.temperature = celsius;
            module.drop_nonsense();
            if (!module.vendor && !module.part && !module.serial) return;
            fabric::PortSignal& port = sweep_.survey.ports[end];
            port.signal.module = std::move(module);
            port.uptime = sweep_.uptime;
        });
    }

    Database& database_;
    fabric::Sweep& sweep_;
    std::set<uint32_t> spoilt_;
};

}  // namespace

void read_hardware_sections(Database& database, fabric::Sweep& sweep) {
    HardwareReader(database, sweep).read();
}

}  // namespace rdmastat::files

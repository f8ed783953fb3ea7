#include "output/host/status.h"

#include <algorithm>
#include <array>

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "health/host/pcie.h"
#include "output/findings.h"
#include "output/host/port.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

enum StatusColumn : size_t {
    kName,
    kNetdev,
    kState,
    kRate,
    kPcie,
    kNuma,
    kFirmware,
    kFlaps,
    kErrors,
    kTemperature,
    kColumnCount
};

constexpr std::array<std::string_view, kColumnCount> kStatusTitles{
    "link", "netdev", "state", "Gb/s", "PCIe", "NUMA", "firmware", "flaps", "errors", "C"};

StatusColumn column_of(const Finding& finding) {
    constexpr std::pair<CheckId, StatusColumn> kColumns[] = {
        {CheckId::kPortDown, kState},          {CheckId::kLinkState, kState},
        {CheckId::kLinkTraining, kState},      {CheckId::kSlaveDown, kRate},
        {CheckId::kSlowPort, kRate},           {CheckId::kExpectRate, kRate},
        {CheckId::kPcieLink, kPcie},           {CheckId::kFirmware, kFirmware},
        {CheckId::kPastFlaps, kFlaps},         {CheckId::kPastErrors, kErrors},
        {CheckId::kTemperature, kTemperature}, {CheckId::kPcieSlot, kPcie}};
    const auto* found =
        std::ranges::find(kColumns, finding.check, [](const auto& entry) { return entry.first; });
    if (found != std::end(kColumns)) return found->second;
    return !finding.counter ? kName : finding.counter == "link_downed" ? kFlaps : kErrors;
}

Row cells_of(const PortSample& port) {
    const PortFacts& info = port.info;
    const std::string absent(kAbsent);
    const PortRole role = port.link.port_class.role;
    std::string pcie = info.pcie.empty() ? absent : text_of(info.pcie.front().now);
    if (role != PortRole::kPhysical && role != PortRole::kBond)
        pcie = role == PortRole::kVf ? "VF" : name_of(role).substr(0, 6);
    return {port.link.name(), info.netdev.value_or(absent), info.state.value_or("?"),
            // A port that is down shows a rate that means nothing.
            info.rate_gbps && info.state != "DOWN" ? compact(*info.rate_gbps) : absent, pcie,
            info.numa_node ? cat(*info.numa_node) : absent, info.firmware.value_or(absent),
            short_amount_text(lifetime_flaps(port)), short_amount_text(lifetime_errors(port)),
            decimal_text(info.temperature, 0)};
}

// Takes from the widest of the names until a line fits. Returns whether there is room for wide gaps.
bool fit(std::vector<Row>& rows) {
    constexpr size_t kLineWidth = 80;
    std::array<size_t, kColumnCount> widths{};
    size_t total = kColumnCount - 1;
    for (size_t column = 0; column < kColumnCount; ++column) {
        widths[column] = kStatusTitles[column].size();
        for (const Row& row : rows) widths[column] = std::max(widths[column], columns_of(row[column]));
        total += widths[column];
    }
    if (total + kColumnCount - 1 <= kLineWidth) return true;
    // The link's name is what other commands take, so it gives way last.
    const auto spare = [&](size_t column) { return widths[column] * (column == kName ? 1 : 3); };
    for (; total > kLineWidth; --total)
        --widths[std::ranges::max(std::array{kNetdev, kFirmware, kState, kName}, {}, spare)];
    for (Row& row : rows) {
        for (size_t column = 0; column < kColumnCount; ++column)
            row[column] = clipped_to_end(row[column], widths[column]);
    }
    return false;
}

Json status_link_json(const PortSample& port, const Findings& findings) {
    Severity worst = Severity::kOk;
    for (const Finding& finding : findings) {
        if (finding.place.is_at(port.link) && finding.severity != Severity::kNote)
            worst = std::max(worst, finding.severity);
    }
    const auto count = [](const std::optional<Amount>& amount) {
        return amount ? std::optional(amount->delta) : std::nullopt;
    };
    Json json = facts_json(port);
    json.set_or_null("flaps", count(lifetime_flaps(port)))
        .set_or_null("errors", count(lifetime_errors(port)))
        .set("status", name_of(worst))
        .set_or_null("temperature_c", port.info.temperature)
        .set_or_null("temperature_limit_c", port.info.temperature_limit);
    if (!port.failure.empty()) json.set("error", port.failure);
    return json;
}

}  // namespace

std::string status_table(const std::vector<PortSample>& ports, const Findings& findings) {
    std::vector<Row> rows;
    for (const PortSample& port : ports) {
        Row& row = rows.emplace_back(cells_of(port));
        std::array<bool, kColumnCount> is_odd{};
        for (const Finding& finding : findings) {
            // That is normal, and is no error.
            if (finding.place.is_at(port.link) && finding.counter != "port_xmit_wait")
                is_odd.at(column_of(finding)) = true;
        }
        for (size_t column = 0; column < kColumnCount; ++column)
            row[column] = printable(row[column]) + (is_odd[column] ? "!" : "");
    }
    std::vector<Column> columns;
    for (size_t column = 0; column < kColumnCount; ++column)
        columns.push_back({kStatusTitles[column], column == kRate || column == kNuma || column >= kFlaps
                                                      ? Align::kRight
                                                      : Align::kLeft});
    Table table(std::move(columns));
    if (!fit(rows)) table.close_up();
    for (Row& row : rows) table.add(std::move(row));

    std::string text = table.titles();
    auto port = ports.begin();
    for (const std::string& line : table.take_lines()) {
        const Link& link = port++->link;
        append(text, line, link.netns ? paragraph("in " + link.netns->text(), "  ") : "");
    }
    return text;
}

std::string status_json(const std::vector<PortSample>& ports, const Verdict& verdict, bool pretty) {
    const auto to_json = [&](const PortSample& port) { return status_link_json(port, verdict.findings()); };
    return findings_json(verdict, pretty, [&](JsonWriter& json) { json.key("links").array(ports, to_json); });
}

}  // namespace rdmastat::output

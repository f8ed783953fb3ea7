#include "files/plan/cable_plan.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/csv_reader.h"
#include "fabric/targets.h"
#include "files/fabric/line_parts.h"
#include "files/limits.h"
#include "files/plan/plan_columns.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using Cells = std::vector<std::string>;

constexpr std::string_view kPlanSeparators = ",;\t|";

// Leaves the rows above the header in `rows`, and then the header.
std::optional<PlanColumns> find_header(LineReader& lines, char separator, std::vector<Cells>& rows) {
    constexpr size_t kMostRowsAbove = 100;
    while (rows.size() <= kMostRowsAbove) {
        std::optional<Cells> cells = next_csv_row(lines, separator);
        if (!cells) break;
        if (std::optional<PlanColumns> columns = plan_columns(rows.emplace_back(std::move(*cells))))
            return columns;
    }
    return std::nullopt;
}

// "17", "17.0", "P17" or "port 17".
std::string_view port_digits(std::string_view cell) {
    for (const std::string_view start : {"port", "p"}) {
        if (abbreviates(start, cell)) cell = trim(cell.substr(start.size()));
    }
    return without_zero_fraction(cell);
}

uint8_t planned_port(std::string_view cell) {
    // The label "1/17/2" on a switch means different ports on different models.
    if (!to_number<uint32_t>(port_digits(cell)))
        throw Error(quote(cell) + " is no port; write its number, as 'rdmastat fabric links' shows it");
    return port_number(port_digits(cell), "a port");
}

bool is_port_cell(std::string_view cell) { return to_number<uint8_t>(port_digits(cell)).has_value(); }

// Whether these could be the cells of a cable, which a heading such as "Rack 2, row B" could not.
template <class Parts>
bool has_port_and_more(const Parts& parts) {
    const auto is_or_has_port = [](std::string_view part) {
        part = trim(part, "\"' ");
        return is_port_cell(part) || fabric::without_port(part) != part;
    };
    return std::ranges::count_if(parts, [](std::string_view part) { return !part.empty(); }) > 1 &&
           std::ranges::any_of(parts, is_or_has_port);
}

template <class Enum>
std::optional<Enum> value_named(std::string_view text, std::initializer_list<Enum> values) {
    const auto* found =
        std::ranges::find_if(values, [&](Enum value) { return equal_ignoring_case(name_of(value), text); });
    return found != values.end() ? std::optional(*found) : std::nullopt;
}

class CablePlanReader {
public:
    fabric::Topology read(LineReader& lines, char separator, const std::string& name) {
        std::vector<Cells> above;
        columns_ = find_header(lines, separator, above).value_or(PlanColumns{});
        const Cells titles = above.empty() ? Cells{} : above.back();
        width_ = titles.size();
        if (columns_.doubt) throw Error(cat(lines.position(), ": ", *columns_.doubt));
        for (Cells& row : above) {
            cells_ = std::move(row);
            if (is_whole_cable())
                throw Error(cat(lines.position(), ": the cable ", quote(join(cells_, ",")),
                                " stands above this header; move the header to the top"));
        }
        bool is_last_row_short = false;
        for (size_t rows = 1; std::optional<Cells> cells = next_csv_row(lines, separator); ++rows) {
            try {
                if (rows > kMostPorts) throw Error("the plan is past the limit of 500,000 rows");
                cells_ = std::move(*cells);
                const bool is_taken = cells_ != titles && take_row();
                if (!is_taken && cells_ != titles) require_no_cable();
                // `fabric links` writes the state, and every other cell too.
                is_last_row_short = cells_.size() < width_ && (!is_taken || columns_.state);
            } catch (const Error& error) {
                throw Error(cat(lines.position(), ": ", error.what()));
            }
        }
        if (is_last_row_short && !lines.ends_with_line_end())
            throw Error(name + " ends within a row; is it cut short?");
        if (topology_.nodes.empty()) throw Error(name + " has a header, but no cables");
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node) finish(node);
        topology_.sort();
        return std::move(topology_);
    }

private:
    using Field = PlanColumns::Field;

    struct PlannedEnd {
        std::string name;
        mad::Guid guid = 0;
        mad::Guid port_guid = 0;
        std::string_view port;
        std::optional<mad::NodeType> type;
        uint16_t lid = 0;

        bool is_named() const { return !name.empty() || guid != 0; }
    };

    // The apostrophe keeps a spreadsheet from taking text for a formula.
    std::string_view cell(std::optional<size_t> column) const {
        std::string_view text = column && *column < cells_.size() ? cells_[*column] : std::string_view();
        if (text.starts_with('\'')) text = trim(text.substr(1));
        return text == "-" || equal_ignoring_case(text, "n/a") ? "" : text;
    }

    mad::Guid guid_in_cell(std::optional<size_t> column) const {
        const std::string_view text = cell(column);
        const std::optional<mad::Guid> guid = text.empty() ? 0 : fabric::guid_in(text);
        if (!guid) throw Error(quote(text) + " is not a GUID; write it with 0x, which keeps it text");
        return *guid;
    }

    PlannedEnd end_in(const PlanColumns::OfEnd& columns) const {
        PlannedEnd end;
        std::string_view name = cell(columns[Field::kName]);
        std::string_view adapter = cell(columns[Field::kAdapter]);
        end.port = cell(columns[Field::kPort]);
        if (!columns[Field::kPort] && to_number<uint8_t>(name))
            throw Error(cat("port ", quote(name), " has no node; each end needs a column for its node"));
        if (is_adapter_name(end.port)) adapter = std::exchange(end.port, "");
        for (std::string_view* text : {&adapter, &name}) {
            const std::string_view bare = fabric::without_port(*text);
            if (!end.port.empty() || bare == *text) continue;
            end.port = text->substr(bare.size() + 1);
            *text = bare;
        }
        end.guid = guid_in_cell(columns[Field::kGuid]);
        end.port_guid = guid_in_cell(columns[Field::kPortGuid]);
        // "NAME [GUID]" is how findings tell namesakes apart.
        const size_t bracket = name.ends_with(']') ? name.rfind('[') : std::string_view::npos;
        const bool is_label = bracket != std::string_view::npos;
        if (const std::optional<mad::Guid> guid =
                fabric::guid_in(is_label ? trim(name.substr(bracket), "[]") : name);
            guid && (end.guid == 0 || end.guid == guid)) {
            end.guid = *guid;
            name = trim(name.substr(0, is_label ? bracket : 0));
        }
        end.name = name.empty() || adapter.empty() ? cat(name) : cat(name, ' ', adapter);
        if (end.is_named() && end.port.empty() && (!columns[Field::kPort] || !adapter.empty()))
            end.port = "1";
        end.type = value_named(cell(columns[Field::kType]),
                               {mad::NodeType::kHost, mad::NodeType::kSwitch, mad::NodeType::kRouter});
        end.lid = to_number<uint16_t>(cell(columns[Field::kLid])).value_or(0);
        return end;
    }

    End add_end(const PlannedEnd& planned, mad::PortState state, const PlannedMode& mode) {
        if (planned.port.empty()) throw Error(quote(planned.name) + " has no port");
        const auto [entry, is_new] = nodes_.try_emplace({planned.guid, lower_case(planned.name)},
                                                        static_cast<uint32_t>(topology_.nodes.size()));
        if (is_new) {
            tally_.add(0);
            fabric::Node& node = topology_.nodes.emplace_back();
            node.info.guid = planned.guid;
            node.description = planned.name;
            types_.emplace_back();
        }
        const End end{entry->second, planned_port(planned.port)};
        tally_.widen(topology_.nodes[end.node], end.port);
        if (planned.type) types_[end.node] = planned.type;
        fabric::Port& port = topology_.port(end);
        port.info = mad::PortInfo{.state = state, .active = mode.mode, .lid = planned.lid};
        port.planned_gbps = mode.gbps;
        port.guid = planned.port_guid;
        return end;
    }

    // A cable may stand twice, once from each end, and each row may say something of its speed.
    PlannedMode mode_so_far(const PlannedEnd& planned) const {
        const auto node = nodes_.find({planned.guid, lower_case(planned.name)});
        if (node == nodes_.end() || planned.port.empty()) return {};
        const End end{node->second, planned_port(planned.port)};
        if (end.port >= topology_.node(end).ports.size()) return {};
        return {topology_.mode_of(end).value_or(mad::LinkMode{}), topology_.port(end).planned_gbps};
    }

    bool is_whole_cable() const {
        const auto is_whole = [&](const PlanColumns::OfEnd& columns) {
            const PlannedEnd end = end_in(columns);
            return end.is_named() && !is_port_cell(end.name) && is_port_cell(end.port);
        };
        try {
            return has_port_and_more(cells_) && std::ranges::all_of(columns_.ends, is_whole);
        } catch (const Error&) {
            return false;  // A title may hold anything.
        }
    }

    // A row is passed over only if it cannot be a cable that has slipped into one cell, or out of its
    // columns.
    void require_no_cable() const {
        const auto is_node = [&](std::string_view word) {
            return nodes_.contains({0, lower_case(fabric::without_port(word))});
        };
        for (const std::string& text : cells_) {
            const auto parts_a_cable = [&](char separator) {
                return has_port_and_more(split(text, separator));
            };
            std::vector<std::string_view> words = split(text, ' ');
            std::erase(words, "");
            if (std::ranges::any_of(kPlanSeparators, parts_a_cable) ||
                (words.size() > 1 && is_node(words[0]) && has_port_and_more(std::span(words).first(2))))
                throw Error(cat(quote(text), " stands in one cell; part it as the header is"));
        }
        if (cells_.size() > width_ && !cells_.back().empty() && has_port_and_more(cells_))
            throw Error("the row has more cells than the header, and no cable under it");
    }

    // False for one that is passed over.
    bool take_row() {
        const std::array ends{end_in(columns_.ends[0]), end_in(columns_.ends[1])};
        for (const PlannedEnd& end : ends) {
            if (!end.is_named() && !end.port.empty())
                throw Error(
                    cat("port ", quote(end.port), " has no node; if cells are merged, fill in each row"));
        }
        using enum mad::PortState;
        const std::optional<mad::PortState> state =
            value_named(cell(columns_.state), {kDown, kInit, kArmed, kActive});
        // Without a peer it is a spare port or a heading, unless `fabric links` gave it a state.
        const bool is_cable = ends[0].is_named() && ends[1].is_named();
        if (!is_cable && (!state || !ends[0].is_named())) return false;

        PlannedMode mode = mode_so_far(ends[0]);
        for (const auto& [column, source] : columns_.modes) mode.add(cell(column), source);
        if (!is_cable) {
            add_end(ends[0], *state, mode);
            return true;
        }
        // A cable that is planned is wanted up.
        const mad::PortState linked = state.value_or(kDown) == kDown ? kActive : *state;
        const End near = add_end(ends[0], linked, mode);
        const End far = add_end(ends[1], linked, mode);
        if (near == far) throw Error(topology_.name_of(near) + " is cabled to itself");
        for (const auto& [end, peer] : {std::pair{near, far}, std::pair{far, near}}) {
            const End earlier = topology_.port(end).peer.value_or(peer);
            if (earlier == peer) continue;
            throw Error(cat(topology_.name_of(end), " already has a cable, to ", topology_.name_of(earlier),
                            end.port == 1 ? "; name each adapter of a host, as in 'gpu01 mlx5_0'" : ""));
        }
        topology_.connect(near, far);
        // It tells a state that was seen from one that is only wanted.
        constexpr uint8_t kLinkUp = 5;
        for (const End end : {near, far})
            topology_.port(end).info->physical_state = state == linked ? kLinkUp : 0;
        return true;
    }

    void finish(uint32_t index) {
        fabric::Node& node = topology_.nodes[index];
        node.info.type = types_[index].value_or(node.info.ports > kMostAdapterPorts ? mad::NodeType::kSwitch
                                                                                    : mad::NodeType::kHost);
        if (!node.is_switch()) return;
        for (fabric::Port& port : std::span(node.ports).subspan(1)) {
            if (port.guid != 0) node.ports[0].guid = std::exchange(port.guid, 0);
            if (port.info && port.info->lid != 0)
                node.ports[0].info = mad::PortInfo{
                    .state = mad::PortState::kActive, .active = {}, .lid = std::exchange(port.info->lid, 0)};
        }
    }

    PlanColumns columns_;
    size_t width_ = 0;  // Of the header.
    Cells cells_;
    fabric::Topology topology_;
    std::map<std::pair<mad::Guid, std::string>, uint32_t> nodes_;
    std::vector<std::optional<mad::NodeType>> types_;
    NodeTally tally_;
};

}  // namespace

std::optional<char> plan_separator(std::string_view head) {
    for (const char separator : kPlanSeparators) {
        LineReader lines("", std::string(head));
        std::vector<Cells> rows;
        try {
            if (find_header(lines, separator, rows)) return separator;
        } catch (const Error&) {
            continue;  // With the wrong separator a quote may seem to stay open.
        }
    }
    return std::nullopt;
}

fabric::Topology read_cable_plan(LineReader& lines, char separator, const std::string& name) {
    return CablePlanReader().read(lines, separator, name);
}

}  // namespace rdmastat::files

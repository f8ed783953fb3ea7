#include "files/plan/cable_plan.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/csv_reader.h"
#include "fabric/port_labels.h"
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

bool is_port_cell(std::string_view cell) {
    return to_number<uint8_t>(port_digits(cell)) || fabric::is_port_label(port_digits(cell));
}

// UFM writes "gpu1 mlx5_0" for the port of gpu1.
bool is_description_of(std::string_view host, std::string_view cell) {
    const std::vector<std::string_view> words = split(cell, ' ');
    return words.size() > 1 && (equal_ignoring_case(words.front(), host) || is_adapter_name(words.back()));
}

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

class CablePlanReader {
public:
    fabric::Topology read(LineReader& lines, char separator, const std::string& name) {
        std::vector<Cells> above;
        columns_ = find_header(lines, separator, above).value_or(PlanColumns{});
        if (!above.empty()) titles_ = above.back();
        for (const size_t column : columns_.extras) topology_.extra_titles.push_back(titles_[column]);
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
                const bool is_taken = cells_ != titles_ && take_row();
                if (!is_taken && cells_ != titles_) require_no_cable();
                // `fabric links` writes the state, and every other cell too.
                is_last_row_short = cells_.size() < titles_.size() && (!is_taken || columns_.state);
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
        std::string_view label;
        bool is_port_assumed = false;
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
        end.label = cell(columns[Field::kLabel]);
        if (!name.empty() && is_description_of(name, end.port)) {
            name = std::exchange(end.port, "");
            adapter = "";
        }
        if (is_adapter_name(end.port)) adapter = std::exchange(end.port, "");
        const bool has_port_cell = end.port.empty() && !cell(columns[Field::kPort]).empty();
        if (const auto labelled = end.port.empty() ? fabric::split_at_label(name) : std::nullopt) {
            name = labelled->node;
            end.port = labelled->label;
        }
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
        if (end.is_named() && end.port.empty() &&
            (!columns[Field::kPort] || has_port_cell || !adapter.empty())) {
            end.port = "1";
            end.is_port_assumed = !columns[Field::kPort];
        }
        end.type = value_named(cell(columns[Field::kType]), mad::NodeType::kHost, mad::NodeType::kRouter);
        end.lid = to_number<uint16_t>(cell(columns[Field::kLid])).value_or(0);
        return end;
    }

    // From its first label on, a node's ports are kept as they are written, in the order in which they come.
    // Whether the "2" of a switch that also has a "1/2" is a number or a label, only that switch can tell.
    End port_of(uint32_t index, std::string_view cell) {
        fabric::Node& node = topology_.nodes[index];
        const std::string text(port_digits(cell));
        const bool is_label = fabric::is_port_label(text);
        if (!is_label && !to_number<uint32_t>(text))
            throw Error(quote(cell) +
                        " is no port; write its number or label, as 'rdmastat fabric links' shows them");
        if (is_label && !std::exchange(node.has_only_labels, true)) {
            for (size_t port = 1; port < node.ports.size(); ++port)
                node.ports[port].label = node.ports[port].info ? cat(port) : "";
        }
        const std::string label = is_label ? text : cat(port_number(text, "a port"));
        if (!node.has_only_labels) {
            const uint8_t number = port_number(text, "a port");
            tally_.widen(node, number);
            return {index, number};
        }
        tally_.widen(node, 1);
        const auto place_of = [&](const std::string& wanted) {
            return std::ranges::find(node.ports.begin() + 1, node.ports.end(), wanted, &fabric::Port::label) -
                   node.ports.begin();
        };
        const auto port = place_of(label) < std::ssize(node.ports) ? place_of(label) : place_of("");
        if (port > mad::kHighestPort) throw Error(quote(node.name()) + " has more than 254 ports");
        const End end{index, static_cast<uint8_t>(port)};
        tally_.widen(node, end.port);
        topology_.port(end).label = label;
        return end;
    }

    End add_end(const PlannedEnd& planned) {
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
        if (planned.type) types_[entry->second] = planned.type;
        return port_of(entry->second, planned.port);
    }

    void describe(End end, const PlannedEnd& planned, mad::PortState state, const PlannedMode& mode) {
        fabric::Port& port = topology_.port(end);
        port.info = mad::PortInfo{.state = state, .active = mode.mode, .lid = planned.lid};
        port.planned_gbps = mode.gbps;
        port.guid = planned.port_guid;
        if (!topology_.node(end).has_only_labels && !planned.label.empty()) port.label = planned.label;
    }

    // A cable may stand twice, once from each end, and each row may say something of its speed.
    PlannedMode mode_at(End end) const {
        PlannedMode mode{topology_.mode_of(end).value_or(mad::LinkMode{}), topology_.port(end).planned_gbps};
        for (const auto& [column, source] : columns_.modes) mode.add(cell(column), source);
        return mode;
    }

    // An end with no column for its port has port 1, but not while another column may hold it. Where port 1
    // cannot be meant, any number is suspect.
    void require_no_port_column(bool is_port_one_wrong) const {
        for (const size_t column : columns_.extras) {
            const std::string_view text = cell(column);
            const bool is_spelt_out = is_port_cell(text) && abbreviates("port", text);
            if (!text.empty() && (may_title_ports(titles_[column]) || is_spelt_out ||
                                  (is_port_one_wrong && (is_port_cell(text) || is_adapter_name(text)))))
                throw Error(cat("the column ", quote(titles_[column]),
                                " may hold ports, but its title is not understood; give each end a column "
                                "such as 'Source Port' and 'Destination Port'"));
        }
    }

    void keep_extras(End near, End far) {
        if (columns_.extras.empty() || topology_.port(near).extra_row) return;
        for (const End end : {near, far})
            topology_.port(end).extra_row = static_cast<uint32_t>(topology_.extra_rows.size());
        topology_.port(far).is_second_in_row = true;
        topology_.extra_rows.push_back(join(columns_.extras, "\n", [&](size_t column) {
            return column < cells_.size() ? std::string_view(cells_[column]) : std::string_view();
        }));
    }

    // NetBox lists a device's power and console cables with the others.
    bool is_other_kind_of_cable() const {
        return std::ranges::any_of(columns_.ends, [&](const PlanColumns::OfEnd& columns) {
            const std::string type = lower_case(cell(columns[Field::kType]));
            return type.starts_with("dcim.power") || type.starts_with("dcim.console");
        });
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
        if (cells_.size() > titles_.size() && !cells_.back().empty() && has_port_and_more(cells_))
            throw Error("the row has more cells than the header, and no cable under it");
    }

    // False for one that is passed over.
    bool take_row() {
        if (is_other_kind_of_cable()) return false;
        const std::array ends{end_in(columns_.ends[0]), end_in(columns_.ends[1])};
        for (const PlannedEnd& end : ends) {
            if (!end.is_named() && !end.port.empty())
                throw Error(
                    cat("port ", quote(end.port), " has no node; if cells are merged, fill in each row"));
        }
        using enum mad::PortState;
        const std::optional<mad::PortState> state = value_named(cell(columns_.state), kDown, kActive);
        // Without a peer it is a spare port or a heading, unless `fabric links` gave it a state.
        const bool is_cable = ends[0].is_named() && ends[1].is_named();
        if (!is_cable && (!state || !ends[0].is_named())) return false;

        const End near = add_end(ends[0]);
        const PlannedMode mode = mode_at(near);
        // A cable that is planned is wanted up.
        const mad::PortState linked = state.value_or(kDown) == kDown ? kActive : *state;
        describe(near, ends[0], is_cable ? linked : *state, mode);
        if (!is_cable) return true;
        const End far = add_end(ends[1]);
        describe(far, ends[1], linked, mode);
        const bool is_taken =
            topology_.port(near).peer.value_or(far) != far || topology_.port(far).peer.value_or(near) != near;
        if (ends[0].is_port_assumed || ends[1].is_port_assumed)
            require_no_port_column(is_taken || (ends[0].is_port_assumed && ends[1].is_port_assumed));
        if (near == far) throw Error(topology_.name_of(near) + " is cabled to itself");
        for (const auto& [end, peer] : {std::pair{near, far}, std::pair{far, near}}) {
            const End earlier = topology_.port(end).peer.value_or(peer);
            if (earlier == peer) continue;
            throw Error(cat(topology_.name_of(end), " already has a cable, to ", topology_.name_of(earlier),
                            end.port == 1 ? "; name each adapter of a host, as in 'gpu01 mlx5_0'" : ""));
        }
        topology_.connect(near, far);
        keep_extras(near, far);
        // It tells a state that was seen from one that is only wanted.
        for (const End end : {near, far})
            topology_.port(end).info->physical_state = state == linked ? mad::kPhysicalLinkUp : 0;
        return true;
    }

    void finish(uint32_t index) {
        fabric::Node& node = topology_.nodes[index];
        const bool seems_switch = node.info.ports > kMostAdapterPorts || node.has_only_labels;
        node.info.type = types_[index].value_or(seems_switch ? mad::NodeType::kSwitch : mad::NodeType::kHost);
        for (uint8_t port = 1; port < node.ports.size() && !node.has_only_labels; ++port)
            set_port_label(node, port, std::exchange(node.ports[port].label, ""));
        if (!node.is_switch()) return;
        for (fabric::Port& port : std::span(node.ports).subspan(1)) {
            if (port.guid != 0) node.ports[0].guid = std::exchange(port.guid, 0);
            if (port.info && port.info->lid != 0)
                node.ports[0].info = mad::PortInfo{
                    .state = mad::PortState::kActive, .active = {}, .lid = std::exchange(port.info->lid, 0)};
        }
    }

    PlanColumns columns_;
    Cells titles_;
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

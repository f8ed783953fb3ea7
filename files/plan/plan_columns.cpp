#include "files/plan/plan_columns.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat::files {
namespace {

using Field = PlanColumns::Field;

constexpr size_t kMostColumns = 1000;

// "Source Switch Port" has an end, a noun and a field.
struct Title {
    size_t column = 0;
    std::optional<size_t> end;
    std::string_view noun;
    std::optional<Field> field;
    std::string text;  // Its letters and digits.

    // A bare "Name" may be the cable's, so it gives way to a title that says more.
    int rank() const { return (end ? 2 : 0) + (noun.empty() ? 0 : 1); }
};

struct TitleWords {
    std::string_view words;
    std::optional<size_t> end = std::nullopt;
    std::string_view noun = {};
    std::optional<Field> field = std::nullopt;
};

constexpr TitleWords kTitleWords[] = {
    {.words = "from source src local near left start a 1", .end = 0},
    {.words = "to destination dest dst target remote peer neighbor neighbour far right b z 2", .end = 1},
    {.words = "host server node", .noun = "host"},
    {.words = "switch sw", .noun = "switch"},
    {.words = "leaf", .noun = "leaf"},
    {.words = "spine", .noun = "spine"},
    {.words = "core", .noun = "core"},
    {.words = "device system", .noun = "device"},
    {.words = "name description desc", .field = Field::kName},
    {.words = "adapter hca nic", .noun = "host", .field = Field::kAdapter},
    {.words = "port interface intf iface termination", .field = Field::kPort},
    {.words = "type", .field = Field::kType},
    {.words = "lid", .field = Field::kLid},
    {.words = "portlabel", .field = Field::kLabel},
    {.words = "guid", .field = Field::kGuid},
    {.words = "portguid", .field = Field::kPortGuid},
    {.words = "end side number num no nr ib fields"},
};

std::string letters_and_digits(std::string_view text) {
    std::string kept = lower_case(text);
    std::erase_if(kept, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    return kept;
}

// Absent if it has any other word, as "Source Rack" has.
std::optional<Title> title_in(std::string_view text, size_t column) {
    // The letters and numbers of a spreadsheet's own margin are no titles.
    constexpr size_t kLongest = 64;
    if (text.size() < 2 || text.size() > kLongest) return std::nullopt;
    Title title;
    title.column = column;
    title.text = text;
    while (!text.empty()) {
        const TitleWords* best = nullptr;
        size_t length = 0;
        for (const TitleWords& row : kTitleWords) {
            for (const std::string_view word : split(row.words, ' ')) {
                if (word.size() <= length || !text.starts_with(word)) continue;
                best = &row;
                length = word.size();
            }
        }
        if (best == nullptr || (best->end && title.end.value_or(*best->end) != best->end))
            return std::nullopt;
        text.remove_prefix(length);
        if (best->end) title.end = best->end;
        if (!best->noun.empty()) title.noun = best->noun;
        title.field = std::max(title.field, best->field);
    }
    if (!title.field && title.rank() == 0) return std::nullopt;
    title.field = title.field.value_or(Field::kName);
    return title;
}

bool has_any_of(std::string_view title, std::string_view words) {
    return std::ranges::any_of(
        split(words, ' '), [&](std::string_view word) { return title.find(word) != std::string_view::npos; });
}

// "End" is the second end beside UFM's "Start", and no more than a noun in "End A".
void pair_end_with_start(std::vector<Title>& titles) {
    if (std::ranges::none_of(titles, [](const Title& title) { return has_any_of(title.text, "start"); }))
        return;
    for (Title& title : titles) {
        if (!title.end && has_any_of(title.text, "end")) title.end = 1;
    }
}

// Beside side_a_device, NetBox's side_a_name is the name of a port.
void find_ports_of_sides(std::vector<Title>& titles) {
    for (Title& title : titles) {
        const auto has_beside = [&](Field field) {
            return std::ranges::any_of(titles, [&](const Title& other) {
                return &other != &title && other.end == title.end && other.field == field;
            });
        };
        if (title.field == Field::kName && title.noun.empty() && has_any_of(title.text, "side") &&
            title.text.ends_with("name") && has_beside(Field::kName) && !has_beside(Field::kPort))
            title.field = Field::kPort;
    }
}

std::vector<size_t> unused_columns(const PlanColumns& columns, const std::vector<std::string>& texts) {
    std::vector<size_t> unused;
    for (size_t column = 0; column < std::min(texts.size(), kMostColumns); ++column) {
        const auto is_in = [&](const PlanColumns::OfEnd& end) {
            return std::ranges::count(end, std::optional(column)) > 0;
        };
        if (!texts[column].empty() && columns.state != column && std::ranges::none_of(columns.ends, is_in) &&
            std::ranges::count(columns.modes, column, [](const auto& mode) { return mode.first; }) == 0)
            unused.push_back(column);
    }
    return unused;
}

// For "Switch, Port, Host, Port", where no title says which end it is of. False unless two name a node.
bool assign_ends_by_noun(std::vector<Title>& titles) {
    std::vector<std::string_view> nouns;
    for (Title& title : titles) {
        title.end.reset();
        if (title.field != Field::kName || title.noun.empty()) continue;
        title.end = nouns.size();
        nouns.push_back(title.noun);
    }
    if (nouns.size() != 2) return false;
    for (Title& title : titles) {
        if (title.end || nouns[0] == nouns[1]) continue;
        for (const size_t end : {0U, 1U}) {
            if (title.noun == nouns[end]) title.end = end;
        }
    }
    for (Title& title : titles) {
        if (title.end || title.field == Field::kName) continue;
        const auto count = [&](std::optional<size_t> end) {
            return std::ranges::count_if(
                titles, [&](const Title& other) { return other.field == title.field && other.end == end; });
        };
        // Two stand in the order of their nodes. A lone port is the switch's.
        const bool is_lone = count(std::nullopt) == 1 && count(1U) == 0;
        title.end = count(0U) > 0 || (is_lone && nouns[0] == "host" && nouns[1] != "host") ? 1 : 0;
    }
    return true;
}

}  // namespace

std::optional<PlanColumns> plan_columns(const std::vector<std::string>& texts) {
    if (texts.size() < 2) return std::nullopt;
    PlanColumns columns;
    std::vector<Title> titles;
    for (size_t column = 0; column < std::min(texts.size(), kMostColumns); ++column) {
        const std::string text = letters_and_digits(texts[column]);
        if (has_any_of(text, "speed bandwidth gbps gbit datarate linkrate linkmode") ||
            text.starts_with("rate") || text == "mode") {
            columns.modes.emplace_back(column, PlannedMode::Source::kSpeedColumn);
        } else if (has_any_of(text, "width lanes")) {
            columns.modes.emplace_back(column, PlannedMode::Source::kWidthColumn);
        } else if (text == "state") {
            columns.state = column;
        } else if (const std::optional<Title> title = title_in(text, column)) {
            titles.push_back(*title);
        }
    }
    // "leaf1,7,spine2,3" is a cable.
    if (std::ranges::any_of(texts,
                            [](const std::string& text) { return to_number<uint8_t>(text).has_value(); }) &&
        std::ranges::count(titles, std::optional(Field::kPort), &Title::field) == 0)
        return std::nullopt;
    pair_end_with_start(titles);
    find_ports_of_sides(titles);
    if (std::ranges::none_of(titles, [](const Title& title) { return title.end == 1U; })) {
        if (!assign_ends_by_noun(titles)) return std::nullopt;
        std::erase_if(titles, [](const Title& title) { return !title.end; });
    }

    std::ranges::stable_sort(titles, std::greater{}, &Title::rank);
    std::array<std::array<int, Field::kFieldCount>, 2> ranks{};
    for (const Title& title : titles) {
        std::optional<size_t>& column = columns.ends.at(title.end.value_or(0)).at(*title.field);
        int& rank = ranks.at(title.end.value_or(0)).at(*title.field);
        if (!column) {
            column = title.column;
            rank = title.rank();
        } else if (rank == title.rank() && title.field <= Field::kPort) {
            columns.doubt = cat("the columns ", quote(texts[*column]), " and ", quote(texts[title.column]),
                                " seem to say the same; rename one");
        }
    }
    for (PlanColumns::OfEnd& end : columns.ends) {
        if (!end[Field::kGuid]) end[Field::kGuid] = end[Field::kPortGuid];
        if (!end[Field::kPort]) std::swap(end[Field::kPort], end[Field::kLabel]);
        // Then its cells are such as "leaf3/7".
        if (!end[Field::kName] && !end[Field::kGuid]) std::swap(end[Field::kName], end[Field::kPort]);
        if (!end[Field::kName] && !end[Field::kGuid]) return std::nullopt;
    }
    columns.extras = unused_columns(columns, texts);
    return columns;
}

bool may_title_ports(std::string_view title) {
    const std::string text = letters_and_digits(title);
    return has_any_of(text, "port interface intf iface cage termination") &&
           !has_any_of(text, "transport support report export import patch panel type count");
}

}  // namespace rdmastat::files

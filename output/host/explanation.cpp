#include "output/host/explanation.h"

#include "base/printable.h"
#include "base/text.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

std::vector<std::string_view> aliases_of(const CatalogueRow& row) {
    return row.aliases.empty() ? std::vector<std::string_view>{} : split(row.aliases, ' ');
}

bool saturates(const CatalogueMatch& match) { return match.section->source == Source::kPort; }

std::string width_text(const CatalogueMatch& match) {
    const CatalogueRow& row = *match.row;
    if (row.kind == Kind::kGauge) return "a level, which may fall";
    if (row.bits == 64) return "up to 64 bits";
    const std::string maximum = cat((uint64_t{1} << row.bits) - 1);
    if (!saturates(match)) return cat(row.bits, " bits; wraps to 0 after ", maximum);
    return cat(row.bits, " bits, and stops at ", maximum,
               row.part_of.empty() ? "; 64 bits where the port has it extended" : "");
}

std::string advice_of(const CatalogueMatch& match) {
    if (!match.row->nearest.empty()) {
        return cat(
            "rdmastat cannot read it, since NVIDIA has not published how, so a limit on it is unknown. The "
            "nearest counter is ",
            match.nearest(), ", which may count differently.");
    }
    return std::string(match.row->advice.empty() ? "Nothing: it rises in normal use." : match.row->advice);
}

}  // namespace

std::string explanation_text(const CatalogueMatch& match) {
    const CatalogueRow& row = *match.row;
    std::string text =
        cat(printable(match.name), " (", match.section->origin, ")\n", paragraph(row.meaning, "  "));
    if (!row.nearest.empty()) return text + paragraph(advice_of(match), "  ");
    append(text, "  Kind:  ", name_of(row.kind), "\n  Unit:  ", name_of(row.unit),
           "\n  Width: ", width_text(match), '\n');
    if (!row.part_of.empty()) append(text, "  Part of ", row.part_of, '\n');
    if (!row.aliases.empty()) text += paragraph("Also:  " + join(aliases_of(row), ", "), "  ");
    return cat(text, "  When it rises:\n", paragraph(advice_of(match), "    "));
}

Json explanation_json(const CatalogueMatch& match) {
    const CatalogueRow& row = *match.row;
    const bool is_readable = row.nearest.empty();
    Json json = Json::object();
    json.set("name", match.name)
        .set("aliases", aliases_of(row))
        .set("origin", match.section->origin)
        .set("source", name_of(match.section->source))
        .set("kind", name_of(row.kind))
        .set("unit", name_of(row.unit))
        .set_or_null("bits", is_readable ? std::optional(row.bits) : std::nullopt)
        .set_or_null("saturates", is_readable ? std::optional(saturates(match)) : std::nullopt)
        .set("meaning", row.meaning)
        .set("advice", advice_of(match));
    if (!row.part_of.empty()) json.set("part_of", row.part_of);
    if (!is_readable) json.set("nearest", match.nearest());
    return json;
}

std::string status_text(const CompletionStatus& status) {
    return cat("status ", status.number, ": IBV_WC_", status.name, " (", status.text, ")\n",
               paragraph(status.meaning, "  "), "  What to do:\n", paragraph(status.advice, "    "));
}

Json status_json(const CompletionStatus& status) {
    Json json = Json::object();
    json.set("name", cat("IBV_WC_", status.name))
        .set("status", unsigned{status.number})
        .set("text", status.text)
        .set("meaning", status.meaning)
        .set("advice", status.advice);
    return json;
}

std::string catalogue_text(const std::vector<CatalogueMatch>& matches) {
    constexpr size_t kNameWidth = 40;
    std::string text;
    const CatalogueSection* section = nullptr;
    for (const CatalogueMatch& match : matches) {
        if (match.section != section)
            append(text, section == nullptr ? "" : "\n", match.section->origin, '\n');
        section = match.section;
        append(text, "  ", padded(match.name, kNameWidth), ' ', match.row->meaning, '\n');
    }
    return text;
}

}  // namespace rdmastat::output

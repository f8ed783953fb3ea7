#include "files/known_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "cli/times.h"
#include "cli/values.h"
#include "counters/catalogue/catalogue.h"

namespace rdmastat::files {
namespace {

// More than a line for each link of the largest fabric, and what a person puts on one.
constexpr size_t kMostKnownLines = 100'000;
constexpr size_t kLongestKnownLine = 4096;

// A spreadsheet saves its own.
constexpr std::string_view kBetweenWords = " \t,;";

struct KnownWord {
    std::string_view text;
    size_t start;
    bool is_quoted;
};

// Up to a #. A list of hosts keeps its commas.
std::vector<KnownWord> known_words_of(std::string_view line) {
    std::vector<KnownWord> words;
    for (size_t at = 0; (at = line.find_first_not_of(kBetweenWords, at)) != std::string_view::npos;) {
        if (line[at] == '#') break;
        const size_t start = at;
        if (const size_t end = line.find('"', at + 1); line[at] == '"' && end != std::string_view::npos) {
            if (!trim(line.substr(at + 1, end - at - 1)).empty())
                words.push_back({trim(line.substr(at + 1, end - at - 1)), start, true});
            at = end + 1;
            continue;
        }
        for (bool in_brackets = false; at < line.size(); ++at) {
            in_brackets = line[at] == '[' || (in_brackets && line[at] != ']');
            if (kBetweenWords.find(line[at]) != std::string_view::npos && !(in_brackets && line[at] == ','))
                break;
        }
        words.push_back({line.substr(start, at - start), start, false});
    }
    return words;
}

bool is_until(std::string_view word) {
    const std::string plain = lower_case(trim(word, ":="));
    return plain == "until" || plain == "untill" || plain == "till" || plain == "expires";
}

// Of any order, so that 7.1.2027 is refused, and not taken for a remark.
bool looks_like_date(std::string_view word) {
    constexpr size_t kShortest = std::size("1/7/27") - 1;
    const std::string_view day = word.substr(0, word.find_first_of("T "));
    return day.size() >= kShortest && day.find_first_not_of("0123456789-/.") == std::string_view::npos &&
           std::ranges::count_if(day, [](char c) { return c < '0'; }) == 2;
}

// A day lasts to its end.
double end_of(const std::string& date) {
    const bool starts_with_year = looks_like_date(date) && date.find_first_of("-/") == 4;
    try {
        const bool has_time = date.find(':') != std::string::npos;
        if (starts_with_year)
            return cli::resolve_times(std::nullopt, cli::parse_time(has_time ? date : date + " 23:59:59"), 0)
                       .to.value_or(0) +
                   (has_time ? 0 : 1);
    } catch (const Error&) {
        // It would offer times such as -2h, which would never pass.
    }
    throw Error(quote(date) + " is not a date such as 2027-01-07");
}

std::optional<std::string> fault_name_in(std::string_view typed) {
    std::string name = lower_case(typed);
    std::ranges::replace(name, '_', '-');
    if (std::ranges::count(known::fault_names(), name) > 0) return name;
    const std::vector<CatalogueMatch> counters = look_up(typed);
    if (counters.empty()) return std::nullopt;
    const auto same = std::ranges::find(counters, typed, &CatalogueMatch::name);
    return (same != counters.end() ? *same : counters.front()).name;
}

// NAME[=LEVEL[/h]][:SEVERITY]. Absent if the word is not meant as one.
std::optional<known::Fault> parse_fault(std::string_view typed) {
    std::string_view text = trim(typed, "[]");
    known::Fault fault;
    if (const size_t colon = text.rfind(':'); colon != std::string_view::npos) {
        fault.severity = severity_named(text.substr(colon + 1),
                                        {Severity::kWarning, Severity::kUnknown, Severity::kCritical});
        if (fault.severity || colon + 1 == text.size()) text = text.substr(0, colon);
    }
    const size_t equals = text.find('=');
    const std::optional<std::string> name = fault_name_in(text.substr(0, equals));
    if (equals == std::string_view::npos) {
        fault.name = name.value_or("");
        return name ? std::optional(fault) : std::nullopt;
    }
    // A driver may have counters that the catalogue lacks.
    if (!name && (equals == 0 || text.substr(0, equals).find('_') == std::string_view::npos))
        return std::nullopt;
    fault.name = name.value_or(cat(text.substr(0, equals)));
    const std::string_view level = text.substr(equals + 1);
    const size_t slash = level.find('/');
    fault.level = to_real(level.substr(0, slash));
    fault.is_rate = slash != std::string_view::npos;
    const double seconds = fault.is_rate ? cli::to_seconds(cat('1', level.substr(slash + 1))).value_or(0) : 0;
    constexpr double kLargest = 1e25;
    if (fault.level && seconds > 0) *fault.level *= 3600 / seconds;
    if (!fault.level || *fault.level > kLargest || (fault.is_rate && seconds <= 0))
        throw Error(quote(typed) + " is not a fault with its level, such as slow=200 or symbol_error=120/h");
    return fault;
}

// As a remark it would leave the line to cover every fault.
void refuse_misspelt_fault(std::string_view word) {
    constexpr size_t kShortest = 6;
    const std::string_view name = trim(word.substr(0, word.find_first_of("=:")), "[]");
    std::vector<std::string_view> names = known::fault_names();
    for (const CatalogueSection& section : catalogue()) {
        if (section.source != Source::kPort) continue;
        for (const CatalogueRow& row : section.rows) names.push_back(row.name);
    }
    const bool has_joint = word.find_first_of("-_=:") != std::string_view::npos;
    const std::optional<std::string_view> meant = nearest(name, names);
    if (meant && has_joint && (name.size() >= kShortest || name != word))
        throw Error(cat(quote(word), " is no fault; did you mean ", *meant, "? Put a # before a remark"));
}

bool ends_place(std::string_view word) {
    return word.find('/') != std::string_view::npos || word.ends_with(':');
}

known::Line parse_known_line(std::string_view text, const std::vector<KnownWord>& words) {
    auto word = words.begin();
    const auto has_word = [&] { return word != words.end(); };
    const auto is_date = [&] { return is_until(word->text) || looks_like_date(word->text); };
    known::Line line{"", cat(word->text)};
    // A name may have spaces. Were a word that fits nothing a remark, "gpu07 mlx5_33" would silence the host.
    for (++word; has_word() && !words.front().is_quoted && !ends_place(line.place) &&
                 line.place != known::kWhole && !is_date() && !parse_fault(word->text);
         ++word)
        append(line.place, ' ', word->text);
    if (line.place.size() > 1 && line.place.ends_with(':')) line.place.pop_back();
    // A port's label, as findings print it.
    if (has_word() && word->text.starts_with('[') && word->text.find('/') != std::string_view::npos) ++word;

    for (; has_word() && !is_date(); ++word) {
        std::optional<known::Fault> fault = parse_fault(word->text);
        if (!fault) {
            refuse_misspelt_fault(word->text);
            break;
        }
        line.faults.push_back(std::move(*fault));
    }
    if (line.place == known::kWhole && line.faults.empty())
        throw Error("* needs the name of a finding, as in '* subnet-manager'");

    // The date may also follow the remark.
    const size_t remark =
        has_word() ? word->start : std::min(text.find('#', words.back().start), text.size());
    if (has_word() && !is_date())
        word = std::find_if(word, words.end(), [](const KnownWord& own) { return is_until(own.text); });
    std::string rest(text.substr(remark));
    if (has_word()) {
        const size_t from = word->start;
        if (is_until(word->text)) ++word;
        if (!has_word()) throw Error("'until' needs a date, such as 2027-01-07");
        line.until = word->text;
        if (++word;
            has_word() && word->text.find(':') != std::string_view::npos && cli::is_time_of_day(word->text))
            append(line.until, ' ', (word++)->text);
        line.end = end_of(line.until);
        const KnownWord& last = *std::prev(word);
        const size_t past =
            last.is_quoted ? text.find('"', last.start + 1) + 1 : last.start + last.text.size();
        rest.erase(from - remark, past - from);
    }
    line.remark = trim(rest, " \t,;#\"");
    return line;
}

bool is_title_of_places(std::string_view word) {
    constexpr std::string_view kTitles[] = {"place", "where", "port", "link",
                                            "cable", "host",  "node", "name"};
    return std::ranges::count(kTitles, lower_case(word)) > 0;
}

// Above a row of column titles.
bool may_be_title(const known::Line& line) { return line.faults.empty() && !ends_place(line.place); }

std::string known_line_text(const known::Line& line) {
    const std::vector<KnownWord> words = known_words_of(line.place);
    const bool is_plain =
        line.place.find_first_of("\"#,;:=[") == std::string::npos && !words.empty() &&
        join(words, " ", &KnownWord::text) == line.place &&
        std::none_of(words.begin(), words.end() - 1,
                     [](const KnownWord& word) { return ends_place(word.text); }) &&
        std::none_of(words.begin() + 1, words.end(), [](const KnownWord& word) {
            return is_until(word.text) || looks_like_date(word.text) || fault_name_in(word.text);
        });
    std::string place = line.place;
    std::erase(place, '"');
    std::string text = is_plain ? place : cat('"', place.empty() ? "?" : place, '"');
    for (const known::Fault& fault : line.faults) append(text, ' ', fault.text());
    if (!line.until.empty()) append(text, " until ", line.until);
    if (!line.remark.empty()) append(text, " # ", line.remark);
    return text + '\n';
}

}  // namespace

known::Lines load_known(const std::string& path) {
    known::Lines lines;
    LineReader reader(path);
    size_t count = 0;
    for_each_line(reader, [&](std::string_view text) {
        if (++count > kMostKnownLines)
            throw Error(cat("the file is longer than the limit of ", kMostKnownLines, " lines"));
        if (text.size() > kLongestKnownLine)
            throw Error(cat("the line is longer than the limit of ", kLongestKnownLine, " bytes"));
        std::string plain(text);
        replace_no_break_spaces(plain);
        const std::vector<KnownWord> words = known_words_of(plain);
        if (words.empty()) return;
        if (plain.find_first_of("0123456789") == std::string::npos &&
            std::ranges::any_of(words, is_until, &KnownWord::text) &&
            (lines.empty() ||
             (is_title_of_places(words.front().text) && std::ranges::all_of(lines, may_be_title))))
            return lines.clear();
        lines.push_back(parse_known_line(plain, words));
        lines.back().position = reader.position();
    });
    return lines;
}

std::string known_text(const known::Lines& lines) {
    return "# Known faults: PLACE [FAULT...] [until DATE] [# REMARK]. See rdmastat-check(8).\n" +
           join(lines, "", known_line_text);
}

}  // namespace rdmastat::files

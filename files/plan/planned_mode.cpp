#include "files/plan/planned_mode.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "files/fabric/line_parts.h"

namespace rdmastat::files {
namespace {

using mad::Speed;

constexpr std::array<uint8_t, 5> kWidths{1, 2, 4, 8, 12};
constexpr std::string_view kDigits = "0123456789.";

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool is_rate_unit(std::string_view word) { return is_among(word, {"g", "gb", "gbs", "gbps", "gbit", "gig"}); }

std::optional<Speed> speed_named(std::string_view name) { return mad::LinkMode::parse(cat('x', name)).speed; }

// "GDR", or "NRD" by a slip.
bool resembles_speed(std::string_view word) {
    word = word.substr(0, word.find_first_of(kDigits));
    return word.size() == 3 && (word.ends_with("dr") || word.ends_with("rd"));
}

// In lower case, with a number and its unit as one word.
std::vector<std::string> mode_words(std::string_view text) {
    std::string plain = lower_case(text);
    constexpr std::string_view kTimes = "\xC3\x97";
    for (size_t at = 0; (at = plain.find(kTimes, at)) != std::string::npos;)
        plain.replace(at, kTimes.size(), "x ");
    for (char& c : plain) {
        if ((c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '?') c = ' ';
    }
    std::vector<std::string> words;
    for (std::string_view word : split(plain, ' ')) {
        word = trim(word, ".");
        if (word.empty()) continue;
        const bool is_suffix =
            !words.empty() && (((word == "x" || is_rate_unit(word)) && to_real(words.back())) ||
                               (words.back() == "fdr" && word == "10"));
        (is_suffix ? words.back() : words.emplace_back()) += word;
    }
    // A part that the writer did not know, as in "4x???".
    for (std::string& word : words) std::erase(word, '?');
    std::erase(words, "");
    return words;
}

class ModeReader {
public:
    ModeReader(PlannedMode& planned, std::string_view text, PlannedMode::Source source)
        : planned_(planned), text_(text), source_(source) {}

    void read() {
        for (const std::string& word : mode_words(text_)) {
            if (take(word)) continue;
            if (source_ == PlannedMode::Source::kComment
                    ? resembles_speed(word)
                    : !is_among(word, {"ib", "infiniband", "s", "sec", "lanes"}))
                refuse();
        }
        auto& [mode, gbps] = planned_;
        if (!gbps || !mode.speed) return;
        const auto* lanes = std::ranges::find_if(kWidths, [&](uint8_t width) {
            return mad::LinkMode{width, planned_.mode.speed}.gbps() == *planned_.gbps;
        });
        if (lanes == kWidths.end()) refuse();
        set(mode.lanes, *lanes);
    }

private:
    [[noreturn]] void refuse() const {
        throw Error(quote(trim(text_)) +
                    " is no width or speed that rdmastat knows; write it as 4xNDR, NDR or 400G");
    }

    template <class Value>
    void set(std::optional<Value>& part, Value value) const {
        if (part.value_or(value) != value)
            throw Error(quote(trim(text_)) + " gives the cable a second width or speed");
        part = value;
    }

    void set_lanes(std::string_view digits) {
        const uint8_t lanes = to_number<uint8_t>(without_zero_fraction(digits)).value_or(0);
        if (std::ranges::count(kWidths, lanes) == 0) refuse();
        set(planned_.mode.lanes, lanes);
    }

    // "400g", or the rate of one lane if it has a fraction.
    bool take_rate(std::string_view word, bool needs_unit) {
        const std::string_view number = word.substr(0, word.find_first_not_of(kDigits));
        const std::string_view unit = word.substr(number.size());
        if (number.empty() || (unit.empty() ? needs_unit : !is_rate_unit(unit))) return false;
        const std::optional<Speed> speed = speed_of_lane(to_real(number).value_or(0));
        if (speed && number.find('.') != std::string_view::npos) {
            set(planned_.mode.speed, *speed);
        } else if (const std::optional<uint16_t> whole = to_number<uint16_t>(without_zero_fraction(number))) {
            set(planned_.gbps, *whole);
        } else {
            refuse();
        }
        return true;
    }

    // "ndr", "fdr10" or "hdr100".
    bool take_speed(std::string_view word) {
        if (word == "fdr14") word = "fdr";
        std::optional<Speed> speed = speed_named(word);
        if (!speed) {
            speed = speed_named(word.substr(0, 3));
            if (!speed || !take_rate(word.substr(3), false)) return false;
        }
        set(planned_.mode.speed, *speed);
        return true;
    }

    bool take(std::string_view word) {
        if (take_speed(word)) return true;
        const std::string_view digits = word.substr(0, word.find_first_not_of(kDigits));
        if (source_ == PlannedMode::Source::kWidthColumn && digits == word) {
            set_lanes(digits);
            return true;
        }
        if (take_rate(word, source_ == PlannedMode::Source::kComment)) return true;
        // Not a number in hexadecimal.
        if (digits == "0" || !word.substr(digits.size()).starts_with('x')) return false;
        const std::string_view rest = word.substr(digits.size() + 1);
        if (digits.empty()) {
            if (!to_number<uint8_t>(rest)) return rest.empty() || take_speed(rest);
            set_lanes(rest);
            return true;
        }
        set_lanes(digits);
        if (!rest.empty() && !take_speed(rest) && !take_speed(word.substr(digits.size()))) refuse();
        return true;
    }

    PlannedMode& planned_;
    std::string_view text_;
    PlannedMode::Source source_;
};

}  // namespace

std::optional<Speed> speed_of_lane(double gbps) {
    constexpr std::pair<double, Speed> kRates[] = {
        {2.5, Speed::kSdr},      {5, Speed::kDdr},      {10, Speed::kQdr},     {14.0625, Speed::kFdr},
        {25.78125, Speed::kEdr}, {53.125, Speed::kHdr}, {106.25, Speed::kNdr}, {212.5, Speed::kXdr}};
    const auto* found = std::ranges::find(kRates, gbps, &std::pair<double, Speed>::first);
    return found != std::end(kRates) ? std::optional(found->second) : std::nullopt;
}

void PlannedMode::add(std::string_view text, PlannedMode::Source source) {
    ModeReader(*this, text, source).read();
}

}  // namespace rdmastat::files

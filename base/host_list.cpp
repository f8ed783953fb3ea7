#include "base/host_list.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

std::string with_zeros(uint64_t number, size_t digits) {
    const std::string text = cat(number);
    return std::string(digits - std::min(digits, text.size()), '0') + text;
}

void expand_item(const std::string& start, std::string_view rest, size_t most,
                 std::vector<std::string>& names) {
    const size_t open = rest.find('[');
    const size_t close = rest.find(']');
    if (open == std::string_view::npos && close == std::string_view::npos) {
        if (names.size() == most) throw Error(cat("the list stands for more than ", most, " names"));
        return names.push_back(cat(start, rest));
    }
    if (close == std::string_view::npos || close < open) throw Error("the brackets of the list do not match");
    for (const std::string_view range : split(rest.substr(open + 1, close - open - 1), ',')) {
        const std::vector<std::string_view> ends = split(range, '-');
        const auto first = to_number<uint32_t>(ends.front());
        const auto last = to_number<uint32_t>(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last)
            throw Error(quote(range) + " is not a number or a range such as 01-16");
        for (uint64_t number = *first; number <= *last; ++number)
            expand_item(cat(start, rest.substr(0, open), with_zeros(number, ends.front().size())),
                        rest.substr(close + 1), most, names);
    }
}

// Numbers in ascending order, as "01-03,07".
std::vector<std::pair<std::string, size_t>> ranges_of(const std::vector<std::string>& numbers) {
    std::vector<std::pair<std::string, size_t>> ranges;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        const auto follows = [&] {
            const std::optional<uint32_t> number = to_number<uint32_t>(numbers[last]);
            return number && numbers[last + 1] == with_zeros(*number + uint64_t{1}, numbers[first].size());
        };
        while (last + 1 < numbers.size() && follows()) ++last;
        ranges.emplace_back(first == last ? numbers[first] : cat(numbers[first], '-', numbers[last]),
                            last - first + 1);
    }
    return ranges;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view text, size_t most) {
    constexpr size_t kMostBrackets = 8;
    std::vector<std::string> names;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        bool is_inside = false;
        for (end = start; end < text.size() && (is_inside || text[end] != ','); ++end)
            is_inside = text[end] == '[' || (is_inside && text[end] != ']');
        const std::string_view item = trim(text.substr(start, end - start));
        if (static_cast<size_t>(std::ranges::count(item, '[')) > kMostBrackets)
            throw Error("a name in the list has too many brackets");
        if (!item.empty()) expand_item("", item, most, names);
    }
    return names;
}

std::string short_host_name(std::string_view name) { return lower_case(name.substr(0, name.find('.'))); }

std::string host_list_text(std::vector<std::string> names, size_t width) {
    std::ranges::sort(names, is_naturally_before);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    // By what stands before and after the last number. A GUID is searched for as a whole, and tells less than
    // a name.
    std::map<std::tuple<bool, std::string, std::string>, std::vector<std::string>> groups;
    for (const std::string& name : names) {
        const bool has_guid = matches_glob("*0x????????????????*", name);
        const size_t end = has_guid ? 0 : name.find_last_of(kDecimalDigits) + 1;
        const size_t start = end == 0 ? 0 : name.find_last_not_of(kDecimalDigits, end - 1) + 1;
        groups[{has_guid, name.substr(0, start), name.substr(end)}].push_back(
            name.substr(start, end - start));
    }
    std::string text;
    size_t shown = 0;
    for (const auto& [around, numbers] : groups) {
        if (text.size() > width) break;
        std::string inside;
        size_t count = 0;
        for (const auto& [range, size] : ranges_of(numbers)) {
            if (count > 0 && text.size() + inside.size() > width) break;
            append(inside, count > 0 ? "," : "", range);
            count += size;
        }
        append(text, shown > 0 ? "," : "", std::get<1>(around), count > 1 ? cat('[', inside, ']') : inside,
               std::get<2>(around));
        shown += count;
    }
    return shown < names.size() ? cat(text, " and ", names.size() - shown, " more") : text;
}

}  // namespace rdmastat

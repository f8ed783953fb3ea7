#include "files/host/qp_lists.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/json_input.h"
#include "base/text.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

constexpr std::string_view kHowToGather = "gather it with: clush -w HOSTS rdmastat -j ps by qp interval 2";

// The lines of one host's JSON array, which -p spreads over many and clush mixes with those of others.
class OpenList {
public:
    // Returns whether it is whole now.
    bool add(std::string_view line) {
        append(text_, line, '\n');
        bool in_string = false;
        for (size_t i = 0; i < line.size(); ++i) {
            if (line[i] == '\\')
                ++i;
            else if (line[i] == '"')
                in_string = !in_string;
            else if (!in_string && line[i] == '[')
                ++depth_;
            else if (!in_string && line[i] == ']')
                --depth_;
        }
        return depth_ <= 0;
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
    ptrdiff_t depth_ = 0;
};

// Takes "gpu03:" from the front. A key of JSON has quotes, and so is none.
std::string_view take_label(std::string_view& line) {
    const size_t colon = line.find(':');
    const std::string_view label = line.substr(0, colon);
    if (colon == std::string_view::npos || label.find_first_of("\"{ ") != std::string_view::npos) return {};
    line = trim(line.substr(colon + 1));
    return label;
}

// Not a prompt such as "[root@gpu01 ~]#".
bool starts_a_list(std::string_view line) {
    if (!line.starts_with('[')) return false;
    const std::string_view rest = trim(line.substr(1));
    return rest.empty() || rest.starts_with('{') || rest.starts_with(']');
}

std::optional<uint32_t> number_at(const JsonInput& row, std::string_view key) {
    const std::optional<JsonInput> value = row.find(key);
    return value ? std::optional(static_cast<uint32_t>(value->whole(UINT32_MAX))) : std::nullopt;
}

std::optional<Progress> progress_in(const JsonInput& row) {
    const std::vector<std::string_view> names = split(kProgressNames, '|');
    const auto found = std::ranges::find(names, row.text_at("progress").value_or(""));
    return found != names.end() ? std::optional(static_cast<Progress>(found - names.begin())) : std::nullopt;
}

SetCounters set_counters_in(const JsonInput& row) {
    SetCounters counted;
    if (const std::optional<JsonInput> seconds = row.find("seconds")) counted.moved = {seconds->real(), {}};
    for (const auto& [name, value] : row.at("counters").members()) {
        counted.counters.push_back({name, value.whole()});
        if (!counted.moved) continue;
        const std::optional<JsonInput> delta = row.at("delta").find(name);
        counted.moved->changes.push_back({CounterKey::of(name, Source::kHw),
                                          delta ? Amount{delta->whole()} : Amount{0, Movement::kReset}});
    }
    return counted;
}

QpReport qp_in(const JsonInput& row) {
    if (!row.find("lqpn") || !row.find("host"))
        throw Error(cat("this is not the output of '-j ps by qp'; ", kHowToGather));
    QpReport qp;
    qp.end = {row.at("host").text(), row.at("ifname").text(), number_at(row, "port"),
              number_at(row, "lqpn").value_or(0)};
    qp.time = row.at("time").real();
    qp.type = row.at("type").text();
    qp.state = row.at("state").text();
    qp.process = {number_at(row, "pid"), row.text_at("comm"), row.text_at("user"), row.text_at("job")};
    qp.remote_number = number_at(row, "rqpn");
    qp.send_psn = number_at(row, "sq_psn");
    qp.receive_psn = number_at(row, "rq_psn");
    qp.addresses = {row.texts_at("addresses"), row.text_at("peer_address")};
    sort_unique(qp.addresses.own);
    qp.progress = progress_in(row);
    qp.may_be_bound = !row.find("bound");
    return qp;
}

}  // namespace

void QpLists::add_list(std::string_view text, std::string_view label) {
    ++lists_;
    // srun labels a line with the number of its task. Otherwise the label is the name that the user knows.
    const bool is_host = !label.empty() && !to_number<uint64_t>(label);
    std::map<std::tuple<std::string, std::string, uint32_t>, std::shared_ptr<const CountedSet>> sets;
    for (const JsonInput& row : JsonInput::parse(text).items()) {
        QpReport qp = qp_in(row);
        if (is_host) qp.end.host = label;
        if (const std::optional<uint32_t> id = number_at(row, "cntn")) {
            auto& set = sets[{qp.end.host, qp.end.device, *id}];
            if (row.find("counters"))
                set = CountedSet::of(*id, number_at(row, "set_qps").value_or(1), set_counters_in(row));
            qp.set = set;
            qp.may_be_bound = !set;
        }
        if (!seen_.insert(qp.end).second)
            throw Error(cat("QP ", qp.end.number, " of ", quote(cat(qp.end.host, ' ', qp.end.link_name())),
                            " is listed twice; give one list for each host"));
        qps_.push_back(std::move(qp));
    }
}

void QpLists::read_file(const std::string& path) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    InputFile file(path);
    const std::string text = file.read_all(kMostFileBytes);
    if ((bytes_ += text.size()) > kMostFileBytes)
        throw Error(cat("the lists have more than ", kMostFileBytes >> 20,
                        " MiB together; take one job or fewer hosts"));
    if (text.find('\0') != std::string::npos) throw Error(cat(file.name(), ": ", kHoldsNulBytes));

    std::map<std::string_view, OpenList> open;
    std::string_view heading;  // `clush -b` and dshbak put the host between two rules, above its lines.
    bool awaits_heading = false;
    std::string_view rest =
        std::string_view(text).substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    while (!rest.empty()) {
        const size_t end = std::min(rest.find_first_of("\r\n"), rest.size() - 1);
        const std::string_view whole = trim(rest.substr(0, end + 1));
        rest.remove_prefix(end + 1);
        if (whole.empty()) continue;
        if (whole.starts_with("---") && trim(whole, "-").empty()) {
            awaits_heading = !awaits_heading;
            continue;
        }
        if (awaits_heading) {
            heading = whole.substr(0, whole.find(' '));
            continue;
        }
        std::string_view line = whole;
        const std::string_view own_label = take_label(line);
        const std::string_view label = own_label.empty() ? heading : own_label;
        if (line.starts_with("rdmastat: ") || (!open.contains(label) && !starts_a_list(line))) {
            // What has no label is a prompt or a title.
            if (!label.empty() && !line.empty())
                other_lines_.push_back(cat(heading, heading.empty() ? "" : ": ", whole));
        } else if (open[label].add(line)) {
            try {
                add_list(open.extract(label).mapped().text(), label);
            } catch (const Error& error) {
                throw Error(cat(file.name(), ": ", label, label.empty() ? "" : ": ", error.what()));
            }
        }
    }
    for (const auto& [label, list] : open)
        other_lines_.push_back(cat(label.empty() ? file.name() : label, ": its list breaks off"));
}

void QpLists::read(const std::string& path) {
    const Folder folder(path);
    if (path == "-" || !folder) return read_file(path);
    for (const std::string& name : folder.names()) read_file(cat(path, '/', name));
}

std::vector<std::string> QpLists::complaints() const {
    constexpr size_t kMostShown = 5;
    constexpr size_t kLongest = 200;
    std::vector<std::string> complaints;
    for (size_t i = 0; i < std::min(other_lines_.size(), kMostShown); ++i)
        complaints.push_back("QPs may be missing: " + other_lines_[i].substr(0, kLongest));
    if (other_lines_.size() > kMostShown)
        complaints.push_back(cat("and ", other_lines_.size() - kMostShown, " more such lines"));
    return complaints;
}

std::vector<QpReport> QpLists::take() {
    if (lists_ == 0) throw Error(cat("there is no list of QPs in the input; ", kHowToGather));
    // Hosts answer in any order.
    std::ranges::stable_sort(qps_, [](const QpReport& a, const QpReport& b) {
        return is_naturally_before(a.end.host, b.end.host);
    });
    return std::move(qps_);
}

}  // namespace rdmastat::files

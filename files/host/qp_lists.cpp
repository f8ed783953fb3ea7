#include "files/host/qp_lists.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/json_input.h"
#include "base/lines.h"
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
            // ansible puts what a failed command has said on the last line of its output.
            if (depth_ == 0 && line.substr(i).starts_with("]rdmastat: ")) line = line.substr(0, i + 1);
        }
        append(text_, line, '\n');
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

// pssh's "[2] 02:10:00 [FAILURE] gpu04 Timed out", or ansible's "gpu04 | UNREACHABLE! => {" and
// "gpu04 | FAILED | rc=127 >>", as the host and what befell it.
std::optional<std::string> failed_host_in(std::string_view line) {
    constexpr std::string_view kOfPssh = " [FAILURE] ";
    const std::string_view before = line.substr(0, line.find('"'));
    if (const size_t mark = before.find(kOfPssh); mark != std::string_view::npos)
        return std::string(line.substr(mark + kOfPssh.size()));
    const std::string_view rest = before.substr(std::min(before.find(' '), before.size()));
    if (!rest.starts_with(" | FAILED") && !rest.starts_with(" | UNREACHABLE")) return std::nullopt;
    return std::string(trim(before, " =>{"));
}

// Not a prompt such as "[root@gpu01 ~]#".
bool starts_a_list(std::string_view line) {
    if (!line.starts_with('[')) return false;
    const std::string_view rest = trim(line.substr(1));
    return rest.empty() || rest.starts_with('{') || rest.starts_with(']');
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
    qp.end = {row.at("host").text(), row.at("ifname").text(), row.whole_at<uint32_t>("port"),
              row.whole_at<uint32_t>("lqpn").value_or(0)};
    qp.time = row.at("time").real();
    qp.type = row.at("type").text();
    qp.state = row.at("state").text();
    qp.process = {row.whole_at<uint32_t>("pid"), row.text_at("comm"), row.text_at("user"),
                  row.text_at("job")};
    qp.remote_number = row.whole_at<uint32_t>("rqpn");
    qp.send_psn = row.whole_at<uint32_t>("sq_psn");
    qp.receive_psn = row.whole_at<uint32_t>("rq_psn");
    qp.addresses = {row.texts_at("addresses"), row.text_at("peer_address")};
    sort_unique(qp.addresses.own);
    qp.progress = value_named(row.text_at("progress").value_or(""), Progress::kMoving, Progress::kNew);
    qp.may_be_bound = !row.find("bound");
    return qp;
}

}  // namespace

void QpLists::add_list(std::string_view text, std::string_view label) {
    answered_.emplace(label);
    // srun and mpirun label a line with its task. Otherwise the label is the name that the user knows.
    const bool is_host = !label.empty() && !to_number<uint64_t>(label) && !label.starts_with('[');
    std::map<std::tuple<std::string, std::string, uint32_t>, std::shared_ptr<const CountedSet>> sets;
    for (const JsonInput& row : JsonInput::parse(text).items()) {
        QpReport qp = qp_in(row);
        if (is_host) qp.end.host = label;
        if (const std::optional<uint32_t> id = row.whole_at<uint32_t>("cntn")) {
            auto& set = sets[{qp.end.host, qp.end.device, *id}];
            if (row.find("counters"))
                set =
                    CountedSet::of(*id, row.whole_at<uint32_t>("set_qps").value_or(1), set_counters_in(row));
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
    InputFile file(path);
    std::string text = file.read_all(kMostFileBytes);
    if ((bytes_ += text.size()) > kMostFileBytes)
        throw Error(cat("the lists have more than ", kMostFileBytes >> 20,
                        " MiB together; take one job or fewer hosts"));

    std::map<std::string, OpenList> open;
    std::string heading;  // `clush -b` and dshbak put the host between two rules, above its lines.
    bool awaits_heading = false;
    for (LineReader lines(file.name(), std::move(text), kMostFileBytes);
         const std::optional<std::string> next = lines.next();) {
        const std::string_view whole = trim(*next);
        if (whole.empty()) continue;
        if (whole.starts_with("---") && trim(whole, "-").empty()) {
            awaits_heading = !awaits_heading;
            continue;
        }
        if (awaits_heading) {
            heading = whole.substr(0, whole.find(' '));
            continue;
        }
        if (std::optional<std::string> failure = failed_host_in(whole)) {
            other_lines_.push_back({std::nullopt, std::move(*failure)});
            continue;
        }
        std::string_view line = whole;
        const std::string_view own_label = take_label(line);
        const std::string label(own_label.empty() ? heading : own_label);
        const bool is_own_complaint = line.starts_with("rdmastat: ") || own_label == "rdmastat";
        // These are pssh's and ansible's, which say by themselves whether a host has failed.
        if (!is_own_complaint && (own_label == "Stderr" || own_label == "[WARNING]")) continue;
        if (is_own_complaint || (!open.contains(label) && !starts_a_list(line))) {
            // What else has no label is a prompt or a title.
            if (line.find("\"lqpn\"") != std::string_view::npos) {
                other_lines_.push_back(
                    {std::nullopt, cat(label.empty() ? file.name() : label, ": its list lacks its start")});
            } else if (!label.empty() && !line.empty()) {
                other_lines_.push_back({is_own_complaint ? std::nullopt : std::optional(label),
                                        cat(heading, heading.empty() ? "" : ": ", whole)});
            }
        } else if (open[label].add(line)) {
            try {
                add_list(open.extract(label).mapped().text(), label);
            } catch (const Error& error) {
                throw Error(cat(file.name(), ": ", label, label.empty() ? "" : ": ", error.what()));
            }
        }
    }
    for (const auto& [label, list] : open)
        other_lines_.push_back(
            {std::nullopt, cat(label.empty() ? file.name() : label, ": its list breaks off")});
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
    for (const auto& [speaker, text] : other_lines_) {
        // A banner, or a warning of ssh.
        if (speaker && answered_.contains(*speaker)) continue;
        std::string complaint = "QPs may be missing: " + text.substr(0, kLongest);
        if (complaints.empty() || complaints.back() != complaint) complaints.push_back(std::move(complaint));
    }
    if (const size_t all = complaints.size(); all > kMostShown) {
        complaints.resize(kMostShown);
        complaints.push_back(cat("and ", all - kMostShown, " more such lines"));
    }
    return complaints;
}

std::vector<QpReport> QpLists::take() {
    if (answered_.empty()) throw Error(cat("there is no list of QPs in the input; ", kHowToGather));
    // Hosts answer in any order.
    std::ranges::stable_sort(qps_, [](const QpReport& a, const QpReport& b) {
        return is_naturally_before(a.end.host, b.end.host);
    });
    return std::move(qps_);
}

}  // namespace rdmastat::files

#include "files/job_log_lines.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "health/logs/completion_status.h"

namespace rdmastat::files {
namespace {

using logs::Complaint;

// More than any prefix, message or name has.
constexpr size_t kLongestPart = 600;
constexpr size_t kLongestHostName = 253;

// These bound the memory. A job of 4,000 hosts begins to fail with fewer.
constexpr size_t kMostComplaints = 60'000;
constexpr size_t kMostLoggedNames = 100'000;

constexpr size_t kNowhere = std::string_view::npos;

bool is_numeral(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_of_name(char c) { return is_numeral(c) || is_letter(c) || c == '-' || c == '_' || c == '.'; }
bool is_hex_digit(char c) { return is_numeral(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }

template <class Test>
std::string_view run_of(std::string_view text, Test fits) {
    return text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, fits) - text.begin()));
}

// Empty without the label.
std::string_view text_after(std::string_view text, std::string_view label) {
    const size_t at = text.find(label);
    return at == kNowhere ? std::string_view() : trim(text.substr(at + label.size()), " ");
}

std::optional<uint32_t> number_after(std::string_view text, std::string_view label, int base = 10) {
    return to_number<uint32_t>(run_of(text_after(text, label), base == 10 ? is_numeral : is_hex_digit), base);
}

std::optional<Address> address_at(std::string_view text) {
    const auto address =
        Address::parse(run_of(text, [](char c) { return is_hex_digit(c) || c == ':' || c == '.'; }));
    return address != Address{} ? address : std::nullopt;
}

// "mlx5_3" or "mlx5_3:1".
void take_device(std::string_view text, logs::End& end) {
    constexpr size_t kLongestDevice = 64;
    const std::string_view name = run_of(text, is_of_name);
    end.device = name.substr(0, kLongestDevice);
    if (text.substr(name.size()).starts_with(':'))
        end.port = to_number<uint8_t>(run_of(text.substr(name.size() + 1), is_numeral)).value_or(0);
}

// 9 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
    return text.size() >= shape.size() &&
           std::equal(shape.begin(), shape.end(), text.begin(),
                      [](char wanted, char c) { return wanted == '9' ? is_numeral(c) : wanted == c; });
}

// The last HOST:PID: with what follows it up to a space or a bracket, which tells one thread from another.
std::string_view writer_in(std::string_view text) {
    for (size_t colon = text.size(); colon > 0 && (colon = text.rfind(':', colon - 1)) != kNowhere;) {
        const size_t digits = run_of(text.substr(colon + 1), is_numeral).size();
        const size_t second = text.find_first_not_of(' ', colon + 1 + digits);
        if (digits == 0 || second == kNowhere || text[second] != ':') continue;
        size_t start = colon;
        while (start > 0 && is_of_name(text[start - 1])) --start;
        // NCCL starts a warning with a line break, which a log in JSON spells out.
        if (start >= 1 && text.substr(start - 1).starts_with("\\n")) ++start;
        // A colour's code ends in a letter.
        if (start >= 1 && (text[start - 1] == ';' || text.substr(0, start).ends_with("\x1b["))) {
            const size_t code = run_of(text.substr(start), is_numeral).size();
            if (text[start + code] == 'm' && code > 0) start += code + 1;
        }
        const std::string_view host = text.substr(start, colon - start);
        const bool is_name = std::ranges::any_of(host, [](char c) { return is_letter(c) || c == '-'; });
        if (is_name && !has_shape(host, "9999-99-99") && host.size() <= kLongestHostName)
            return text.substr(start, text.find_first_of(" ]", second) - start);
    }
    return {};
}

std::string host_in(std::string_view text) { return cat(run_of(writer_in(text), is_of_name)); }

// mlx5's own numbers.
uint8_t status_of_syndrome(uint32_t syndrome) {
    constexpr std::pair<uint8_t, uint8_t> kStatuses[] = {
        {0x01, 1}, {0x02, 2},  {0x04, 4},  {0x05, 5},  {0x06, 6},  {0x10, 7}, {0x11, 8},
        {0x12, 9}, {0x13, 10}, {0x14, 11}, {0x15, 12}, {0x16, 13}, {0x22, 16}};
    for (const auto& [own, status] : kStatuses) {
        if (own == syndrome) return status;
    }
    return kGeneralError;
}

std::pair<double, uint64_t> earliness_of(const Complaint& complaint) {
    return {complaint.when ? complaint.when->from : std::numeric_limits<double>::max(), complaint.order};
}

}  // namespace

// A launcher's stamp with a zone is surer than NCCL's, which has that of its container.
std::optional<double> LogParser::time_in(std::string_view text) {
    std::string minute;
    double seconds = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        if (has_shape(rest, "[9999999999.")) return to_real(rest.substr(1, rest.find(']') - 1));
        const bool is_iso = has_shape(rest, "9999-99-99 99:99:99") ||
                            has_shape(rest, "9999-99-99T99:99:99") || has_shape(rest, "9999/99/99 99:99:99");
        const bool is_of_syslog = at == 0 && rest.size() > 6 && is_letter(rest[0]) && rest[3] == ' ' &&
                                  has_shape(rest.substr(5), "9 99:99:99");
        // "Tue Mar  5 10:18:50 2019", of mpirun.
        if (at == 0 && rest.size() > 9 && is_letter(rest[0]) &&
            has_shape(rest.substr(9), "9 99:99:99 9999")) {
            minute = cat(rest.substr(0, 17), "00", rest.substr(19, 5));
            seconds = to_real(rest.substr(17, 2)).value_or(0);
        }
        if (!is_iso && !is_of_syslog) continue;
        const size_t colon = rest.find(':') + 3;
        const std::string_view second =
            run_of(rest.substr(colon + 1), [](char c) { return is_numeral(c) || c == '.'; });
        const std::string_view zone = rest.substr(colon + 1 + second.size());
        const bool has_offset = zone.find_first_of("+-") == 0 && has_shape(zone.substr(1), "99");
        minute = cat(rest.substr(0, colon), zone.starts_with('Z') ? "Z" : "");
        if (has_offset)
            append(minute, zone[0],
                   run_of(zone.substr(1), [](char c) { return is_numeral(c) || c == ':'; }).substr(0, 5));
        seconds = to_real(second.substr(0, std::size("59.999999") - 1)).value_or(0);
        if (has_offset || zone.starts_with('Z')) break;
    }
    if (minute.empty() || seconds > 61) return std::nullopt;
    if (last_minute_.first != minute) {
        last_minute_ = {minute, std::nullopt};
        try {
            last_minute_.second = cli::resolve_times(minute, std::nullopt, now_).from;
        } catch (const Error&) {
            // It only looked like a time.
        }
    }
    return last_minute_.second ? std::optional(*last_minute_.second + seconds) : std::nullopt;
}

Complaint LogParser::complaint_at(std::string_view before, logs::Kind kind) {
    Complaint complaint{
        .kind = kind, .here = {host_in(before)}, .file = log_.files.size() - 1, .order = order_++};
    if (const std::optional<double> time = time_in(before)) complaint.when = {*time, *time};
    return complaint;
}

// "from peer IP<PORT> with error 12, ...", "... with status=12 ..." or "... with status=NAME(12) ...".
void LogParser::take_completion(Hit hit) {
    const std::string_view text = hit.after;
    const std::string_view word = run_of(text_after(text, " status="), [](char c) { return c != ' '; });
    const std::optional<uint32_t> status = word.empty()          ? number_after(text, "with error ")
                                           : is_numeral(word[0]) ? number_after(text, " status=")
                                                                 : number_after(word, "(");
    // NCCL traces its good completions in the same words.
    if (!status || *status == 0 || hit.before.find("NCCL TRACE") != kNowhere) return;
    Complaint complaint = complaint_at(hit.before, logs::Kind::kCompletion);
    complaint.status = *status < kCompletionStatuses ? static_cast<uint8_t>(*status) : kGeneralError;
    complaint.vendor_error =
        number_after(text, text.find("vendor_err=") != kNowhere ? "vendor_err=" : "vendor err ");
    complaint.there.socket = address_at(text_after(text, "from peer "));
    complaint.here.gid = address_at(text_after(text, "localGid"));
    complaint.there.gid = address_at(trim(text_after(text, "remoteGid"), "s "));
    take_device(text_after(text, " hca "), complaint.here);
    add(std::move(complaint));
}

void LogParser::take_failed_connection(Hit hit) {
    const auto says = [&](std::string_view words) { return hit.after.find(words) != kNowhere; };
    if (says(", retrying ")) return;
    Complaint complaint = complaint_at(
        hit.before, says("timed out") || says("unreachable") || says("No route") ? logs::Kind::kNoRoute
                                                                                 : logs::Kind::kBadSetup);
    take_device(text_after(hit.after, "on dev "), complaint.here);
    complaint.here.gid = address_at(text_after(text_after(hit.after, "local GID index"), "local GID"));
    complaint.there.gid = address_at(text_after(hit.after, "remote GID"));
    add(std::move(complaint));
}

// "TEXT on mlx5_0:1/IB (synd 0x15 vend 0x81 ...", or earlier "Error on mlx5_0:1 QP ...: TEXT (synd ...".
void LogParser::take_syndrome(Hit hit) {
    const std::optional<uint32_t> syndrome = number_after(hit.after, "(synd 0x", 16);
    if (!syndrome) return;
    const size_t on = hit.before.rfind(" on ");
    Complaint complaint = complaint_at(hit.before.substr(0, on), logs::Kind::kCompletion);
    complaint.status = status_of_syndrome(*syndrome);
    complaint.vendor_error = number_after(hit.after, "vend 0x", 16);
    if (on != kNowhere) take_device(text_after(hit.before.substr(on), " on "), complaint.here);
    // The oldest lines name no device.
    if (complaint.here.port == 0) complaint.here.device.clear();
    await_peer(hit.before.substr(0, on), std::move(complaint));
}

// "send completion with error: TEXT [qpn ...".
void LogParser::take_verbs_error(Hit hit) {
    const std::string_view text = text_after(hit.after, ":");
    for (uint8_t status = 1; status < kCompletionStatuses; ++status) {
        if (!text.starts_with(completion_status(status).text)) continue;
        Complaint complaint = complaint_at(hit.before, logs::Kind::kCompletion);
        complaint.status = status;
        complaint.vendor_error = number_after(text, "vendor_err 0x", 16);
        return await_peer(hit.before, std::move(complaint));
    }
}

// "UD endpoint 0x... to PEER: unhandled timeout error". Only a build for debugging knows the peer.
void LogParser::take_datagram_timeout(Hit hit) {
    const size_t start = hit.before.rfind("UD endpoint ");
    if (start != kNowhere) add(complaint_at(hit.before.substr(0, start), logs::Kind::kNoRoute));
}

void LogParser::await_peer(std::string_view before, Complaint complaint) {
    if (waiting_.size() >= kMostComplaints / 4) end_waiting();
    if (auto former = waiting_.extract(cat(writer_in(before)))) add(std::move(former.mapped()));
    waiting_.emplace(writer_in(before), std::move(complaint));
}

// "[rqpn 0x17de rlid 1037]" or "[rqpn 0x17de dlid=1037 ... dgid=GID ...]".
void LogParser::take_peer(Hit hit) {
    constexpr uint32_t kFirstMulticastLid = 0xc000;
    auto entry = waiting_.extract(cat(writer_in(hit.before)));
    if (!entry) return;
    const std::string_view text = hit.after.substr(0, hit.after.find(']'));
    logs::End& there = entry.mapped().there;
    there.gid = address_at(trim(text_after(text, "dgid"), "= "));
    // On RoCE that field holds a UDP port.
    const uint32_t lid = number_after(text, "rlid").value_or(number_after(text, "dlid=").value_or(0));
    if (lid < kFirstMulticastLid && !there.gid) there.lid = static_cast<uint16_t>(lid);
    add(std::move(entry.mapped()));
}

// "NET/IB : mlx5_0:1 Got async event : port error", or "IB Async event on mlx5_0: port error on port 1".
void LogParser::take_event(Hit hit, logs::Kind kind) {
    const size_t of_ucx = hit.before.rfind("IB Async event on ");
    const size_t start = of_ucx != kNowhere ? of_ucx : hit.before.rfind("NET/IB");
    if (start == kNowhere || hit.before.find("sync ", start) == kNowhere) return;
    Complaint complaint = complaint_at(hit.before.substr(0, start), kind);
    take_device(text_after(hit.before.substr(start), of_ucx != kNowhere ? " on " : ":"), complaint.here);
    if (of_ucx != kNowhere) complaint.here.port = number_after(hit.after, "on port ").value_or(0);
    // The older lines of NCCL name no device.
    if (of_ucx == kNowhere && complaint.here.port == 0) complaint.here.device.clear();
    add(std::move(complaint));
}

// "NET/IB : Using ...; OOB eth0:IP<0>", or "Bootstrap : Using eth0:IP<0>".
void LogParser::take_own_address(Hit hit) {
    const size_t level = hit.before.rfind("NCCL INFO ");
    if (level == kNowhere) return;
    const std::string host = host_in(hit.before.substr(0, level));
    const bool is_of_bootstrap = hit.before.substr(level).starts_with("NCCL INFO Bootstrap");
    const std::string_view interface = text_after(hit.after, is_of_bootstrap ? "Using " : "OOB ");
    learn(address_at(text_after(interface, ":")), {host});
}

void LogParser::learn(const std::optional<Address>& address, const logs::End& owner) {
    if (owner.host.empty()) return;
    if (log_.hosts.size() < kMostLoggedNames) log_.hosts.insert(owner.host);
    if (!address || (log_.owners.size() >= kMostLoggedNames && !log_.owners.contains(*address))) return;
    logs::End& known = log_.owners.try_emplace(*address, owner).first->second;
    if (known.host != owner.host) known = {};
    if (known.host == owner.host && !known.gid) known = owner;
}

void LogParser::add(Complaint complaint) {
    constexpr double kMinute = 60;
    const std::optional<Period> when = complaint.when;
    if (when && (when->from < times_.from.value_or(0) || (times_.to && when->from > *times_.to))) return;
    ++log_.errors;
    learn(complaint.here.gid, complaint.here);
    if (too_late_ && earliness_of(complaint) > *too_late_) return;
    Key key{complaint.kind, complaint.status, complaint.here, complaint.there,
            when ? static_cast<int64_t>(when->from / kMinute) : -1};
    const auto [entry, is_new] = complaints_.try_emplace(std::move(key), complaint);
    Complaint& known = entry->second;
    if (!is_new) {
        if (when) known.when = known.when->with(*when);
        if (known.file == complaint.file) known.order = std::min(known.order, complaint.order);
    }
    if (complaints_.size() > kMostComplaints) keep_earliest(kMostComplaints / 2);
}

void LogParser::keep_earliest(size_t most) {
    std::vector<decltype(complaints_)::iterator> all;
    for (auto entry = complaints_.begin(); entry != complaints_.end(); ++entry) all.push_back(entry);
    std::ranges::stable_sort(all, {}, [](auto entry) { return earliness_of(entry->second); });
    too_late_ = earliness_of(all[most - 1]->second);
    for (size_t index = most; index < all.size(); ++index) complaints_.erase(all[index]);
    log_.is_cut = true;
}

void LogParser::end_waiting() {
    for (auto& [writer, complaint] : std::exchange(waiting_, {})) add(std::move(complaint));
}

void LogParser::begin_file(const std::string& name) {
    end_waiting();
    log_.files.push_back(name);
    order_ = 0;
}

// Nearly all of a log is other text, so it is searched for a few words, and not read line by line.
void LogParser::take(std::string_view text) {
    enum Sought : uint8_t {
        kCompletion,
        kConnection,
        kSyndrome,
        kVerbs,
        kPeer,
        kPort,
        kAdapter,
        kAddress,
        kDatagram
    };
    const std::string_view words[] = {
        "Got completion ", "ibv_modify_qp failed",       "(synd 0x", "completion with error: ",  "[rqpn 0x",
        ": port error",    ": local catastrophic error", ": Using ", ": unhandled timeout error"};
    std::vector<std::pair<size_t, Sought>> found;
    for (size_t sought = 0; sought < std::size(words); ++sought) {
        for (size_t at = 0; at < text.size(); ++at) {
            const void* next =
                memmem(text.data() + at, text.size() - at, words[sought].data(), words[sought].size());
            if (next == nullptr) break;
            at = static_cast<size_t>(static_cast<const char*>(next) - text.data());
            found.emplace_back(at, static_cast<Sought>(sought));
        }
    }
    std::ranges::sort(found);
    for (size_t index = 0; index < found.size(); ++index) {
        const auto [at, sought] = found[index];
        // Two processes may write into one line.
        const size_t start =
            std::max(at - std::min(at, kLongestPart), index > 0 ? found[index - 1].first : 0);
        const size_t end =
            std::min(at + kLongestPart, index + 1 < found.size() ? found[index + 1].first : text.size());
        Hit hit{text.substr(start, at - start), text.substr(at, end - at)};
        const auto is_in_line = [](char c) { return c != '\n' && c != '\r'; };
        hit.before.remove_prefix(static_cast<size_t>(
            hit.before.rend() - std::find_if_not(hit.before.rbegin(), hit.before.rend(), is_in_line)));
        hit.after = run_of(hit.after, is_in_line);
        switch (sought) {
            case kCompletion: take_completion(hit); break;
            case kConnection: take_failed_connection(hit); break;
            case kSyndrome: take_syndrome(hit); break;
            case kVerbs: take_verbs_error(hit); break;
            case kPeer: take_peer(hit); break;
            case kPort: take_event(hit, logs::Kind::kPortDown); break;
            case kAdapter: take_event(hit, logs::Kind::kAdapterFailed); break;
            case kAddress: take_own_address(hit); break;
            case kDatagram: take_datagram_timeout(hit); break;
        }
    }
}

logs::JobLog LogParser::finish() && {
    end_waiting();
    while (!complaints_.empty())
        log_.complaints.push_back(std::move(complaints_.extract(complaints_.begin()).mapped()));
    std::ranges::stable_sort(log_.complaints, {}, earliness_of);
    return std::move(log_);
}

}  // namespace rdmastat::files

#include "host/ethtool.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace rdmastat::host {
namespace {

// The kernel writes as many statistics as the driver has at that moment, whatever size was asked for, and a
// change of channels adds thousands. So the buffer is far larger than any reply; pages that stay untouched
// cost nothing.
class Buffer {
public:
    static constexpr size_t kMostStatistics = 1 << 17;
    static constexpr size_t kSize = (kMostStatistics + 1) * ETH_GSTRING_LEN;

    Buffer() {
        if (start_ == MAP_FAILED) throw SystemError("cannot make room for ethtool statistics", errno);
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { munmap(start_, kSize); }

    template <class Header>
    Header& as() {
        return *static_cast<Header*>(start_);
    }

private:
    void* start_ = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

class Interface {
public:
    explicit Interface(const std::string& name)
        : name_(name), socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
        if (!socket_) throw SystemError("cannot open a socket for ethtool", errno);
    }

    // The other requests make the kernel log a warning if the driver counts nothing.
    bool has_statistics() {
        auto& reply = buffer_.as<ethtool_sset_info>();
        reply.cmd = ETHTOOL_GSSET_INFO;
        reply.sset_mask = 1U << ETH_SS_STATS;
        return ask(&reply) && reply.sset_mask != 0 && reply.data[0] > 0;
    }

    std::vector<std::string> names() {
        auto& reply = buffer_.as<ethtool_gstrings>();
        reply.cmd = ETHTOOL_GSTRINGS;
        reply.string_set = ETH_SS_STATS;
        reply.len = 0;
        std::vector<std::string> names;
        if (!ask(&reply)) return names;
        for (size_t i = 0; i < std::min<size_t>(reply.len, Buffer::kMostStatistics); ++i) {
            const char* name = reinterpret_cast<const char*>(reply.data) + i * ETH_GSTRING_LEN;
            names.emplace_back(trim({name, strnlen(name, ETH_GSTRING_LEN)}));
        }
        return names;
    }

    std::span<const __u64> values() {
        auto& reply = buffer_.as<ethtool_stats>();
        reply.cmd = ETHTOOL_GSTATS;
        reply.n_stats = 0;
        if (!ask(&reply)) return {};
        return {&reply.data[0], std::min<size_t>(reply.n_stats, Buffer::kMostStatistics)};
    }

private:
    bool ask(void* command) {
        ifreq request{};
        name_.copy(request.ifr_name, IFNAMSIZ - 1);
        request.ifr_data = static_cast<char*>(command);
        if (ioctl(socket_.get(), SIOCETHTOOL, &request) == 0) return true;
        if (errno == EOPNOTSUPP || errno == ENODEV) return false;
        throw SystemError("cannot read the ethtool statistics of " + name_, errno);
    }

    std::string name_;
    Descriptor socket_;
    Buffer buffer_;
};

bool is_of_one_queue(const std::string& name) {
    constexpr const char* kGlobs[] = {"[rt]x[0-9]*", "ch[0-9]*", "[rt]x-[0-9]*", "*queue_[0-9]*",
                                      "[[][0-9]*"};
    return std::ranges::any_of(kGlobs, [&](const char* glob) { return matches_glob(glob, name); });
}

}  // namespace

Counters read_ethtool_statistics(const std::string& interface, const Scope& scope) {
    Interface device(interface);
    if (!device.has_statistics()) return {};
    constexpr int kAttempts = 3;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        const std::vector<std::string> names = device.names();
        std::vector<size_t> wanted;
        for (size_t i = 0; i < names.size(); ++i) {
            if (!is_of_one_queue(names[i]) && scope.accepts(names[i], Source::kNetdev)) wanted.push_back(i);
        }
        if (wanted.empty()) return {};

        // Values go with names by position, so a list that has changed in between is of no use.
        const std::span<const __u64> values = device.values();
        if (values.size() != names.size()) continue;
        Counters counters;
        for (const size_t i : wanted) counters.push_back({names[i], values[i]});
        return counters;
    }
    throw Error(cat("the list of ethtool statistics of ", interface, " kept changing while it was read"));
}

}  // namespace rdmastat::host

#include "commands/host/borrowed_counters.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "commands/statistic/optional_counter.h"
#include "host/hw_counters.h"

namespace rdmastat::commands {
namespace {

// The bytes of the file that are locked.
constexpr off_t kWhileChanging = 0;
constexpr off_t kWhileBorrowing = 1;

bool lock(const Descriptor& file, off_t byte, short type, int command = F_OFD_SETLKW) {
    struct flock range {};
    range.l_type = type;
    range.l_start = byte;
    range.l_len = 1;
    return fcntl(file.get(), command, &range) == 0;
}

class Turn {
public:
    explicit Turn(const Descriptor& file) : file_(file) { lock(file_, kWhileChanging, F_WRLCK); }
    Turn(const Turn&) = delete;
    ~Turn() { lock(file_, kWhileChanging, F_UNLCK); }

private:
    const Descriptor& file_;
};

// The index outlives a rename, and ends with the counters' state when the driver is loaded again.
Descriptor open_loans(const std::string& run, const Link& link) {
    const std::string folder = run + "/rdmastat-optional-counters";
    mkdir(folder.c_str(), 0700);
    return Descriptor(open(cat(folder, '/', link.device_index, '-', link.port).c_str(),
                           O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

}  // namespace

BorrowedCounters::~BorrowedCounters() {
    for (const Loan& loan : loans_) {
        try {
            give_back(loan);
        } catch (const Error& error) {
            context_.report(loan.link, cat("the optional counters were not put back: ", error.what()));
        }
    }
}

OptionalCounters BorrowedCounters::read(const Link& link) {
    return machine_.ask(link, limits_, [sysfs = machine_.sysfs()](netlink::Client& rdma, const Link& port) {
        return host::read_optional_counters(rdma, port, sysfs).value_or(OptionalCounters{});
    });
}

void BorrowedCounters::write(const Link& link, const OptionalCounters& counters) {
    machine_.ask(link, limits_, [counters](netlink::Client& rdma, const Link& port) {
        write_optional_counters(rdma, port, counters);
        return true;
    });
}

void BorrowedCounters::enable_on(const Link& link, std::initializer_list<std::string_view> beginnings) {
    if (read(link).empty()) return;
    Loan& loan = loans_.emplace_back(Loan{link, open_loans(context_.run, link)});
    const Turn turn(loan.file);
    lock(loan.file, kWhileBorrowing, F_RDLCK);
    OptionalCounters counters = read(link);
    for (OptionalCounter& counter : counters) {
        const auto begins = [&](std::string_view beginning) { return counter.name.starts_with(beginning); };
        if (counter.enabled || std::ranges::none_of(beginnings, begins)) continue;
        counter.enabled = true;
        append(loan.names, counter.name, '\n');
    }
    if (loan.names.empty()) return;
    // Noted first, since a change that fails may have done part of its work.
    if (loan.file) write_all(loan.file.get(), loan.names, "the list of borrowed counters");
    write(link, counters);
}

void BorrowedCounters::give_back(const Loan& loan) {
    const Turn turn(loan.file);
    lock(loan.file, kWhileBorrowing, F_UNLCK);
    if (loan.file && !lock(loan.file, kWhileBorrowing, F_WRLCK, F_OFD_SETLK)) return;
    lock(loan.file, kWhileBorrowing, F_UNLCK);
    const std::string text = loan.file ? read_attribute(loan.file).value_or(loan.names) : loan.names;
    if (text.empty()) return;
    const std::vector<std::string_view> names = split(text, '\n');
    const OptionalCounters now = read(loan.link);
    OptionalCounters former = now;
    for (OptionalCounter& counter : former)
        counter.enabled = counter.enabled && std::ranges::count(names, counter.name) == 0;
    if (former != now) write(loan.link, former);
    if (loan.file && ftruncate(loan.file.get(), 0) != 0)
        throw SystemError("cannot empty the list of borrowed counters", errno);
}

}  // namespace rdmastat::commands

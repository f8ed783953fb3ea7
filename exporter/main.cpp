#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/inputs.h"
#include "base/printable.h"
#include "base/process/last_words.h"
#include "base/process/signals.h"
#include "base/saving.h"
#include "base/text.h"
#include "exporter/http/server.h"
#include "exporter/service.h"
#include "mad/own_ports.h"

namespace rdmastat::exporter {
namespace {

void log_line(const std::string& message) {
    std::fputs(cat("rdmastat-exporter: ", as_shown_on(STDERR_FILENO, printable(message)), '\n').c_str(),
               stderr);
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

Service start_service(const Settings& settings) {
    static Clock clock;
    for (const std::string& warning : settings.warnings) log_line(warning);
    const auto machine = std::make_shared<host::Machine>(netlink::connect_to_kernel, clock);
    machine->ask_agents_with(mad::own_port_reader(clock));
    return {machine, settings, log_line};
}

int scrape_once(const Settings& settings) {
    const bool to_file = settings.output.value_or("-") != "-";
    if (to_file) require_savable(*settings.output);
    const Service::Answer answer = start_service(settings).answer();
    const TextInPieces text = [&](const auto& take) {
        std::string piece;
        for (Exposition exposition(answer.metrics); !exposition.has_ended(); piece.clear()) {
            exposition.append_piece(piece);
            take(piece);
        }
    };
    to_file ? save_file(*settings.output, text) : text(print);
    return answer.is_complete ? 0 : 1;
}

// The usual soft limit protects programs that call select(). This one does not, and keeps sysfs files open.
void allow_many_descriptors() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int serve(const Settings& settings) {
    allow_many_descriptors();
    HeldSignals signals{SIGHUP};
    Service service = start_service(settings);
    Server server(settings.listen, [&] { return service.answer().metrics; });
    log_line(cat("serving http://", server.address(), "/metrics"));
    server.run(signals.descriptor(), [&] {
        const int signal = signals.take();
        if (signal == SIGHUP) {
            service.reload();
            log_line("SIGHUP: links and nodes that have gone are missed no longer");
        }
        return signal == SIGHUP || signal == SIGPIPE;
    });
    service.stop();
    return 0;
}

int run(const std::vector<std::string>& words) {
    try {
        Inputs inputs;
        const Settings settings = parse_settings(words);
        if (!settings.help && !settings.version)
            return settings.once ? scrape_once(settings) : serve(settings);
        print(settings.help ? usage() : "rdmastat-exporter " RDMASTAT_VERSION "\n");
        return 0;
    } catch (const std::exception& error) {
        log_line(message_of(error));
        return 1;
    }
}

}  // namespace
}  // namespace rdmastat::exporter

int main(int argc, char** argv) {
    rdmastat::fail_instead_of_aborting("rdmastat-exporter", 1);
    rdmastat::occupy_standard_descriptors();
    // Ports are read by any of many threads, and each arena would keep what its thread once needed.
    mallopt(M_ARENA_MAX, 1);
    // Memory that went back to the kernel after each scrape would have to be faulted in for the next.
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    const int status = rdmastat::exporter::run({argv + 1, argv + argc});
    rdmastat::WorkerPool::exit_if_a_job_hangs(status);
    return status;
}

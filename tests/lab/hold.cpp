// hold DEVICE [[thread:|ended:|lost:]{rc:N|ud:N|mr:N|name:TEXT}]...
// Creates real QPs and MRs, prints "PID QPN...", and keeps them in the background until it is killed.
// With a prefix a new thread does it, which stays (thread), ends (ended), or ends after it has opened the
// device for itself (lost).
#include <err.h>
#include <infiniband/verbs.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <semaphore>
#include <span>
#include <string_view>
#include <thread>

namespace {

template <class Result>
Result must(Result result, const char* step) {
    if (!result) err(1, "%s", step);
    return result;
}

// The verbs objects are never freed: the process exists to keep them.
ibv_context* open_device(const char* name) {
    for (ibv_device** device = must(ibv_get_device_list(nullptr), "list devices"); *device; ++device) {
        if (std::string_view(name) == ibv_get_device_name(*device))
            return must(ibv_open_device(*device), "open the device");
    }
    errx(1, "no device %s with verbs", name);
}

// Auto mode binds a QP when it first gets a port, so the QP is taken as far as INIT.
void add_qp(ibv_pd* pd, ibv_cq* cq, ibv_qp_type type) {
    ibv_qp_init_attr init{};
    init.send_cq = init.recv_cq = cq;
    init.cap = {1, 1, 1, 1, 0};
    init.qp_type = type;
    ibv_qp* qp = must(ibv_create_qp(pd, &init), "create a QP");

    ibv_qp_attr attr{};
    attr.qp_state = IBV_QPS_INIT;
    attr.port_num = 1;
    const int of_type = type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
    must(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | of_type) == 0,
         "give a QP its port");
    std::printf(" %u", qp->qp_num);
}

void add_mr(ibv_pd* pd) {
    static std::array<char, 64> memory;
    must(ibv_reg_mr(pd, memory.data(), memory.size(), 0), "register an MR");
}

unsigned count_in(std::string_view request) {
    unsigned count = 0;
    const auto [end, error] = std::from_chars(request.begin() + request.find(':') + 1, request.end(), count);
    if (error != std::errc{} || end != request.end()) errx(1, "%s: expected a count", request.data());
    return count;
}

struct Verbs {
    explicit Verbs(const char* device)
        : context(open_device(device)),
          pd(must(ibv_alloc_pd(context), "allocate a PD")),
          cq(must(ibv_create_cq(context, 4, nullptr, nullptr, 0), "create a CQ")) {}

    ibv_context* context;
    ibv_pd* pd;
    ibv_cq* cq;
};

void create(const char* device, const Verbs& verbs, std::string_view request) {
    const std::string_view rest = request.substr(request.find(':') + 1);
    if (request.starts_with("name:")) {
        must(prctl(PR_SET_NAME, rest.data()) == 0, "set the name");
    } else if (request.starts_with("mr:")) {
        for (unsigned left = count_in(request); left > 0; --left) add_mr(verbs.pd);
    } else if (request.starts_with("rc:") || request.starts_with("ud:")) {
        const ibv_qp_type type = request.starts_with("rc:") ? IBV_QPT_RC : IBV_QPT_UD;
        for (unsigned left = count_in(request); left > 0; --left) add_qp(verbs.pd, verbs.cq, type);
    } else if (request.starts_with("thread:")) {
        static std::binary_semaphore done(0);
        std::thread([&] {
            create(device, verbs, "name:worker");
            create(device, verbs, rest);
            done.release();
            pause();
        }).detach();
        done.acquire();
    } else if (request.starts_with("ended:")) {
        std::thread([&] { create(device, verbs, rest); }).join();
    } else if (request.starts_with("lost:")) {
        std::thread([&] { create(device, Verbs(device), rest); }).join();
    } else {
        errx(1, "%s: expected rc:N, ud:N, mr:N or name:TEXT", request.data());
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2) errx(1, "usage: hold DEVICE [[thread:|ended:|lost:]{rc:N|ud:N|mr:N|name:TEXT}]...");
    std::array<int, 2> ready{};
    must(pipe(ready.data()) == 0, "pipe");
    const pid_t child = fork();
    must(child >= 0, "fork");
    if (child > 0) {
        close(ready[1]);
        char byte = 0;
        return read(ready[0], &byte, 1) == 1 ? 0 : 1;
    }

    std::printf("%d", getpid());
    const Verbs verbs(argv[1]);
    for (const char* request : std::span(argv + 2, argv + argc)) create(argv[1], verbs, request);
    std::printf("\n");
    // A command substitution waits until every writer has closed its end.
    must(std::fclose(stdout) == 0, "write the QP numbers");
    close(STDERR_FILENO);
    must(write(ready[1], "", 1) == 1, "signal readiness");
    pause();
}

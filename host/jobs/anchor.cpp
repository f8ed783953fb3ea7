#include "host/jobs/anchor.h"

#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <cerrno>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::host {
namespace {

// Linked, the library would slow the start of every command.
template <class Function>
Function* verb(const char* name) {
    static void* const library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_GLOBAL);
    void* function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr)
        throw Error(cat("rdma-core's libibverbs is needed, and ", name, " cannot be loaded from it"));
    return reinterpret_cast<Function*>(function);
}

template <class Object>
std::shared_ptr<Object> owned(Object* object, const char* destroyer) {
    if (object == nullptr) throw SystemError("cannot make the QP that keeps its counter set", errno);
    return {object, verb<int(Object*)>(destroyer)};
}

std::shared_ptr<ibv_context> open_verbs(const std::string& device) {
    const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(
        verb<ibv_device**(int*)>("ibv_get_device_list")(nullptr),
        verb<void(ibv_device**)>("ibv_free_device_list"));
    for (ibv_device** entry = list.get(); entry != nullptr && *entry != nullptr; ++entry) {
        if (device == (*entry)->name)
            return owned(verb<ibv_context*(ibv_device*)>("ibv_open_device")(*entry), "ibv_close_device");
    }
    throw Error("libibverbs does not find the device; 'ibv_devices' should list it");
}

}  // namespace

Anchor::Anchor(const std::string& device) {
    const auto context = open_verbs(device);
    const auto domain = owned(verb<decltype(ibv_alloc_pd)>("ibv_alloc_pd")(context.get()), "ibv_dealloc_pd");
    const auto queue =
        owned(verb<decltype(ibv_create_cq)>("ibv_create_cq")(context.get(), 1, nullptr, nullptr, 0),
              "ibv_destroy_cq");
    ibv_qp_init_attr wanted{};
    wanted.send_cq = wanted.recv_cq = queue.get();
    wanted.cap = {1, 1, 1, 1, 0};
    wanted.qp_type = IBV_QPT_UD;
    const auto qp =
        owned(verb<decltype(ibv_create_qp)>("ibv_create_qp")(domain.get(), &wanted), "ibv_destroy_qp");
    qp_ = qp->qp_num;
    objects_ = {context, domain, queue, qp};
}

Anchor::~Anchor() {
    while (!objects_.empty()) objects_.pop_back();
}

}  // namespace rdmastat::host

#include "mad/umad.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::mad {
namespace {

[[noreturn]] void throw_unloadable() {
    throw Error(cat("the fabric needs rdma-core's libibumad: ", dlerror()));
}

template <class Function>
void find(Function*& function, const char* name) {
    // In the whole program and not in the library alone, so that LD_PRELOAD has its usual effect.
    function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
    if (function == nullptr) throw_unloadable();
}

Umad load() {
    if (dlopen("libibumad.so.3", RTLD_LAZY | RTLD_GLOBAL) == nullptr) throw_unloadable();
    Umad library{};
    find(library.get_ca_device_list, "umad_get_ca_device_list");
    find(library.free_ca_device_list, "umad_free_ca_device_list");
    find(library.get_ca, "umad_get_ca");
    find(library.release_ca, "umad_release_ca");
    find(library.open_port, "umad_open_port");
    find(library.close_port, "umad_close_port");
    find(library.register_agent, "umad_register");
    find(library.size, "umad_size");
    find(library.get_mad, "umad_get_mad");
    find(library.set_addr, "umad_set_addr");
    find(library.set_pkey, "umad_set_pkey");
    find(library.send, "umad_send");
    find(library.recv, "umad_recv");
    find(library.status, "umad_status");
    return library;
}

}  // namespace

const Umad& umad() {
    static const Umad library = load();
    return library;
}

}  // namespace rdmastat::mad

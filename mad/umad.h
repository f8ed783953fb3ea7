#pragma once

#include <infiniband/umad.h>

namespace rdmastat::mad {

// The functions of libibumad. It has to be a shared library, or ibsim could not stand in for the kernel, and
// each of those slows the start of every command. So only the commands that enter the fabric load it.
struct Umad {
    decltype(&umad_get_ca_device_list) get_ca_device_list;
    decltype(&umad_free_ca_device_list) free_ca_device_list;
    decltype(&umad_get_ca) get_ca;
    decltype(&umad_release_ca) release_ca;
    decltype(&umad_open_port) open_port;
    decltype(&umad_close_port) close_port;
    decltype(&umad_register) register_agent;
    decltype(&umad_size) size;
    decltype(&umad_get_mad) get_mad;
    decltype(&umad_set_addr) set_addr;
    decltype(&umad_set_pkey) set_pkey;
    decltype(&umad_send) send;
    decltype(&umad_recv) recv;
    decltype(&umad_status) status;
};

// Throws if it is not installed.
const Umad& umad();

}  // namespace rdmastat::mad

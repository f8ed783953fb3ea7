#include "host/scope.h"

#include "host/setup/setup_reader.h"

namespace rdmastat::host {

Scope with_setup(Scope scope, SwitchPorts switch_ports) {
    scope.setups = std::make_shared<SetupReader>();
    scope.switch_ports = switch_ports == SwitchPorts::kAsked;
    return scope;
}

}  // namespace rdmastat::host

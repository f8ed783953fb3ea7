#include "netlink/dcb.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

namespace rdmastat::netlink {

DcbState read_dcb(Channel& channel, const std::string& interface) {
    const dcbmsg header{.dcb_family = 0, .cmd = DCB_CMD_IEEE_GET, .dcb_pad = 0};
    Request request(RTM_GETDCB, std::as_bytes(std::span(&header, 1)));
    const Attributes ieee =
        channel.ask(request.put_text(DCB_ATTR_IFNAME, interface)).require(DCB_ATTR_IEEE).nested();
    DcbState state;
    if (const std::optional<ieee_pfc> pfc = ieee.get<ieee_pfc>(DCB_ATTR_IEEE_PFC)) state.pfc = pfc->pfc_en;
    for (const Attribute& entry : ieee.find(DCB_ATTR_IEEE_APP_TABLE).value_or(Attribute{}).nested()) {
        if (entry.type == DCB_ATTR_IEEE_APP && entry.as<dcb_app>().selector == IEEE_8021QAZ_APP_SEL_DSCP)
            state.maps_dscp = true;
    }
    return state;
}

}  // namespace rdmastat::netlink

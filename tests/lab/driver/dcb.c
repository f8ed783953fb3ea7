// SPDX-License-Identifier: GPL-2.0 OR MIT
/* DCB of a "labnet" interface. The kernel keeps the APP table itself. */
#include <net/dcbnl.h>

#include "labhca.h"

static int get_pfc(struct net_device* netdev, struct ieee_pfc* pfc) {
    pfc->pfc_cap = IEEE_8021QAZ_MAX_TCS;
    pfc->pfc_en = *lab_pfc_of(netdev);
    return 0;
}

static int set_pfc(struct net_device* netdev, struct ieee_pfc* pfc) {
    *lab_pfc_of(netdev) = pfc->pfc_en;
    return 0;
}

const struct dcbnl_rtnl_ops lab_dcb_ops = {.ieee_getpfc = get_pfc, .ieee_setpfc = set_pfc};

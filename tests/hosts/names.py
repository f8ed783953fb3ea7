"""The counters that each driver lists in sysfs."""

from __future__ import annotations

Names = tuple[str, ...]


def words(text: str) -> Names:
    return tuple(text.split())


PMA_ERRORS = words("""symbol_error link_error_recovery link_downed port_rcv_errors port_rcv_remote_physical_errors
    port_rcv_switch_relay_errors port_xmit_discards port_xmit_constraint_errors port_rcv_constraint_errors
    local_link_integrity_errors excessive_buffer_overrun_errors VL15_dropped port_xmit_wait""")
PMA_BASIC = PMA_ERRORS + words("port_xmit_data port_rcv_data port_xmit_packets port_rcv_packets")
PMA = PMA_BASIC + words("unicast_xmit_packets unicast_rcv_packets multicast_xmit_packets multicast_rcv_packets")

MLX5_VF = words("""rx_write_requests rx_read_requests rx_atomic_requests rx_dct_connect out_of_buffer
    out_of_sequence duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err
    resp_local_length_error resp_cqe_error req_cqe_error req_remote_invalid_request req_remote_access_errors
    resp_remote_access_errors resp_cqe_flush_error req_cqe_flush_error req_transport_retries_exceeded
    req_rnr_retries_exceeded""")
MLX5_QUEUE = MLX5_VF + words("""roce_adp_retrans roce_adp_retrans_to roce_slow_restart roce_slow_restart_cnps
    roce_slow_restart_trans""")
MLX5_IB = MLX5_QUEUE + ("rx_icrc_encapsulated",)
MLX5_ROCE = MLX5_IB + words("rp_cnp_ignored rp_cnp_handled np_ecn_marked_roce_packets np_cnp_sent")
MLX5_VPORT = tuple("vport_" + name for name in MLX5_QUEUE)

MLX4_PORT = words("""rq_num_lle sq_num_lle rq_num_lqpoe sq_num_lqpoe rq_num_lpe sq_num_lpe rq_num_wrfe sq_num_wrfe
    sq_num_mwbe sq_num_bre sq_num_rire rq_num_rire sq_num_rae rq_num_rae sq_num_roe sq_num_tree sq_num_rree
    rq_num_rnr sq_num_rnr rq_num_oos sq_num_oos rq_num_dup sq_num_to""")
MLX4_DEVICE = MLX4_PORT + words("num_cqovf rq_num_udsdprd")

EFA_PORT = words("""tx_bytes tx_pkts rx_bytes rx_pkts rx_drops send_bytes send_wrs recv_bytes recv_wrs rdma_read_wrs
    rdma_read_bytes rdma_read_wr_err rdma_read_resp_bytes rdma_write_wrs rdma_write_bytes rdma_write_wr_err
    rdma_write_recv_bytes retrans_bytes retrans_pkts retrans_timeout_events unresponsive_remote_events
    impaired_remote_conn_events""")
EFA_DEVICE = words("""submitted_cmds completed_cmds cmds_err no_completion_cmds keep_alive_rcvd alloc_pd_err
    create_qp_err create_cq_err reg_mr_err alloc_ucontext_err create_ah_err mmap_err alloc_mr_err get_dma_mr_err""")

BNXT = tuple(
    f"{level}_{thing}"
    for level in ("active", "watermark")
    for thing in words("pds ahs qps rc_qps ud_qps srqs cqs mrs mws")
) + words("""resize_cq_cnt rx_pkts rx_bytes tx_pkts tx_bytes recoverable_errors tx_roce_errors tx_roce_discards
    rx_roce_errors rx_roce_discards to_retransmits seq_err_naks_rcvd max_retry_exceeded rnr_naks_rcvd missing_resp
    unrecoverable_err bad_resp_err local_qp_op_err local_protection_err mem_mgmt_op_err remote_invalid_req_err
    remote_access_err remote_op_err dup_req res_exceed_max res_length_mismatch res_exceeds_wqe res_opcode_err
    res_rx_invalid_rkey res_rx_domain_err res_rx_no_perm res_rx_range_err res_tx_invalid_rkey res_tx_domain_err
    res_tx_no_perm res_tx_range_err res_irrq_oflow res_unsup_opcode res_unaligned_atomic res_rem_inv_err res_mem_err
    res_srq_err res_cmp_err res_invalid_dup_rkey res_wqe_format_err res_cq_load_err res_srq_load_err res_tx_pci_err
    res_rx_pci_err oos_drop_count tx_atomic_req tx_read_req tx_read_resp tx_write_req tx_send_req tx_roce_only_pkts
    tx_roce_only_bytes rx_atomic_req rx_read_req rx_read_resp rx_write_req rx_send_req rx_roce_only_pkts
    rx_roce_only_bytes rx_roce_good_pkts rx_roce_good_bytes rx_out_of_buffer tx_cnp_pkts rx_cnp_pkts
    rx_ecn_marked_pkts pacing_reschedule pacing_complete pacing_alerts db_fifo_register""")

IONIC = words("""tx_rdma_ucast_bytes tx_rdma_ucast_pkts tx_rdma_mcast_bytes tx_rdma_mcast_pkts tx_rdma_cnp_pkts
    rx_rdma_ucast_bytes rx_rdma_ucast_pkts rx_rdma_mcast_bytes rx_rdma_mcast_pkts rx_rdma_cnp_pkts rx_rdma_ecn_pkts
    req_rx_pkt_seq_err req_rx_rnr_retry_err req_rx_rmt_acc_err req_rx_rmt_req_err req_rx_oper_err
    req_rx_impl_nak_seq_err req_rx_cqe_err req_rx_cqe_flush req_rx_dup_response req_rx_inval_pkts req_tx_loc_acc_err
    req_tx_loc_oper_err req_tx_mem_mgmt_err req_tx_retry_excd_err req_tx_loc_sgl_inv_err resp_rx_dup_request
    resp_rx_outof_buf resp_rx_outouf_seq resp_rx_cqe_err resp_rx_cqe_flush resp_rx_loc_len_err resp_rx_inval_request
    resp_rx_loc_oper_err resp_rx_outof_atomic resp_tx_pkt_seq_err resp_tx_rmt_inval_req_err resp_tx_rmt_acc_err
    resp_tx_rmt_oper_err resp_tx_rnr_retry_err resp_tx_loc_sgl_inv_err resp_rx_s0_table_err tx_rdma_ccl_cts_bytes
    tx_rdma_ccl_cts_pkts rx_rdma_ccl_cts_bytes rx_rdma_ccl_cts_pkts resp_rx_ccl_cts_outouf_seq tx_rdma_ack_timeout
    tx_rdma_ccl_cts_ack_timeout tx_rdma_retx_bytes tx_rdma_retx_pkts tx_rdma_ccl_cts_retx_bytes
    tx_rdma_ccl_cts_retx_pkts rx_rdma_mtu_discard_pkts""")

IRDMA = tuple(
    version + name
    for version in ("ip4", "ip6")
    for name in words("""InDiscards InTruncatedPkts OutNoRoutes InOctets InPkts InReasmRqd InMcastPkts OutOctets
        OutPkts OutSegRqd OutMcastPkts InMcastOctets OutMcastOctets""")
) + words("""tcpRetransSegs tcpInOptErrors tcpInProtoErrors rxVlanErrors tcpInSegs tcpOutSegs iwInRdmaReads
    iwInRdmaSends iwInRdmaWrites iwOutRdmaReads iwOutRdmaSends iwOutRdmaWrites iwRdmaBnd iwRdmaInv cnpHandled
    cnpIgnored cnpSent RxUDP TxUDP RxECNMrkd""")

MANA_PORT = words("""requester_timeout requester_oos_nak requester_rnr_nak responder_rnr_nak responder_oos
    responder_dup_request requester_implicit_nak requester_readresp_psn_mismatch nak_inv_req nak_access_error
    nak_opp_error nak_inv_read responder_local_len_error requestor_local_prot_error responder_rem_access_error
    responder_local_qp_error responder_malformed_wqe general_hw_error requester_rnr_nak_retries_exceeded
    requester_retries_exceeded total_fatal_error received_cnps num_qps_congested rate_inc_events num_qps_recovered
    current_rate dup_rx_requests tx_bytes rx_bytes rx_send_requests rx_write_requests rx_read_requests tx_packets
    rx_packets""")
MANA_DEVICE = words("""sent_cnps received_ecns received_cnp_count qp_congested_events qp_recovered_events
    rate_inc_events""")

HFI1_PORT = (
    words("""TxUnVLErr TxInvalLen TxMMLenErr TxUnderrun TxFlowStall TxDropped TxHdrErr TxPkt TxWords TxWait RxPkt
        RxWords SwLinkDown,32 SwLinkUp,32 UnknownFrame XmitDscd,32 XmitCstrErr RcvCstrErr LoopPkts RcResend RnrNak
        OtherNak RcTimeOut PktDrop DmaWait RcSeqNak RcDupRew RdmaSeq Unaligned SeqNak RcCrWait RcAcks RcQacks
        RcDelayComp""")
    + tuple(
        pattern.format(lane)
        for pattern in words("TxFlitVL{} TxPktVL{} TxWaitVL{} XmitDscdVl{},32")
        for lane in (*range(8), 15)
    )
    + tuple(f"RcvHdrOvr{context}" for context in range(107))
)
HFI1_DEVICE = words("DcUnctblErr DcRecvErr DcFmCfgErr DcRmtPhyErr DcDroppedPkt DcTotCrc TxLinkdownErr")  # a sample

# The counters that follow the traffic, by the bytes that one count stands for. All others stay at zero.
TRAFFIC = {
    name: size
    for size, names in {
        1: """tx_bytes rx_bytes tx_roce_only_bytes rx_roce_only_bytes rx_roce_good_bytes tx_rdma_ucast_bytes
            rx_rdma_ucast_bytes ip4InOctets ip4OutOctets""",
        4: "port_xmit_data port_rcv_data TxWords RxWords",
        4000: """port_xmit_packets port_rcv_packets unicast_xmit_packets unicast_rcv_packets tx_pkts rx_pkts
            tx_roce_only_pkts rx_roce_only_pkts rx_roce_good_pkts tx_rdma_ucast_pkts rx_rdma_ucast_pkts ip4InPkts
            ip4OutPkts tx_packets rx_packets TxPkt RxPkt""",
    }.items()
    for name in words(names)
}
UPTIME = 3600  # seconds of traffic that the counters hold at SECONDS = 0

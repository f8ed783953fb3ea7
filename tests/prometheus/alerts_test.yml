# For `promtool test rules`. Each test lists every alert that fires, so a rule that fires in vain fails too.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m
tests:
  - name: old errors, traffic, unused ports and other models raise nothing
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_success', values: 1x9}
      - {series: 'rdma_ports', values: 3x9}
      - {series: 'up{job="other"}', values: 0x9}
      - {series: 'rdma_port_scrape_success{device="a"}', values: 1x9}
      - {series: 'rdma_port_state{device="a"}', values: 4x9}
      - {series: 'rdma_port_errors_total{device="a",severity="critical"}', values: 7x9}
      - {series: 'rdma_counter_saturated{device="a",counter="port_xmit_data"}', values: 1x9}
      - {series: 'rdma_port_info{device="a",state="ACTIVE",hca_type="new"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{device="a"}', values: 50x9}
      - {series: 'rdma_port_info{device="b",state="ACTIVE",hca_type="old"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{device="b"}', values: 25x9}
      - {series: 'rdma_port_scrape_success{device="unused"}', values: 1x9}
      - {series: 'rdma_port_state{device="unused"}', values: 1x9}
      - {series: 'rdma_port_info{device="unused",state="DOWN",hca_type="new"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{device="unused"}', values: 1x9}
      - {series: 'rdma_port_errors_total{device="unused",severity="warning"}', values: 0+1x9}
      - {series: 'rdma_counter_saturated{device="unused",counter="symbol_error"}', values: 1x9}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_success', values: 1x9}
      - {series: 'rdma_port_state{device="down"}', values: 4x4 1x4}
      - {series: 'rdma_port_scrape_success{device="down"}', values: 1x9}
      - {series: 'rdma_port_state{device="gone"}', values: 4x4 stale}
      - {series: 'rdma_port_state{device="spare"}', values: 1x4 stale}
      - {series: 'rdma_port_state{device="init"}', values: 2x9}
      - {series: 'rdma_port_scrape_success{device="init"}', values: 1x9}
      - {series: 'rdma_port_errors_total{device="flap",severity="critical"}', values: 0x4 1x4}
      - {series: 'rdma_port_errors_total{device="noisy",severity="warning"}', values: 0+1x9}
      - {series: 'rdma_counter_saturated{device="full",counter="symbol_error"}', values: 1x9}
      - {series: 'rdma_port_error_resets_total{device="cleared"}', values: 0x4 1x4}
      - {series: 'rdma_port_info{device="fast",state="ACTIVE",hca_type="x"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{device="fast"}', values: 50x9}
      - {series: 'rdma_port_info{device="slow",state="ACTIVE",hca_type="x"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{device="slow"}', values: 25x9}
      - {series: 'rdma_port_scrape_success{device="hung"}', values: 0x9}
      - {series: 'rdma_port_counters_hidden{device="hidden"}', values: 1x9}
      - {series: 'rdma_ports{instance="empty"}', values: 0x9}
      - {series: 'rdma_scrape_success{instance="dead"}', values: 1x2 stale}
      - {series: 'up{instance="dead"}', values: 1x2 0x6}
    promql_expr_test:
      - expr: count by (check, severity, device) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {value: 1, labels: '{check="link-down",severity="critical",device="down"}'}
          - {value: 1, labels: '{check="vanished",severity="critical",device="gone"}'}
          - {value: 1, labels: '{check="vanished",severity="warning",device="spare"}'}
          - {value: 1, labels: '{check="link-state",severity="warning",device="init"}'}
          - {value: 1, labels: '{check="increase",severity="critical",device="flap"}'}
          - {value: 1, labels: '{check="increase",severity="warning",device="noisy"}'}
          - {value: 1, labels: '{check="saturated",severity="warning",device="full"}'}
          - {value: 1, labels: '{check="reset",severity="warning",device="cleared"}'}
          - {value: 1, labels: '{check="slow-port",severity="warning",device="slow"}'}
          - {value: 1, labels: '{check="unreadable",severity="unknown",device="hung"}'}
          - {value: 1, labels: '{check="unreadable",severity="unknown",device="hidden"}'}
          - {value: 1, labels: '{check="no-ports",severity="unknown"}'}
          - {value: 1, labels: '{check="error",severity="unknown"}'}

global: {scrape_interval: 2s, evaluation_interval: 2s}
rule_files: [/src/deploy/alerts.yml]
scrape_configs:
  - job_name: rdma
    static_configs:
      - targets: ["127.0.0.1:9879"]

rule_files: [alerts.yml]
tests:
  - name: a drill pages nobody, and a lasting cut pages once for all proxies
    interval: 1m
    input_series:
      - { series: 'kidoku_link_up{datacenter="tokyo",instance="a"}', values: 1 0 1 0 0 0 }
      - { series: 'kidoku_link_up{datacenter="tokyo",instance="b"}', values: 1 0 1 0 0 0 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuLinkDown }
      - eval_time: 5m
        alertname: KidokuLinkDown
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: critical }
            exp_annotations:
              summary: tokyo has lost the other datacenter. Only the cart home takes cart writes.
  - name: failures are a share of all replies
    interval: 1m
    input_series:
      - { series: 'kidoku_replies_total{class="2xx",instance="a"}', values: 0+900x15 }
      - { series: 'kidoku_replies_total{class="5xx",instance="a"}', values: 0+100x15 }
    alert_rule_test:
      - eval_time: 15m
        alertname: KidokuCallsFailing
        exp_alerts:
          - exp_labels: { instance: a, severity: critical }
            exp_annotations: { summary: a fails 10% of its calls. }

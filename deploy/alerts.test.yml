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
  - name: a clock that is off for a moment warns nobody, and one that stays behind warns once
    interval: 30s
    input_series:
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="a",process="osaka-node0"}', values: 3456000 stale }
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="a",process="tokyo-node1"}', values: -3600x6 }
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="b",process="tokyo-node1"}', values: -3600x6 }
    alert_rule_test:
      - { eval_time: 30s, alertname: KidokuClockSkewed }
      - eval_time: 3m
        alertname: KidokuClockSkewed
        exp_alerts:
          - exp_labels: { datacenter: tokyo, process: tokyo-node1, severity: warning }
            exp_annotations:
              summary: Seen from tokyo, the clock of tokyo-node1 is off by 1h 0m 0s.
  - name: a time that is unsettled after a start warns nobody, and one that any proxy goes on doubting does
    interval: 1m
    input_series:
      - { series: 'kidoku_clock_settled{datacenter="osaka",instance="c"}', values: 0 0 1x8 }
      - { series: 'kidoku_clock_settled{datacenter="tokyo",instance="a"}', values: 1x10 }
      - { series: 'kidoku_clock_settled{datacenter="tokyo",instance="b"}', values: 1 1 0x8 }
    alert_rule_test:
      - { eval_time: 6m, alertname: KidokuTimeUnsettled }
      - eval_time: 8m
        alertname: KidokuTimeUnsettled
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: tokyo trusts no clock, and deletes nothing by age. See `kidoku status`.

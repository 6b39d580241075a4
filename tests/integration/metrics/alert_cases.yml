# For `promtool test rules`.
rule_files: [../../../deploy/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy server
    interval: 15s
    input_series:
      - {series: 'up{job="tablestream"}', values: 1x200}
      - {series: tablestream_store_up, values: 1x200}
      - {series: tablestream_broker_up, values: 1x200}
      - {series: tablestream_store_fullness_ratio, values: 0.5x200}
      - {series: 'tablestream_refusals_total{reason="INTERNAL"}', values: 3x200}
      - {series: 'tablestream_refusals_total{reason="STALE_DECISION"}', values: 0+5x200}
      - {series: 'tablestream_tasks_waiting{queue="bots"}', values: 0x150 40x3 0x45}
      - {series: 'tablestream_moves_total{title="t"}', values: 0+1500x200}
      - {series: 'tablestream_append_conflicts_total{title="t"}', values: 0+30x200}
      - {series: 'tablestream_command_seconds_bucket{title="t",le="0.01"}', values: 0+1500x200}
      - {series: 'tablestream_command_seconds_bucket{title="t",le="+Inf"}', values: 0+1501x200}
      - {series: tablestream_consumer_lag_seconds, values: 0.1x200}
      - {series: 'tablestream_serving{component="matchmaking"}', values: 1x200}
      - {series: 'tablestream_serving{component="t",instance="replaced"}', values: 1x50 stale}
      - {series: 'tablestream_serving{component="t",instance="new"}', values: _x50 1x150}
      - {series: 'tablestream_archive_failures_total{title="t"}', values: 0x130 3x70}
      - {series: tablestream_app_relay_lag_seconds, values: 0.1x200}
      - {series: tablestream_webhook_batches_lost_total, values: 0+1x200}
      - {series: 'tablestream_webhook_attempts_total{outcome="timed_out"}', values: 0+4x200}
      - {series: tablestream_reviews_waiting, values: 3x200}
      - {series: 'tablestream_reviews_total{outcome="finished"}', values: 0+1x200}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 40m, exp_samples: []}

  - name: everything wrong, with scoring running
    interval: 15s
    input_series:
      - {series: 'up{job="tablestream"}', values: 0x200}
      - {series: tablestream_store_up, values: 0x200}
      - {series: tablestream_broker_up, values: 0x200}
      - {series: tablestream_store_fullness_ratio, values: 0.9x200}
      - {series: 'tablestream_refusals_total{reason="INTERNAL"}', values: 0+1x200}
      - {series: 'tablestream_refusals_total{reason="STORE_FULL"}', values: 0+1x200}
      - {series: 'tablestream_tasks_waiting{queue="bots"}', values: 0+1x200}
      - {series: 'tablestream_due_work_lag_seconds{title="t"}', values: 9x200}
      - {series: 'tablestream_outage_seconds{title="t"}', values: 90x200}
      - {series: 'tablestream_moves_total{title="t"}', values: 0+150x200}
      - {series: 'tablestream_append_conflicts_total{title="t"}', values: 0+100x200}
      - {series: 'tablestream_command_seconds_bucket{title="t",le="1.0"}', values: 0x200}
      - {series: 'tablestream_command_seconds_bucket{title="t",le="+Inf"}', values: 0+9x200}
      - {series: 'tablestream_timeout_lag_seconds_bucket{title="t",le="10.0"}', values: 0x200}
      - {series: 'tablestream_timeout_lag_seconds_bucket{title="t",le="+Inf"}', values: 0+9x200}
      - {series: 'tablestream_queue_wait_seconds_bucket{title="t",le="300.0"}', values: 0x200}
      - {series: 'tablestream_queue_wait_seconds_bucket{title="t",le="+Inf"}', values: 0+9x200}
      - {series: tablestream_consumer_lag_seconds, values: 100x200}
      - {series: tablestream_set_aside_entries, values: 1x200}
      - {series: 'tablestream_ai_wait_seconds_bucket{title="t",table="people",le="2.5"}', values: 0x200}
      - {series: 'tablestream_ai_wait_seconds_bucket{title="t",table="people",le="+Inf"}', values: 0+9x200}
      - {series: 'tablestream_accept_seconds_bucket{le="1.0"}', values: 0x200}
      - {series: 'tablestream_accept_seconds_bucket{le="+Inf"}', values: 0+9x200}
      - {series: 'tablestream_shed_total{cause="overload"}', values: 0+90x200}
      - {series: 'tablestream_shed_total{cause="share"}', values: 0+90x200}
      - {series: 'tablestream_archive_failures_total{title="t"}', values: 0+1x200}
      - {series: 'tablestream_refusals_total{reason="ARCHIVE_DAMAGED"}', values: 0+1x200}
      - {series: tablestream_app_relay_lag_seconds, values: 100x200}
      - {series: tablestream_webhook_batches_lost_total, values: 0+1x200}
      - {series: 'tablestream_webhook_attempts_total{outcome="accepted"}', values: 7x200}
      - {series: tablestream_reviews_waiting, values: 3x200}
      - {series: 'tablestream_reviews_total{outcome="cached"}', values: 0+1x200}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 40m, exp_samples: [{labels: '{}', value: 25}]}

  - name: a backlog of AI seats that moves, and of timeouts
    interval: 15s
    input_series:
      - {series: 'tablestream_tasks_waiting{queue="bots"}', values: 400x200}
      - {series: 'tablestream_tasks_waiting{queue="timeouts"}', values: 400x200}
      - {series: tablestream_ai_wait_seconds_count, values: 0+900x200}
      - {series: 'tablestream_serving{component="matchmaking"}', values: 1x200}
    promql_expr_test:
      - expr: count by (queue) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{queue="timeouts"}', value: 1}]

  - name: no scoring
    interval: 15s
    input_series:
      - {series: tablestream_store_up, values: 1x200}
      - {series: 'tablestream_serving{component="matchmaking"}', values: 1x200}
      - {series: 'tablestream_serving{component="scoring"}', values: 1x4 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="TablestreamScoringAbsent"}', value: 1}]

  - name: discovery has dropped a title's engines and the gateways, and they stay down
    interval: 1m
    input_series:
      - {series: 'tablestream_serving{component="matchmaking"}', values: 1x200}
      - {series: 'tablestream_serving{component="running"}', values: 1x200}
      - {series: 'tablestream_serving{component="stopped"}', values: 1x5 stale}
      - {series: 'tablestream_serving{component="gateway"}', values: 1x5 stale}
    promql_expr_test:
      - &absent
        expr: count by (component) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{component="stopped"}', value: 1}, {labels: '{component="gateway"}', value: 1}]
      - {<<: *absent, eval_time: 3h}

  - name: nothing was ever scraped
    promql_expr_test:
      - expr: count by (component) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{component="matchmaking"}', value: 1}]

  - name: one read of a damaged object, and two hours later another
    interval: 1m
    input_series:
      - {series: 'tablestream_serving{component="matchmaking"}', values: 1x200}
      - {series: 'tablestream_refusals_total{reason="ARCHIVE_DAMAGED"}', values: _x10 1x120 2x60}
    promql_expr_test:
      - &damaged
        expr: count by (reason) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{reason="ARCHIVE_DAMAGED"}', value: 1}]
      - {expr: ALERTS, eval_time: 100m, exp_samples: []}
      - {<<: *damaged, eval_time: 135m}

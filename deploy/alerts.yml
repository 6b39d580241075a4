# Prometheus alert rules for services that are scraped under a job whose name starts with "tablestream".
# docs/monitoring.md says what each metric means.
groups:
  - name: tablestream
    rules:
      - alert: TablestreamReplicaDown
        expr: up{job=~"tablestream.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} doesn't answer."
          action: Read its log. Other replicas of its service carry on meanwhile.

      - alert: TablestreamServiceAbsent
        # Discovery drops a stopped replica, and its `up` with it. Scoring has an alert of its own.
        expr: |
          group by (component) (last_over_time(tablestream_serving{component!="scoring"}[7d]))
            unless on (component) tablestream_serving
          or absent(tablestream_serving{component="matchmaking"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.component }} reports.
          action: Read its log, and start one. If you have removed it on purpose, silence this for a week.

      - alert: TablestreamStoreDown
        expr: min(tablestream_store_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: A service can't reach Redis, or one of its primaries.
          action: Bring Redis back. Services resume by themselves, and clocks get the time back.

      - alert: TablestreamStoreNearlyFull
        expr: max(tablestream_store_fullness_ratio) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis uses {{ $value | humanizePercentage }} of its maxmemory.
          action: Raise maxmemory, or make room with `tablestream admin archive --older-than SECONDS`. A full Redis takes no moves.

      - alert: TablestreamArchiveFailing
        expr: sum by (title) (increase(tablestream_archive_failures_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Finished matches of {{ $labels.title }} can't move to the archive.
          action: Read the engines' log, and check TABLESTREAM_ARCHIVE_URL and its credentials. Redis fills meanwhile.

      - alert: TablestreamDataDamaged
        # These series appear with their first count, which `increase` doesn't see.
        expr: |
          group by (reason) (
            increase(tablestream_refusals_total{reason=~"ARCHIVE_DAMAGED|LEDGER_DAMAGED"}[1h]) > 0
            or tablestream_refusals_total{reason=~"ARCHIVE_DAMAGED|LEDGER_DAMAGED"}
              unless last_over_time(tablestream_refusals_total{reason=~"ARCHIVE_DAMAGED|LEDGER_DAMAGED"}[1d] offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: A call ended in {{ $labels.reason }} in the last hour.
          action: Run `tablestream admin verify-archive`, and mend with its --mend-from. For the ledger, restore a backup.

      - alert: TablestreamWritesFailing
        expr: sum by (reason) (increase(tablestream_refusals_total{reason=~"STORE_FULL|OUTCOME_UNKNOWN"}[1m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Writes keep ending in {{ $labels.reason }}.
          action: Look at Redis's memory, its disk and its replicas.

      - alert: TablestreamBrokerDown
        expr: min(tablestream_broker_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: An engine can't reach the broker, so AI seats and timeouts wait.
          action: Bring the broker back. Engines send lost tasks again.

      - alert: TablestreamTasksPilingUp
        # A backlog of AI seats is harmless while it moves: tables with people go first.
        expr: |
          min_over_time(max by (queue) (tablestream_tasks_waiting)[3m:15s]) > 5
            unless on (queue) (
              tablestream_tasks_waiting{queue="bots"} and on () sum(rate(tablestream_ai_wait_seconds_count[3m])) > 0
            )
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.queue }} queue never gets short.
          action: Start more workers for this queue, or find out why its workers have stopped.

      - alert: TablestreamAiSeatsSlow
        expr: |
          histogram_quantile(0.95, sum by (title, le) (rate(tablestream_ai_wait_seconds_bucket{table="people"}[5m]))) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: People wait {{ $value | humanizeDuration }} for one AI move in twenty, in {{ $labels.title }}.
          action: Start more bots workers.

      - alert: TablestreamDueWorkLate
        expr: max by (title) (tablestream_due_work_lag_seconds) > 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The engines of {{ $labels.title }} are {{ $value | humanizeDuration }} behind their due work.
          action: Add engine replicas, or see whether Redis is slow.

      - alert: TablestreamTimeoutsLate
        expr: histogram_quantile(0.9, sum by (title, le) (rate(tablestream_timeout_lag_seconds_bucket[5m]))) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Timeouts in {{ $labels.title }} fire {{ $value | humanizeDuration }} late.
          action: Start more timeout workers.

      - alert: TablestreamCommandsSlow
        expr: histogram_quantile(0.99, sum by (title, le) (rate(tablestream_command_seconds_bucket[5m]))) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One command in a hundred takes over {{ $value | humanizeDuration }} in {{ $labels.title }}.
          action: Look at the engines' CPU and at how long Redis's disk takes to sync.

      - alert: TablestreamCallsWaiting
        expr: histogram_quantile(0.9, sum by (instance, le) (rate(tablestream_accept_seconds_bucket[5m]))) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: New calls wait {{ $value | humanizeDuration }} before {{ $labels.instance }} looks at them.
          action: Add replicas of its service. If one address makes most of the calls, limit it at the proxy.

      - alert: TablestreamOverloaded
        expr: sum by (instance) (rate(tablestream_shed_total{cause="overload"}[2m])) > 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} turns {{ $value | humanize }} calls a second away."
          action: Add replicas of its service. Clients come back by themselves, and clocks stand meanwhile.

      - alert: TablestreamCallerThrottled
        expr: sum by (instance) (rate(tablestream_shed_total{cause="share"}[5m])) > 1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: A caller keeps asking {{ $labels.instance }} for more than their share.
          action: Others are served meanwhile. If the caller should have more, raise TABLESTREAM_CPU_SHARE.

      - alert: TablestreamManyConflicts
        expr: |
          sum by (title) (rate(tablestream_append_conflicts_total[5m]))
            > 1 + 0.2 * sum by (title) (rate(tablestream_moves_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The engines of {{ $labels.title }} often race for the same match.
          action: Have the proxy keep a match on one replica, by the x-match-id header.

      - alert: TablestreamOutage
        expr: max by (title) (tablestream_outage_seconds) > 30
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.title }} went unserved for {{ $value | humanizeDuration }} in the last hour."
          action: Clocks got the time back. Look at tablestream_behind, and at the logs of the engines, Redis and the proxy.

      - alert: TablestreamInternalErrors
        expr: sum by (service) (increase(tablestream_refusals_total{reason="INTERNAL"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} answered with an internal error."
          action: Search its log for "unexpected error", and report the traceback.

      - alert: TablestreamScoringBehind
        expr: max(tablestream_consumer_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A result has waited {{ $value | humanizeDuration }} to be scored, which holds up tournaments.
          action: Read scoring's log. No result is lost meanwhile.

      - alert: TablestreamScoringAbsent
        expr: absent(tablestream_consumer_lag_seconds) and on () max(tablestream_store_up) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No scoring replica reports.
          action: Start one. Results wait in the outboxes.

      - alert: TablestreamResultsSetAside
        expr: max(tablestream_set_aside_entries) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} results couldn't be recorded."
          action: See why with ScoringService/ListSetAsideEntries, and retry them once the cause is gone.

      - alert: TablestreamAppFeedsBehind
        expr: max(tablestream_app_relay_lag_seconds) > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: An event has waited {{ $value | humanizeDuration }} for its app's feed, so users aren't told of their turns.
          action: Read matchmaking's log. No event is lost meanwhile.

      - alert: TablestreamWebhookWorkerAbsent
        # A receiver that is down is its app's affair: a worker reports on it, so no batch is lost.
        expr: |
          sum(increase(tablestream_webhook_batches_lost_total[5m])) > 0
            unless sum(increase(tablestream_webhook_attempts_total[5m])) > 0
        for: 6m
        labels: {severity: warning}
        annotations:
          summary: Webhooks have events to send, and no worker reports on them.
          action: Run `tablestream worker --queue webhooks`, or read its log and check its clock. No event is lost meanwhile.

      - alert: TablestreamReviewsStalled
        expr: |
          max(tablestream_reviews_waiting) > 0
            unless sum(increase(tablestream_reviews_total{outcome=~"finished|cut_short"}[5m])) > 0
        for: 6m
        labels: {severity: info}
        annotations:
          summary: Reviews are waiting, and no worker finishes one.
          action: Run `tablestream worker --queue reviews`, read its log, or give it a core that is free. Matches aren't affected.

      - alert: TablestreamLongQueueWaits
        expr: histogram_quantile(0.5, sum by (title, le) (rate(tablestream_queue_wait_seconds_bucket[15m]))) > 120
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Half of those seated for {{ $labels.title }} had waited over {{ $value | humanizeDuration }}.
          action: Raise TABLESTREAM_QUEUE_WINDOW_GROWTH, or lower TABLESTREAM_QUEUE_BOT_WAIT_SECONDS.

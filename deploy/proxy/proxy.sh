#!/bin/sh
# Runs in the proxy's container: `proxy.sh NAME:PORT...` runs nginx in front of those services; `proxy.sh check` tests it.
#
# Before 1.27.3, nginx can't both look a name up again and hash among its addresses. So this looks up the replicas every
# second, and reloads nginx when they, its configuration or its certificate have changed. Open streams outlast a reload.
set -eu

if [ "$1" = check ]; then
    # Listening on 8443 and on 8081, which the kernel lists in hexadecimal.
    [ "$(grep -cE ':(20FB|1F91) 00000000:0000 0A' /proc/net/tcp)" = 2 ]
    exit
fi

upstreams() {
    for service in "$@"; do
        name=${service%:*}
        echo "upstream $name {"
        echo '    hash $http_x_match_id consistent;' # With no such header, it takes turns.
        # No replica is held to have failed for a broken stream: one that is gone refuses at once, or leaves this list.
        getent ahostsv4 "$name" | awk '{ print $1 }' | sort -u | sed "s/.*/    server &:${service#*:} max_fails=0;/" |
            grep . || echo '    server 127.0.0.1:1 down;'
        echo '    keepalive 128; keepalive_requests 100000;'
        echo '}'
    done
    echo 'map $uri $service {'
    echo '    default matchmaking;' # Tournaments, health and reflection too.
    echo '    ~^/tablestream\.api\.v1\.ScoringService/ scoring;'
    for service in "$@"; do
        case ${service%:*} in
        matchmaking | scoring | gateway) ;;
        *) printf '    ~^/([a-z0-9_]+\\.)*%s\\. %s;\n' "${service%:*}" "${service%:*}" ;;
        esac
    done
    echo '}'
}

fingerprint() {
    cat /tmp/upstreams.conf /stack/nginx.conf /stack/tls.pem | cksum
}

upstreams "$@" >/tmp/upstreams.conf
loaded=$(fingerprint)
while sleep 1; do
    upstreams "$@" >/tmp/upstreams.new && mv /tmp/upstreams.new /tmp/upstreams.conf
    if now=$(fingerprint) && [ "$now" != "$loaded" ] && [ -s /tmp/nginx.pid ]; then
        kill -HUP $$
        loaded=$now
    fi
done &
exec nginx -e stderr -c /stack/nginx.conf

#!/bin/sh
# Runs in the proxy's container: `proxy.sh NAME:PORT...` runs nginx in front of those services; `proxy.sh check` tests it.
# An engine is given as NAME:PORT:HTTP_PORT, so that its WebSockets pass the gateway by.
#
# Before 1.27.3, nginx can't both look a name up again and hash among its addresses. So this looks up the replicas every
# second, and reloads nginx when they, its configuration or its certificate have changed. Open streams outlast a reload.
set -eu

if [ "$1" = check ]; then
    # Listening on 8443 and on 8081, which the kernel lists in hexadecimal.
    [ "$(grep -cE ':(20FB|1F91) 00000000:0000 0A' /proc/net/tcp)" = 2 ]
    exit
fi

# Reads replicas' addresses, and writes the owner of each of 512 slots, by rendezvous hashing: when a replica comes or
# goes, only its own slots change hands. nginx's `hash … consistent` can't serve an engine, since it hashes the port too,
# and would give a match one home for gRPC and another for WebSockets. Its plain `hash` goes by a server's place in the list.
slots() {
    awk -F. '{ address[NR] = $0; number[NR] = (($1 * 256 + $2) * 256 + $3) * 256 + $4 }
    END {
        prime = 67108859 # Its square is still an exact number.
        for (slot = 1; slot <= (NR > 1 ? 512 : NR); slot++) {
            best = -1
            for (n = 1; n <= NR; n++) {
                score = (number[n] + slot * 40503001) % prime
                for (round = 0; round < 3; round++) score = (score * score + slot) % prime
                if (score > best) { best = score; owner = n }
            }
            print address[owner]
        }
    }'
}

# upstream NAME PORT HASH ADDRESSES. With nothing to hash, it takes turns.
upstream() {
    echo "upstream $1 {"
    echo "    hash $3;"
    # No replica is held to have failed for a broken stream: one that is gone refuses at once, or leaves this list.
    echo "$4" | sed -n "s/..*/    server &:$2 max_fails=0;/p" | grep . || echo '    server 127.0.0.1:1 down;'
    echo '    keepalive 128; keepalive_requests 100000;'
    echo '}'
}

look_up() {
    getent ahostsv4 "$1" | awk '{ print $1 }' | sort -u >"/tmp/$1.found" && mv "/tmp/$1.found" "/tmp/$1.addresses"
}

upstreams() {
    services='' sockets=''
    for service in "$@"; do
        name=${service%%:*} ports=${service#*:}
        addresses=$(cat "/tmp/$name.addresses")
        package="/([a-z0-9_]+\\.)*$name\\."
        case $ports in
        *:*)
            addresses=$(echo "$addresses" | grep . | slots)
            upstream "$name" "${ports%:*}" '$http_x_match_id' "$addresses"
            upstream "$name-sockets" "${ports#*:}" '$arg_match_id' "$addresses"
            sockets="$sockets \"~*^websocket ${package}[^/]+/Play\$\" $name-sockets;"
            ;;
        *) upstream "$name" "$ports" '$http_x_match_id consistent' "$addresses" ;;
        esac
        case $name in
        matchmaking | scoring | gateway) ;;
        *) services="$services ~^$package $name;" ;;
        esac
    done
    # Matchmaking also answers for tournaments, health and reflection.
    printf 'map $uri $service { default matchmaking; ~^/tablestream\\.api\\.v1\\.ScoringService/ scoring;%s }\n' "$services"
    printf 'map "$http_upgrade $uri" $sockets { default "";%s }\n' "$sockets"
}

fingerprint() {
    cat /tmp/upstreams.conf /stack/nginx.conf /stack/tls.pem | cksum
}

# Each name is looked up by itself, since that of a stopped service may get no answer until the resolver gives up.
for service in "$@"; do
    look_up "${service%%:*}" &
done
wait
for service in "$@"; do
    while sleep 1; do look_up "${service%%:*}" || true; done &
done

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

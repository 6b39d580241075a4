#!/bin/sh
# Runs in a Redis container. It starts the server (broker, single MEMORY, cluster MEMORY), or acts on the running one:
#   check         succeeds if it is ready
#   passwords     makes it accept just the passwords in /stack/passwords, and log in to its primary with the first
#   disconnect    closes all its connections, so that none outlives an old password
#   form NAME...  makes a cluster of new nodes, or takes in any that lost its volume; repeat it until it succeeds
set -eu
umask 077

REDISCLI_AUTH=$(head -n 1 /stack/passwords)
export REDISCLI_AUTH
accepted=$(sed 's/^/>/' /stack/passwords | tr '\n' ' ')
withheld=''

address_of() {
    getent ahostsv4 "$1" | awk 'NR == 1 { print $1 }'
}

serve() {
    # In a file, since arguments are public.
    printf '%s\n' "user default on $accepted ~* &* +@all $withheld" "masterauth $REDISCLI_AUTH" 'bind 0.0.0.0' 'dir /data' \
        'save ""' 'maxmemory-policy noeviction' "$@" >/tmp/redis.conf
    exec redis-server /tmp/redis.conf
}

# A damaged length makes the checker take all later writes for the rest of one, so look for those.
begins_one_write() {
    tr '\000\r' '?;' | LC_ALL=C awk '
        NR == 1 { begins = /^\*/ }
        NR == 3 { transaction = $0 == "MULTI;" }
        NR > 1 && (transaction ? $0 == "EXEC;" : /^\*[0-9]+;$/) { later = 1 }
        END { exit !(begins && !later) }'
}

# A power cut can leave a part of a last write, or zeros in its place. It was never synced, and so never acknowledged.
# Redis refuses the zeros, and can leave the part's transaction open, so that the next start drops what was written since.
# Any other damage, or 4 MiB of zeros, is for an operator to judge.
cut_unfinished_write() {
    manifest=/data/appendonlydir/appendonly.aof.manifest
    [ -f "$manifest" ] || return 0
    file=/data/appendonlydir/$(awk '/ type i/ { name = $2 } END { print name }' "$manifest")
    [ -f "$file" ] || return 0
    size=$(wc -c <"$file")
    # Every command ends in a newline, so none that is whole follows the last one.
    rest=$(($({ tail -c 4194304 "$file" && echo; } | tail -n 1 | wc -c) - 1))
    if [ "$rest" -gt 0 ] && [ "$rest" -lt 4194304 ]; then
        dd if=/dev/null of="$file" bs=1 seek=$((size - rest)) 2>/dev/null
    fi
    report=$(redis-check-aof "$file" || true)
    whole=$(echo "$report" | sed -n 's/.*ok_up_to=\([0-9]*\).*/\1/p')
    other_damage=$(echo "$report" | grep '^0x' | grep -vE 'Reached EOF before|Expected to read' || true)
    if [ -n "$whole" ] && [ -z "$other_damage" ] && tail -c +$((whole + 1)) "$file" | begins_one_write; then
        dd if=/dev/null of="$file" bs=1 seek="$whole" 2>/dev/null
    fi
    cut=$((size - $(wc -c <"$file")))
    [ "$cut" = 0 ] || echo "$file ended in an unfinished write, as after a power cut: $cut bytes were cut off." >&2
}

serve_log() {
    cut_unfinished_write
    memory=$1
    shift
    serve 'appendonly yes' 'appendfsync always' 'aof-load-truncated no' "maxmemory $memory" "$@"
}

# A node remembers its peers by address, and containers get new ones. So look each up again by its name. A peer that
# isn't running gets a closed port: when it starts, it finds us in the same way, and we learn its address from that.
readdress() {
    [ -f /data/nodes.conf ] || return 0
    while read -r id place flags rest; do
        name=$(echo "$place" | cut -s -d , -f 2)
        if [ -n "$name" ]; then
            address=$(address_of "$name")
            if [ -n "$address" ]; then place="$address:6379@16379,${place#*,}"; else place="127.0.0.1:1@1,${place#*,}"; fi
            flags=$(echo "$flags" | sed 's/,noaddr//')
        fi
        echo "$id $place $flags $rest"
    done </data/nodes.conf >/data/nodes.conf.new
    sync /data/nodes.conf.new
    mv /data/nodes.conf.new /data/nodes.conf
}

# In the middle of a rotation, the server may not know the first password yet.
log_in() {
    while read -r REDISCLI_AUTH; do
        redis-cli info server 2>/dev/null | grep -q redis_version && return
    done </stack/passwords
    echo "Redis doesn't answer." >&2
    exit 1
}

form() {
    addresses='' ids='' newcomers='' member=''
    for name in "$@"; do
        redis-cli -h "$name" info persistence | grep -q '^loading:0' || exit 1
        addresses="$addresses $(address_of "$name"):6379"
        ids="$ids $(redis-cli -h "$name" cluster myid)"
        # A line of `cluster nodes` has the flags in its third field, a replica's primary in its fourth, and slots from its ninth.
        if redis-cli -h "$name" cluster nodes | awk '$3 == "myself,master" && NF < 9' | grep -q .; then
            newcomers="$newcomers $name"
        else
            member=$name
        fi
    done
    if [ -z "$member" ]; then
        # shellcheck disable=SC2086
        redis-cli --cluster create $addresses --cluster-replicas 1 --cluster-yes
        exit 1 # The next time, they are members.
    fi
    # A replica that was restarted doesn't take over by itself. If its primary has lost its volume, it is the only copy.
    for name in "$@"; do
        primary=$(redis-cli -h "$name" cluster nodes | awk '$3 == "myself,slave" { print $4 }')
        case $ids in *"$primary"*) continue ;; esac
        redis-cli -h "$name" cluster failover force
        echo "$name is taking over." >&2
        exit 1
    done
    for newcomer in $newcomers; do
        redis-cli -h "$newcomer" cluster meet "$(address_of "$member")" 6379
        alone=$(redis-cli -h "$member" cluster nodes | awk -v ids="$ids" '
            index(ids, $1) { copied[$4] = 1; if (NF >= 9) primaries[$1] = 1 }
            END { for (id in primaries) if (!(id in copied)) { print id; exit } }')
        redis-cli -h "$newcomer" cluster replicate "$alone"
        echo "$newcomer is joining." >&2
        sleep 3 # Until all have heard, so that the next newcomer takes another primary.
        exit 1
    done
    for gone in $(redis-cli -h "$member" cluster nodes | awk -v ids="$ids" '!index(ids, $1) && NF < 9 { print $1 }'); do
        for name in "$@"; do redis-cli -h "$name" cluster forget "$gone"; done
    done
    for name in "$@"; do
        [ "$(redis-cli -h "$name" acl setuser default +psync)" = OK ]
    done
}

case $1 in
broker) serve 'appendonly no' ;;
single) serve_log "$2" ;;
cluster)
    readdress
    # A replica that is refused PSYNC tries SYNC, and one that has copied by SYNC never acknowledges a write.
    withheld='-sync'
    # A replica finds its primary by address. If that has lost its volume, nobody must copy its emptiness.
    if ! awk '$3 ~ /myself,slave/ || ($3 ~ /myself/ && NF >= 9)' /data/nodes.conf 2>/dev/null | grep -q .; then
        withheld='-sync -psync'
    fi
    # A replica has all that was acknowledged, so it may take over even after 57 days cut off. The factor mustn't be 0,
    # for no limit: Redis counts a replica that hasn't finished its first copy as cut off for ever, and that one mustn't.
    serve_log "$2" 'cluster-enabled yes' "cluster-announce-hostname $(uname -n)" 'cluster-node-timeout 5000' \
        'cluster-require-full-coverage no' 'cluster-replica-validity-factor 1000000' \
        'cluster-allow-replica-migration no' 'repl-diskless-sync-delay 0' 'repl-backlog-size 64mb'
    ;;
check)
    log_in
    report=$(redis-cli info persistence replication; redis-cli cluster info)
    if echo "$report" | grep -E '^(loading:1|aof_last_write_status:err|master_link_status:down|cluster_state:fail)'; then
        exit 1
    fi
    # Without its replica, a primary can't have a write acknowledged.
    case $report in *connected_slaves:0*cluster_state:*) echo "$report" | grep -q '^role:slave' ;; esac
    ;;
passwords)
    first=$REDISCLI_AUTH
    log_in
    [ "$(printf '%s\n' "acl setuser default resetpass $accepted" "config set masterauth $first" | redis-cli | xargs)" = "OK OK" ]
    ;;
disconnect)
    log_in
    redis-cli client kill user default >/dev/null
    ;;
form) shift && form "$@" ;;
*)
    echo "redis.sh can't $1." >&2
    exit 2
    ;;
esac

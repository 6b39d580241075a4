#!/bin/sh
# `backup.sh FOLDER COUNT FLAG...` takes a backup, and only if that succeeds, deletes all but the newest COUNT that it has taken.
set -eu
cd "$1"
keep=$2
shift 2

rm -f .scheduled-* # What a killed backup left.
file=scheduled-$(date -u +%Y%m%dT%H%M%SZ).backup
if ! tablestream admin backup "$file" "$@"; then
    # It is written even if a part of the archive can't be read. With 3 the Job isn't retried, which would only fill the volume.
    if [ -f "$file" ]; then exit 3; else exit 1; fi
fi
printf '%s\n' scheduled-*.backup | sort -r | tail -n "+$((keep + 1))" | xargs rm -fv

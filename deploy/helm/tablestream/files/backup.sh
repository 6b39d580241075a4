#!/bin/sh
# `backup.sh FOLDER COUNT` takes a backup, and only if that succeeds, deletes all but the newest COUNT that it has taken.
set -eu
cd "$1"

rm -f .scheduled-* # What a killed backup left.
tablestream admin backup "scheduled-$(date -u +%Y%m%dT%H%M%SZ).backup"
printf '%s\n' scheduled-*.backup | sort -r | tail -n "+$(($2 + 1))" | xargs rm -fv

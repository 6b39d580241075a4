#!/bin/sh
# Makes an image that stands in for `python`, `redis` and `nginx` where no registry can be reached, from Debian's packages.
# Usage: build_base_image.sh TAG. It needs Linux and root. DEBIAN_MIRROR names another mirror.
set -eu

tag=$1
if [ "$(uname)" != Linux ] || [ "$(id -u)" != 0 ]; then
    echo "Making $tag from Debian's packages needs Linux and root: run 'sudo $0 $tag' once." >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 130' INT TERM
chmod 755 "$scratch"
cd "$scratch"

if ! command -v debootstrap >/dev/null; then
    # Unpacked rather than installed, so that nothing stays behind.
    if ! { apt-get download -qq debootstrap || { apt-get update -qq && apt-get download -qq debootstrap; }; } >log 2>&1; then
        echo "Making $tag needs debootstrap; install it." >&2
        exit 1
    fi
    dpkg-deb --extract debootstrap_*.deb tool
    export DEBOOTSTRAP_DIR="$scratch/tool/usr/share/debootstrap" PATH="$scratch/tool/usr/sbin:$PATH"
fi

if ! debootstrap --variant=minbase --include=python3,python3-venv,redis-server,nginx-light,ca-certificates \
    bookworm root "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" >log 2>&1; then
    tail -n 5 log >&2
    exit 1
fi
rm -rf root/var/cache/apt root/var/lib/apt/lists root/usr/share/doc root/usr/share/locale root/usr/share/man
# As in the official image: a new volume takes its owner from this folder.
chroot root install -d -o redis -g redis /data

tar -C root --one-file-system -cf image.tar .
docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8' image.tar "$tag" >/dev/null

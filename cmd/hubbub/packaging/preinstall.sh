#!/bin/sh
set -e
if ! getent passwd hubbub >/dev/null; then
	useradd --system --user-group --home-dir /var/lib/hubbub --shell /usr/sbin/nologin hubbub
fi

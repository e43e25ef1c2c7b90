#!/bin/sh
# A first install starts nothing, as there is no config to speak of yet.
set -e
if [ "$1" = configure ] && [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart --no-block hubbub.service
fi

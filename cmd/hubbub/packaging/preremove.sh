#!/bin/sh
# The store and its user stay: the audit log is not a package's to delete.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now hubbub.service
fi

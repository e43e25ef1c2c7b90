package scoped

import "testing"

// System paths are only classified here, never opened.
func TestDenyList(t *testing.T) {
	d := newDenyList([]string{"/srv/hubbub.db", ""}, "")
	for path, want := range map[string]bool{
		"/etc": true, "/ETC/passwd": true, "/proc/1/environ": true, "/sys/kernel": true, "/dev/zero": true, "/usr/bin/git": true,
		"/run/secrets/token": true, "/home/ana/.ſſh/config": true, "/root/.config/gcloud/x": true, "/srv/hubbub.db": true,
		"/": false, "/etcetera": false, "/usr/src/app/etc/x": false, "/srv/hubbub.db2": false, "/home/ana/id_rsa.pub": false,
	} {
		if got := d.denies(path); got != want {
			t.Errorf("denies(%s) = %v", path, got)
		}
	}
}

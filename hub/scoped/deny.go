package scoped

import (
	"path/filepath"
	"slices"
	"strings"
)

// systemFolders leaves out /usr/src and most of /var, where checkouts are often kept.
var systemFolders = []string{
	"/etc", "/proc", "/sys", "/dev", "/boot", "/run", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local/bin", "/usr/local/sbin", "/usr/local/lib", "/usr/local/etc",
	"/var/run", "/var/spool", "/var/lib/docker", "/var/lib/kubelet", "/var/lib/cloud", "/System", "/Library",
}

// credentials are denied in any folder. Git's settings are among them because
// they hold tokens and name the programs that it runs.
var credentials = []string{
	"/.ssh/", "/id_rsa/", "/id_dsa/", "/id_ecdsa/", "/id_ed25519/", "/.gnupg/",
	"/.aws/", "/.azure/", "/.config/gcloud/", "/.oci/", "/.kube/", "/.docker/config.json/", "/.vault-token/", "/.netrc/",
	"/.config/gh/", "/.git-credentials/", "/.gitconfig/", "/.config/git/", "/.git/config/",
}

// denyList is what no scope opens.
type denyList struct {
	paths   []string // folded, both as given and with their links followed
	scratch string
}

func newDenyList(protected []string, scratch string) denyList {
	var d denyList
	for _, path := range slices.Concat(systemFolders, protected) {
		if path != "" {
			d.paths = append(d.paths, fold(absolute(path)), fold(followLinks(absolute(path))))
		}
	}
	if scratch != "" {
		d.scratch = followLinks(absolute(scratch))
	}
	return d
}

// denies takes a clean, absolute path.
func (d denyList) denies(path string) bool {
	folded := fold(path)
	if slices.ContainsFunc(credentials, func(name string) bool { return strings.Contains(folded, name) }) {
		return true
	}
	if _, own := within(d.scratch, path); own {
		return false
	}
	return slices.ContainsFunc(d.paths, func(denied string) bool { return strings.HasPrefix(folded, denied) })
}

// insideGit also covers a bare repository, NAME.git, whose hooks a push would run.
func insideGit(path string) bool { return strings.Contains(fold(path), ".git/") }

// fold spells alike the paths that a disk which ignores case takes for one. The
// closing slash makes a prefix or a substring match whole names only.
func fold(path string) string {
	return strings.ToLower(strings.ToUpper(strings.TrimSuffix(path, "/"))) + "/"
}

// within returns path relative to dir, if it lies there.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(followLinks(parent), filepath.Base(path))
	}
	return path
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

package process

import "syscall"

// executable is the running program even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// Pdeathsig covers the instant before the keeper has heard of a program.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

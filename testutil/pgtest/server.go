package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Server is a PostgreSQL on loopback that one test has to itself, and so may crash.
type Server struct {
	URL string

	t       testing.TB
	folder  string
	port    int
	owner   *syscall.Credential // nil unless the test runs as root, which PostgreSQL refuses to do
	running bool
}

// NewServer starts a server with an empty database, and removes it when the test ends.
func NewServer(t testing.TB) *Server {
	t.Helper()
	Program(t, "pg_ctl")
	folder, err := os.MkdirTemp("", "pgtest") //nolint:usetesting // another user may have to enter it
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := &Server{t: t, folder: folder, port: listener.Addr().(*net.TCPAddr).Port}
	s.URL = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", s.port)
	t.Cleanup(func() {
		s.Crash()
		must(t, os.RemoveAll(folder))
	})
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		id, err := strconv.Atoi(nobody.Uid)
		must(t, err)
		must(t, os.Chown(folder, id, id))
		s.owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
	}
	s.control("initdb", "--options", "--username=postgres --auth=trust --no-sync --locale=C --encoding=UTF8")
	must(t, listener.Close())
	s.Start()
	return s
}

// Start returns once the server takes connections.
func (s *Server) Start() {
	s.t.Helper()
	s.control("start", "--log", "log", "--options", fmt.Sprintf("-p %d -h 127.0.0.1 -k ''", s.port))
	s.running = true
}

// Crash stops the server without a checkpoint, so that the next start has to recover.
func (s *Server) Crash() {
	s.t.Helper()
	if s.running {
		s.control("stop", "--mode", "immediate")
	}
	s.running = false
}

func (s *Server) control(args ...string) {
	s.t.Helper()
	cmd := exec.Command(Program(s.t, "pg_ctl"), append(args, "--pgdata", "data")...)
	cmd.Dir, cmd.SysProcAttr = s.folder, &syscall.SysProcAttr{Credential: s.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
		s.t.Fatalf("pg_ctl %s: %v\n%s\n%s", args[0], err, output, log[max(len(log)-2000, 0):])
	}
}

// Program returns the path of one of PostgreSQL's programs. Debian keeps the server's off PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); debian != nil {
		return debian[len(debian)-1]
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("HUBBUB_REQUIRE_POSTGRES") == "" {
		t.Skipf("PostgreSQL is not installed: there is no %s on PATH", name)
	}
	must(t, err)
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

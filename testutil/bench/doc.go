// Package bench holds the benchmarks of the built binary, which runs in a process
// of its own against stand-ins on loopback. They read its use of CPU and memory
// from /proc, and so need Linux.
//
//	go test -run none -bench . ./testutil/bench
//	go test -run none -bench Scale -timeout 1h ./testutil/bench -runs 1000000
//
// ns/op is wall time, the stand-ins' share included. cpu-ms/op is the binary's
// alone, without that of PostgreSQL, of a step's processes or of `hubbub run`.
package bench

package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// keeperName leaves out "hubbub", so that killing by that name spares the keeper.
const keeperName = "step-keeper"

// never is a deadline, in Unix nanoseconds like the others.
const never = math.MaxInt64

// The keeper is this same program under another name. Turning off here, ahead of
// main, makes that true of every program that can start a Group, tests included.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
		keep(os.Stdin)
		os.Exit(0)
	}
}

// An order is a line "GROUP DEADLINE". It replaces any earlier one for the group.
type order struct {
	group    int
	deadline time.Time
}

// keep kills each group at its deadline, and all of them when its input ends,
// as it does however hubbub ends.
func keep(input io.Reader) {
	orders := make(chan order)
	go read(input, orders)
	deadlines := map[int]time.Time{}
	check := func(group int) {
		var signal syscall.Signal
		if time.Now().After(deadlines[group]) {
			signal = syscall.SIGKILL
		}
		if errors.Is(syscall.Kill(-group, signal), syscall.ESRCH) {
			delete(deadlines, group) // before its number is used again
		}
	}
	for ticks := time.Tick(100 * time.Millisecond); ; {
		due := ticks
		if len(deadlines) == 0 {
			due = nil
		}
		select {
		case <-due:
			for group := range deadlines {
				check(group)
			}
		case o, alive := <-orders:
			if !alive {
				for group := range deadlines {
					_ = syscall.Kill(-group, syscall.SIGKILL) // fails if it has just gone
				}
				return
			}
			deadlines[o.group] = o.deadline
			check(o.group)
		}
	}
}

func read(input io.Reader, orders chan<- order) {
	defer close(orders)
	for lines := bufio.NewScanner(input); lines.Scan(); {
		var group int
		var deadline int64
		if _, err := fmt.Sscan(lines.Text(), &group, &deadline); err == nil && group > 1 {
			now := time.Now() // by way of it the deadline is monotonic, and safe from a clock that is set
			orders <- order{group, now.Add(time.Unix(0, deadline).Sub(now))}
		}
	}
}

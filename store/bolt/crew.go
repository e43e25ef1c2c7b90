package bolt

import (
	"sync"
	"time"
)

// A crew runs each task at once, on a goroutine that has just finished another if
// there is one. A new goroutine would have to grow its stack several times over.
type crew struct {
	tasks   chan func()
	members sync.WaitGroup
}

func (c *crew) do(task func()) {
	const linger = time.Second
	select {
	case c.tasks <- task:
		return
	default:
	}
	c.members.Go(func() {
		for idle := time.NewTimer(linger); task != nil; {
			task()
			idle.Reset(linger)
			select {
			case task = <-c.tasks:
			case <-idle.C:
				return
			}
		}
	})
}

// dismiss returns once every task has.
func (c *crew) dismiss() {
	close(c.tasks)
	c.members.Wait()
}

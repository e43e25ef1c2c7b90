package action

import "fmt"

// ErrUnsaved is ErrSuspended for a step whose last writes were lost, as the process is stopping without its store.
var ErrUnsaved = fmt.Errorf("%w, and its progress is not saved", ErrSuspended)

// A Keeper is a Host with a store behind it, whose commits take time and can fail.
type Keeper interface {
	// Batch runs work, and holds back what it saves, publishes and spends, and how its
	// calls end, until the next Invoke or Allowance or its own end. Load sees none of that.
	Batch(work func() error) error
	// Persist runs work that uses the store. If the store fails, the step is suspended.
	Persist(work func() error) error
}

// Batch is Keeper.Batch for any Host.
func (c Call) Batch(work func() error) error {
	if keeper, ok := c.Host.(Keeper); ok {
		return keeper.Batch(work)
	}
	return work()
}

// Persist is Keeper.Persist for any Host.
func (c Call) Persist(work func() error) error {
	if keeper, ok := c.Host.(Keeper); ok {
		return keeper.Persist(work)
	}
	return work()
}

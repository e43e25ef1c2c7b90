package deliver

import (
	"time"

	"hubbub/conversation"
	"hubbub/store"
)

// openingTime is how long a run has to open a keyed thread before another may try.
const openingTime = 2 * time.Minute

// keyedThread is the thread of the runs that share a threadKey, or one run's claim to open it.
type keyedThread struct {
	Thread conversation.Key `json:"thread,omitempty"`
	Opener string           `json:"opener,omitempty"`
	Since  time.Time        `json:"since,omitzero"`
}

func (s *showing) needsKeyedThread() bool {
	return s.Home.Channel != "" && s.run.Origin.ThreadKey != ""
}

func (s *showing) keyedThreadKey() string {
	return conversation.Key(s.run.Origin.Channel).Record("keyed", s.run.Automation, store.Digest(s.run.Origin.ThreadKey))
}

// joinKeyedThread enters the thread of the run's key, or else gains the right to
// open it with the message in slot. While another run has that right, this one is put off.
func (s *showing) joinKeyedThread(slot string) error {
	if !s.needsKeyedThread() {
		return nil
	}
	if err := s.seekHome(slot); err != nil || s.Home.Thread != "" {
		return err
	}
	var keyed keyedThread
	err := store.Update(s.ctx, s.Hub.Store, func(tx *store.Tx) error {
		keyed = keyedThread{}
		_, err := tx.Get(s.keyedThreadKey(), &keyed)
		if keyed.Thread == "" && time.Since(keyed.Since) >= openingTime {
			keyed = keyedThread{Opener: s.run.ID, Since: time.Now()}
			tx.Put(s.keyedThreadKey(), keyed)
		}
		return err
	})
	switch {
	case err != nil || keyed.Opener == s.run.ID:
		return err
	case keyed.Thread != "":
		return s.enter(keyed.Thread)
	}
	return awaitOther(keyed.Since)
}

// concludeKeyedThread records the key's thread with the next save, or gives up the claim if there is none.
func (s *showing) concludeKeyedThread(thread conversation.Key) error {
	if !s.needsKeyedThread() {
		return nil
	}
	if thread != "" {
		s.writes.Put(s.keyedThreadKey(), keyedThread{Thread: thread}) // even if unchanged, since it is swept by age
		return nil
	}
	return store.Update(s.ctx, s.Hub.Store, func(tx *store.Tx) error {
		var keyed keyedThread
		_, err := tx.Get(s.keyedThreadKey(), &keyed)
		if keyed.Opener == s.run.ID {
			tx.Delete(s.keyedThreadKey())
		}
		return err
	})
}

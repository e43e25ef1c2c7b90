package assistant

import "hubbub/conversation"

// aboutSchedules reports false if the message is about something else.
func (t *turn) aboutSchedules(intent) (done bool, err error) { return false, nil }

// schedule makes a confirmed draft's schedule.
func (t *turn) schedule(*draft) error { return nil }

// timing is when a draft is to run, if not now.
type timing struct {
	Words string `json:"words"`
}

func (t *turn) pressSchedule(conversation.Click) error { return nil }

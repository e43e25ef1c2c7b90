package fakeslack

import "time"

const triggerLife = 3 * time.Second

// View is a copy of a modal or a Home tab as it stood at one moment.
type View struct {
	ID, Title string
	Raw       string // JSON of the whole view
	Text      string // as in Message
	Buttons   []string
	Fields    []Field

	wire object
}

type trigger struct {
	user   string
	issued time.Time
	used   bool
}

// Modal returns the modal that a user has open.
func (s *Slack) Modal(user string) (view View, open bool) {
	s.locked(func() { view, open = s.modals[user] })
	return view, open
}

// Home returns the Home tab last published for a user.
func (s *Slack) Home(user string) (view View, published bool) {
	s.locked(func() { view, published = s.homes[user] })
	return view, published
}

func (s *Slack) newTrigger(user string) string {
	id := s.newID("trigger")
	s.triggers[id] = &trigger{user: user, issued: time.Now()}
	return id
}

func (s *Slack) openView(args object) (object, error) {
	t := s.triggers[str(args, "trigger_id")]
	switch {
	case t == nil:
		return nil, malformed("invalid_trigger_id", "%q", str(args, "trigger_id"))
	case t.used:
		return nil, refusal("exchanged_trigger_id")
	case time.Since(t.issued) > triggerLife:
		return nil, refusal("expired_trigger_id")
	}
	result, err := s.showView("views.open", "modal", t.user, s.newID("V"), args)
	t.used = err == nil
	return result, err
}

func (s *Slack) updateView(args object) (object, error) {
	for user, modal := range s.modals {
		if modal.ID != args["view_id"] {
			continue
		}
		if hash := str(args, "hash"); hash != "" && hash != modal.wire["hash"] {
			return nil, refusal("hash_conflict")
		}
		return s.showView("views.update", "modal", user, modal.ID, args)
	}
	return nil, refusal("not_found")
}

func (s *Slack) publishView(args object) (object, error) {
	u, ok := s.users[str(args, "user_id")]
	if !ok {
		return nil, refusal("user_not_found")
	}
	return s.showView("views.publish", "home", u.ID, "V"+u.ID, args)
}

// showView checks the view in args and puts it before a user.
func (s *Slack) showView(via, viewType, user, id string, args object) (object, error) {
	wire := child(args, "view")
	if err := checkView(wire, viewType); err != nil {
		return nil, malformed("invalid_blocks", "view%v", err)
	}
	s.accept(via, wire)
	view := View{ID: id, Title: label(wire, "title"), Raw: encode(wire), Text: s.read(wire), Buttons: buttonLabels(wire)}
	for _, block := range inputs(wire) {
		view.Fields = append(view.Fields, newField(block))
	}
	view.wire = with(wire, object{
		"id": id, "root_view_id": id, "hash": s.newTS(), "team_id": TeamID, "app_id": AppID, "bot_id": BotID,
		"state": object{"values": object{}},
	})
	if viewType == "home" {
		s.homes[user] = view
	} else {
		s.modals[user] = view
	}
	return object{"view": view.wire}, nil
}

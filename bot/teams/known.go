package teams

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"hubbub/bot"
	"hubbub/store"
)

// KeptPrefix holds the files on offer, the open forms and the pauses after a 429, which may be swept by age.
// The adapter's other records are needed for as long as the app is installed.
const KeptPrefix = "teams/file/"

func placeKey(id string) string      { return store.Key("teams", "place", id) }
func teamKey(id string) string       { return store.Key("teams", "team", id) }
func personKey(id string) string     { return store.Key("teams", "person", id) }
func emailKey(email string) string   { return store.Key("teams", "email", strings.ToLower(email)) }
func keptKey(parts ...string) string { return KeptPrefix + store.Key(parts...) }

// place is a channel or a chat.
type place struct {
	// ServiceURL only ever comes from a verified token.
	ServiceURL string `json:"serviceUrl"`
	Kind       string `json:"kind"`
	Shared     bool   `json:"shared,omitempty"`
	// Surveyed is set while Shared is true to a group chat's members.
	Surveyed bool `json:"surveyed,omitempty"`
	// Changes counts the events that may have changed them, and so void a survey under way.
	Changes int `json:"changes,omitempty"`
	// Overhears is set once a channel's message has come without a mention, the only sign that Teams sends those.
	Overhears bool `json:"overhears,omitempty"`
}

// person is what activities have shown of someone.
type person struct {
	MemberID string `json:"memberId,omitempty"`
	Name     string `json:"name,omitempty"`
	Zone     string `json:"zone,omitempty"`
	Chat     string `json:"chat,omitempty"`
	// Places are some channels and group chats whose rosters should have them.
	Places []string `json:"places,omitempty"`
}

const placesPerPerson = 8

func (p *person) seenIn(place string) {
	if place != p.Chat && !slices.Contains(p.Places, place) {
		p.Places = append([]string{place}, p.Places[:min(len(p.Places), placesPerPerson-1)]...)
	}
}

// revise writes a record only if change makes it different.
func revise[T any](tx *store.Tx, key string, change func(*T)) error {
	var record T
	if _, err := tx.Get(key, &record); err != nil {
		return err
	}
	before := record
	if change(&record); !reflect.DeepEqual(before, record) {
		tx.Put(key, record)
	}
	return nil
}

func update[T any](ctx context.Context, s store.Store, key string, change func(*T)) error {
	return store.Update(ctx, s, func(tx *store.Tx) error { return revise(tx, key, change) })
}

func load[T any](ctx context.Context, s store.Store, key string) (record T, found bool, err error) {
	found, err = store.Begin(ctx, s).Get(key, &record)
	return record, found, err
}

// learn keeps what a verified activity shows of its place and its sender.
func (a *Adapter) learn(ctx context.Context, act *activity) (here place, err error) {
	id, installation := act.thread().place(), act.Type == "installationUpdate"
	err = store.Update(ctx, a.store, func(tx *store.Tx) error {
		err := revise(tx, placeKey(id), func(p *place) {
			p.ServiceURL, p.Kind = act.ServiceURL, cmp.Or(act.Conversation.ConversationType, p.Kind)
			p.Shared = p.Shared || act.inSharedChannel()
			if p.Kind == groupChat && (installation || act.Type == "conversationUpdate") {
				p.Surveyed, p.Changes = false, p.Changes+1
			}
			p.Overhears = p.Overhears && !installation || p.Kind == teamChannel && act.written() && !act.addressed()
			here = *p
		})
		if err != nil {
			return err
		}
		if team := act.ChannelData.Team.ID; team != "" && installation && strings.HasPrefix(act.Action, "remove") {
			tx.Delete(teamKey(team))
		} else if team != "" {
			err = revise(tx, teamKey(team), func(id *string) { *id = team })
		}
		if err != nil || act.sender() == "" {
			return err
		}
		return revise(tx, personKey(act.sender()), func(p *person) {
			p.MemberID, p.Name, p.Zone = act.From.ID, cmp.Or(act.From.Name, p.Name), cmp.Or(act.LocalTimezone, p.Zone)
			if here.Kind == personalChat {
				p.Chat = id
			}
			p.seenIn(id)
		})
	})
	return here, err
}

// place returns a channel or chat. One that has sent nothing yet is reached by way of any
// that has, as a tenant has one region, and its kind is read from its id.
func (a *Adapter) place(ctx context.Context, id string) (p place, known bool, err error) {
	if p, known, err = load[place](ctx, a.store, placeKey(id)); known || err != nil {
		return p, known, err
	}
	switch {
	case !strings.HasPrefix(id, "19:"):
		p.Kind = personalChat
	case strings.HasSuffix(id, "@thread.v2"):
		p.Kind = groupChat
	default:
		p.Kind = teamChannel
	}
	p.ServiceURL, err = a.anyServiceURL(ctx)
	return p, false, err
}

func (a *Adapter) anyServiceURL(ctx context.Context) (string, error) {
	places, err := store.Begin(ctx, a.store).Values[place](store.Range{Prefix: placeKey(""), Limit: 1})
	if err != nil {
		return "", err
	}
	if len(places) == 0 {
		return "", &bot.Refused{Reason: "Teams has not contacted me yet, so I do not know where to send. Send me any message in Teams first."}
	}
	return places[0].ServiceURL, nil
}

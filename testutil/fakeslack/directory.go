package fakeslack

import (
	"maps"
	"slices"
	"strings"
)

func (s *Slack) authTest(object) (object, error) {
	return object{"url": s.url("/"), "team": "Home", "team_id": TeamID, "user": BotName, "user_id": BotUserID, "bot_id": BotID}, nil
}

func (s *Slack) userInfo(args object) (object, error) {
	u, ok := s.users[str(args, "user")]
	if !ok {
		return nil, refusal("user_not_found")
	}
	return s.describeUser(u), nil
}

func (s *Slack) userByEmail(args object) (object, error) {
	for _, u := range s.users {
		if u.Email != "" && strings.EqualFold(u.Email, str(args, "email")) && u.team() == TeamID && !u.Deleted {
			return s.describeUser(u), nil
		}
	}
	return nil, refusal("users_not_found")
}

func (s *Slack) describeUser(u User) object {
	profile := object{"real_name": u.Name, "display_name": u.Name, "team": u.team()}
	if s.granted("users:read.email") && !u.Stranger {
		profile = with(profile, object{"email": u.Email})
	}
	return object{"user": object{
		"id": u.ID, "team_id": u.team(), "name": u.Name, "real_name": u.Name, "tz": u.TZ, "profile": profile,
		"deleted": u.Deleted, "is_bot": u.Bot, "is_restricted": u.Guest, "is_stranger": u.Stranger,
	}}
}

func (s *Slack) listGroups(args object) (object, error) {
	groups := []object{}
	for _, id := range slices.Sorted(maps.Keys(s.groups)) {
		g := s.groups[id]
		group := object{"id": id, "team_id": TeamID, "is_usergroup": true, "name": g.Handle, "handle": g.Handle, "user_count": len(g.Members)}
		if flag(args, "include_users") {
			group["users"] = g.Members
		}
		groups = append(groups, group)
	}
	return object{"usergroups": groups}, nil
}

func (s *Slack) groupMembers(args object) (object, error) {
	g, ok := s.groups[str(args, "usergroup")]
	if !ok {
		return nil, refusal("no_such_subteam")
	}
	return object{"users": g.Members}, nil
}

// visibleChannel finds a channel that the bot may know of.
func (s *Slack) visibleChannel(id string) (Channel, error) {
	c, ok := s.channels[id]
	if !ok || c.Private && c.WithoutBot {
		return c, refusal("channel_not_found")
	}
	return c, nil
}

// joinedChannel finds a channel that the bot may read and write.
func (s *Slack) joinedChannel(id string) (Channel, error) {
	c, err := s.visibleChannel(id)
	if err == nil && c.WithoutBot {
		err = refusal("not_in_channel")
	}
	return c, err
}

func (s *Slack) openConversation(args object) (object, error) {
	u, ok := s.users[str(args, "users")]
	switch {
	case !ok:
		return nil, refusal("user_not_found")
	case u.Deleted:
		return nil, refusal("user_disabled")
	case u.Bot:
		return nil, refusal("cannot_dm_bot")
	}
	return s.conversationInfo(object{"channel": s.DM(u.ID)})
}

func (s *Slack) conversationInfo(args object) (object, error) {
	c, err := s.visibleChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	return object{"channel": describeChannel(c)}, nil
}

func (s *Slack) joinedChannels(args object) (object, error) {
	var joined []object
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		c := s.channels[id]
		asked := !c.Private || strings.Contains(str(args, "types"), "private_channel")
		if asked && c.directWith == "" && !c.WithoutBot {
			joined = append(joined, describeChannel(c))
		}
	}
	joined, paging, err := page(joined, args, false)
	return with(paging, object{"channels": joined}), err
}

func describeChannel(c Channel) object {
	info := object{"id": c.ID, "is_im": c.directWith != "", "is_shared": c.ExtShared, "is_ext_shared": c.ExtShared}
	if c.directWith != "" {
		info["user"] = c.directWith
	} else {
		info = with(info, object{"name": c.Name, "is_channel": true, "is_private": c.Private, "is_member": !c.WithoutBot})
	}
	return info
}

func (s *Slack) conversationMembers(args object) (object, error) {
	c, err := s.visibleChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	members := slices.Clone(c.Members)
	if members == nil {
		members = slices.Sorted(maps.Keys(s.users))
	}
	members = slices.DeleteFunc(members, func(id string) bool { return id == BotUserID })
	if !c.WithoutBot {
		members = append(members, BotUserID)
	}
	members, paging, err := page(members, args, false)
	return with(paging, object{"members": members}), err
}

package faketeams

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The application permissions of Graph that the fake knows.
const (
	ReadUsers  = "User.Read.All"
	ReadGroups = "GroupMember.Read.All"
)

// pageSize is far below any real one, so that paging gets tried.
const pageSize = 3

// GrantGraph replaces the app's permissions. As in Entra, tokens already issued keep the old ones.
func (t *Teams) GrantGraph(permissions ...string) {
	t.locked(func() { t.permissions = slices.Clone(permissions) })
}

func (r *request) needs(permission string) error {
	if !slices.Contains(r.permissions, permission) {
		return forbidden("Authorization_RequestDenied")
	}
	return nil
}

// page returns the items at a cursor, and the next cursor or "".
func page(items []object, cursor string) ([]object, string) {
	start, _ := strconv.Atoi(cursor)
	if items = items[min(start, len(items)):]; len(items) > pageSize {
		return items[:pageSize], strconv.Itoa(start + pageSize)
	}
	return items, ""
}

func (u User) asMember() object {
	role := "user"
	if u.Guest {
		role = "guest"
	}
	return object{
		"id": u.memberID(), "name": u.Name, "aadObjectId": u.ID, "email": u.Email,
		"userPrincipalName": u.principal(), "tenantId": u.tenant(), "userRole": role,
	}
}

// userBy takes an object id or a member id.
func (t *Teams) userBy(id string) User { return t.users[strings.TrimPrefix(id, "29:1")] }

func (t *Teams) userWhere(matches func(User) bool) User {
	for _, id := range slices.Sorted(maps.Keys(t.users)) {
		if matches(t.users[id]) {
			return t.users[id]
		}
	}
	return User{}
}

func (t *Teams) member(r *request) (any, error) {
	c, _, err := t.conversation(r.PathValue("conversation"))
	if err != nil {
		return nil, err
	}
	u := t.userBy(r.PathValue("id"))
	if u.ID == "" {
		u = t.userWhere(func(u User) bool { return strings.EqualFold(u.principal(), r.PathValue("id")) })
	}
	if !c.has(u) {
		return nil, notFound("MemberNotFoundInConversation")
	}
	return u.asMember(), nil
}

func (t *Teams) members(r *request) (any, error) {
	c, _, err := t.conversation(r.PathValue("conversation"))
	if err != nil {
		return nil, err
	}
	all := []object{}
	for _, id := range slices.Sorted(maps.Keys(t.users)) {
		if c.has(t.users[id]) {
			all = append(all, t.users[id].asMember())
		}
	}
	members, next := page(all, r.FormValue("continuationToken"))
	return object{"members": members, "continuationToken": next}, nil
}

func (u User) inDirectory() bool { return u.ID != "" && !u.External && !u.Deleted }

// selected gives userType and accountEnabled only to those who ask, as Graph does.
func (u User) selected(r *request) object {
	all := object{"id": u.ID, "displayName": u.Name, "mail": u.Email, "userPrincipalName": u.principal()}
	if r.FormValue("$select") == "" {
		return all
	}
	all["accountEnabled"], all["userType"] = !u.Disabled, map[bool]string{false: "Member", true: "Guest"}[u.Guest]
	maps.DeleteFunc(all, func(key string, _ any) bool {
		return !slices.Contains(strings.Split(r.FormValue("$select"), ","), key)
	})
	return all
}

func (t *Teams) user(r *request) (any, error) {
	if err := r.needs(ReadUsers); err != nil {
		return nil, err
	}
	if u := t.users[r.PathValue("id")]; u.inDirectory() {
		return u.selected(r), nil
	}
	return nil, notFound("Request_ResourceNotFound")
}

var clause = regexp.MustCompile(`(?:^| or )(mail|userPrincipalName) eq '((?:[^']|'')*)'`)

func (t *Teams) findUsers(r *request) (any, error) {
	if err := r.needs(ReadUsers); err != nil {
		return nil, err
	}
	filter := r.FormValue("$filter")
	if clause.ReplaceAllString(filter, "") != "" {
		return nil, malformed("invalid filter clause: %s", filter)
	}
	found := []object{}
	for _, id := range slices.Sorted(maps.Keys(t.users)) {
		u := t.users[id]
		matches := slices.ContainsFunc(clause.FindAllStringSubmatch(filter, -1), func(c []string) bool {
			return strings.EqualFold(str(u.asMember(), strings.Replace(c[1], "mail", "email", 1)), strings.ReplaceAll(c[2], "''", "'"))
		})
		if u.inDirectory() && (filter == "" || matches) {
			found = append(found, u.selected(r))
		}
	}
	return object{"value": found}, nil
}

func (t *Teams) listGroups(r *request) (any, error) {
	groups := []object{}
	for _, id := range slices.Sorted(maps.Keys(t.groups)) {
		groups = append(groups, object{"id": id})
	}
	return object{"value": groups}, r.needs(ReadGroups)
}

func (t *Teams) groupMembers(r *request) (any, error) {
	if err := r.needs(ReadGroups); err != nil {
		return nil, err
	}
	group, ok := t.groups[r.PathValue("id")]
	if !ok {
		return nil, notFound("Request_ResourceNotFound")
	}
	all, seen := []object{}, map[string]bool{group.ID: true}
	for queue := slices.Clone(group.Members); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if inner, isGroup := t.groups[id]; isGroup && !seen[id] {
			all, queue = append(all, object{"@odata.type": "#microsoft.graph.group", "id": id}), append(queue, inner.Members...)
		} else if t.users[id].inDirectory() && !seen[id] {
			all = append(all, object{"@odata.type": "#microsoft.graph.user", "id": id})
		}
		seen[id] = true
	}
	members, next := page(all, r.FormValue("$skiptoken"))
	reply := object{"value": members}
	if next != "" {
		reply["@odata.nextLink"] = t.baseURL + r.URL.Path + "?$skiptoken=" + next
	}
	return reply, nil
}

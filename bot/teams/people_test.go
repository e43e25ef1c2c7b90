package teams_test

import (
	"fmt"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/testutil/faketeams"
)

func (r *rig) profile(id string) people.Profile {
	r.Helper()
	profile, err := r.adapter.Profile(r.Context(), id)
	r.must(err)
	return profile
}

func TestPeopleWithAndWithoutGraph(t *testing.T) {
	for name, prepare := range map[string]func(*rig){
		"granted":     func(*rig) {},
		"denied":      func(r *rig) { r.GrantGraph() },
		"unreachable": func(r *rig) { r.Teams.Fail(faketeams.Graph, 99, "502") },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(r *rig) {
				prepare(r)
				r.thread()
				r.say(olga, joint, "hello")
				r.restart()
				for email, want := range map[string]string{
					"ana@example.com": ana, "Ben.O'Neil@example.com": ben, "nobody@example.com": "", "olga@other.test": "",
				} {
					id, err := r.adapter.FindByEmail(r.Context(), email)
					r.must(err)
					r.equal(id, want)
				}
				r.equal(r.profile(ana), people.Profile{Name: "Ana Lind", Email: "ana@example.com", Zone: "Europe/Berlin"})
				r.equal(r.profile(gil), people.Profile{Name: "Gil", Email: "gil@partner.test", Standing: guardrails.Guest})
				r.equal(r.profile(olga).Standing, guardrails.Outsider)
				r.equal(r.profile("nobody").Standing, guardrails.Departed)
				id, _ := r.adapter.FindByEmail(r.Context(), "gil@partner.test")
				r.equal(id, gil)

				r.AddUser(faketeams.User{ID: ana, Deleted: true})
				r.equal(r.profile(ana).Standing, guardrails.Departed)
				if name != "granted" {
					r.equal(r.Calls(faketeams.Graph), 1)
				}
			})
		})
	}
}

func TestOutageIsNotAnAnswer(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.thread()
		r.AddUser(faketeams.User{ID: ana, Disabled: true})
		r.equal(r.profile(ana).Standing, guardrails.Departed)
		r.restart()
		r.Teams.Fail(faketeams.Graph, 1, "503")
		_, err := r.adapter.Profile(r.Context(), ana)
		r.contains(fmt.Sprint(err), "503")

		r.GrantGraph()
		r.restart()
		r.Teams.Fail(faketeams.Member, 1, "503")
		_, err = r.adapter.Profile(r.Context(), ben)
		r.contains(fmt.Sprint(err), "503")
	})
}

func TestGroupsAndMembers(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.AddGroup(faketeams.Group{ID: "outer", Members: []string{ana, "inner"}})
		r.AddGroup(faketeams.Group{ID: "inner", Members: []string{ben, gil, "outer"}})
		r.GrantGraph()
		_, err := r.adapter.Group(r.Context(), "outer")
		r.contains(fmt.Sprint(err), "GroupMember.Read.All")

		r.GrantGraph(faketeams.ReadGroups)
		ids, err := r.adapter.Group(r.Context(), "outer")
		r.must(err)
		r.equal(ids, []string{ana, ben, gil})
		_, err = r.adapter.Group(r.Context(), "on-call")
		r.contains(fmt.Sprint(err), "Object ID")

		accounts, err := r.adapter.Members(r.Context(), r.say(ana, joint, "hello").Key)
		r.must(err)
		r.equal(accounts, []string{"teams:" + ana, "teams:" + ben, "teams:" + gil, "teams:" + olga})
	})
}

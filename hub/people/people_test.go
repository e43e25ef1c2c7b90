package people_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/hub/yamlfile"
)

// platform is a people.Source with one group, whatever it is called.
type platform struct {
	profiles map[string]people.Profile
	group    []string
	down     error
}

func (p *platform) Profile(_ context.Context, id string) (people.Profile, error) {
	return p.profiles[id], p.down
}
func (p *platform) Group(context.Context, string) ([]string, error)     { return p.group, p.down }
func (p *platform) FindByEmail(context.Context, string) (string, error) { return "", p.down }

func newDirectory() (*people.Directory, *platform) {
	slack := &platform{group: []string{"UDANA", "UEVE"}, profiles: map[string]people.Profile{
		"UEVE":   {Email: "eve@example.com"},
		"UOUT":   {Email: "dana@example.com", Standing: guardrails.Outsider},
		"UGONE":  {Standing: guardrails.Departed},
		"UDANA":  {},
		"UPLAIN": {},
	}}
	teams := &platform{profiles: map[string]people.Profile{
		"dana": {Email: "Dana@Example.com"}, "eve": {Email: "eve@example.com"}, "finn": {Email: "finn@example.com"},
	}}
	return people.New(people.Config{
		People: map[string]people.Entry{
			"Dana": {Slack: "udana", Email: "dana@example.com", Token: "dana-token"},
			"ops":  {Token: "ops-token"},
			"ci":   {Token: "ci-token", Only: []string{"deploy"}},
			"idle": {},
		},
		Groups: map[string][]string{
			"all": {"Leads", "slack:@oncall", "slack:UGONE"}, "leads": {"DANA@example.com", "dana", "all", "finn@example.com"},
		},
	}, map[string]people.Source{"slack": slack, "teams": teams}), slack
}

func identify(t *testing.T, d *people.Directory, via string) guardrails.Person {
	t.Helper()
	p, err := d.Identify(t.Context(), via, people.Fresh)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAVoteCountsOnlyIfItIsProvablyAnotherPersons(t *testing.T) {
	const own, unsure, counts = "your own request", "cannot tell", "<nil>"
	d, _ := newDirectory()
	for _, c := range []struct{ requester, voter, want string }{
		{"slack:UDANA", "token:dana", own},
		{"slack:UDANA", "teams:dana", own},
		{"slack:UEVE", "teams:eve", own},
		{"slack:UEVE", "teams:finn", counts},
		{"slack:UEVE", "slack:UPLAIN", counts},
		{"token:ops", "token:dana", counts},
		{"token:ci", "slack:UPLAIN", counts},
		{"slack:UPLAIN", "teams:finn", unsure},
		{"slack:UEVE", "token:ops", unsure},
		{"slack:UOUT", "teams:finn", unsure},
	} {
		requester, voter := identify(t, d, c.requester), identify(t, d, c.voter)
		if err := (guardrails.Quorum{}).Admits(voter, requester, guardrails.Roster{voter.ID}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s votes on a request of %s: %v, want %s", c.voter, c.requester, err, c.want)
		}
		if err := guardrails.Fresh(voter, []guardrails.Person{requester}); (err == nil) != (c.want == counts) {
			t.Errorf("%s votes after %s: %v", c.voter, c.requester, err)
		}
	}
}

func TestNestedGroupsNameEachPersonOnce(t *testing.T) {
	d, _ := newDirectory()
	roster, err := d.Roster(t.Context(), []string{"ALL"}, people.Fresh)
	if want := (guardrails.Roster{"dana", "finn@example.com", "slack:UEVE", "slack:UGONE"}); err != nil || !slices.Equal(roster, want) {
		t.Fatalf("got %v, %v", roster, err)
	}
	for via, want := range map[string]bool{
		"teams:dana": true, "teams:finn": true, "slack:UEVE": true,
		"slack:UPLAIN": false, "slack:UGONE": false,
		"slack:UOUT": false, // with Dana's email on another organisation's profile
	} {
		if got := roster.Has(identify(t, d, via)); got != want {
			t.Errorf("%s is in the group: %v", via, got)
		}
	}
}

func TestAFailedLookUpRefusesRatherThanTrustAnOldAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, slack := newDirectory()
		eve := identify(t, d, "slack:UEVE")
		onCall := func(age people.Age) (bool, error) { return d.Among(t.Context(), eve, []string{"slack:@oncall"}, age) }
		if ok, err := onCall(people.Fresh); !ok {
			t.Fatalf("Eve is not on call: %v", err)
		}
		time.Sleep(2 * time.Second)
		slack.down = errors.New("timeout")
		if ok, err := onCall(people.Fresh); ok || !guardrails.IsType(err, guardrails.UpstreamTool) {
			t.Errorf("with Slack down: %v, %v", ok, err)
		}
		slack.down, slack.group = nil, nil
		if ok, err := onCall(people.Fresh); ok || err != nil {
			t.Errorf("after she has left the group: %v, %v", ok, err)
		}
	})
}

func TestOnlyAWholeTokenNamesAPerson(t *testing.T) {
	d, _ := newDirectory()
	for token, want := range map[string]bool{"dana-token": true, "DANA-TOKEN": false, "dana": false, "": false} {
		if _, ok := d.ByToken(token); ok != want {
			t.Errorf("%q is known: %v", token, ok)
		}
	}
}

func TestConfigFaults(t *testing.T) {
	for source, want := range map[string]string{
		"people:\n  a: {token: t}\n  b: {token: t}":           ":3: b has the same token as a",
		"people:\n  a: {email: a@x.io}\n  b: {email: A@X.io}": ":3: b has the same account or email as a",
		"people:\n  a: {slack: U1}\n  b: {slack: 'slack:u1'}": ":3: b has the same account or email as a",
		"people:\n  ops: {}\ngroups:\n  Ops: []":              ":4: Ops has the same name as ops",
		"people:\n  ci: {only: []}":                           ":2: only must list",
		"people:\n  'slack:U1': {}":                           ":2: \"slack:U1\" cannot be a name",
		"people:\n  dana: {}\ngroups:\n  admins:\n  - danna":  `:5: "danna" is not a person`,
	} {
		var config people.Config
		file := yamlfile.File{Name: "hubbub.yaml"}
		file.Decode([]byte(source), &config)
		if config.Check(file.Root()); !strings.Contains(file.Faults.Error(), "hubbub.yaml"+want) {
			t.Errorf("%s\ngives %q, want %q", source, file.Faults, want)
		}
	}
}

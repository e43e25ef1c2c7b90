package hub_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/harness"
)

// playLists has jobs that Ben approves, and a rare one that Cy approves and Dan owns.
func playLists(t *testing.T, test func(r rig, rare func() harness.RunRef)) {
	setup := harness.Setup{Config: "groups: {admins: [ben]}", Automations: map[string]string{
		"job":  job("", call("a")),
		"rare": job("owner: dan\napproval: {by: [cy, 'a/b,c@example.com']}", call("a")),
	}}
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		test(rig{c, t}, func() harness.RunRef {
			return c.API("ana", "POST /runs", `{"automation": "rare"}`).Want(http.StatusCreated).Run()
		})
	})
}

// wantListed follows a list to its end.
func (r rig) wantListed(person, query string, want ...string) {
	r.t.Helper()
	var got []string
	for next := new(""); next != nil; {
		var page struct {
			Items []harness.RunRef
			Next  *string
		}
		r.API(person, "GET /runs?"+query+"&cursor="+*next, "").Want(http.StatusOK).Into(&page)
		for _, item := range page.Items {
			got = append(got, item.ID)
		}
		next = page.Next
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s's %q lists %v, want %v", person, query, got, want)
	}
}

func TestEachPersonListsTheRunsThatConcernThem(t *testing.T) {
	playLists(t, func(r rig, rare func() harness.RunRef) {
		done := rare()
		r.approve("cy", done).Want(http.StatusOK)
		r.Target.WantCalls("/a")
		waits := rare()
		var jobs []string
		for range 70 { // more than one read of an index
			jobs = slices.Insert(jobs, 0, r.start().ID)
		}
		own := r.API("dan", "POST /runs", `{"automation": "job"}`).Want(http.StatusCreated).Run()

		r.wantListed("cy", "limit=1", waits.ID, done.ID)
		r.wantListed("cy", "status=completed", done.ID)
		r.wantListed("cy", "automation=job")
		r.wantListed("dan", "limit=2", own.ID, waits.ID, done.ID)
		r.wantListed("dan", "status=awaiting_approval&automation=RARE", waits.ID)
		r.wantListed("ana", "automation=job&limit=69", jobs...)
		r.wantListed("ben", "status=awaiting_approval&limit=500", slices.Concat([]string{own.ID}, jobs, []string{waits.ID})...)
		r.wantListed("ci", "")
	})
}

func TestAForgottenRunLeavesNoIndexEntry(t *testing.T) {
	playLists(t, func(r rig, rare func() harness.RunRef) {
		r.approve("cy", rare()).Want(http.StatusOK)
		r.Target.WantCalls("/a")
		rare() // it expires
		r.Wait(100 * 24 * time.Hour)
		if left, err := r.Store().Scan(t.Context(), store.Range{Prefix: "run"}); err != nil || len(left) > 0 {
			t.Errorf("still stored: %v, %v", left, err)
		}
	})
}

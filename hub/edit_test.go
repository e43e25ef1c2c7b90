package hub_test

import (
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

func TestModifiedInputIsValidatedAndGatedAgain(t *testing.T) {
	deny := policy(`rules: [{tool: automation.job, when: 'inputs.host == "web-9"', outcome: deny}]`)
	play(t, job("inputs: [{name: host, pattern: 'web-\\d'}, {name: note, default: hi}]", restart), deny, func(r rig) {
		run := r.start(`"host": "web-1"`)
		r.edit("ben", run, `{"host": "db-1"}`).Want(http.StatusBadRequest)
		r.edit("ben", run, `{"host": null}`).Want(http.StatusBadRequest, "host is missing")
		r.edit("ben", run, `{"hots": "web-2"}`).Want(http.StatusBadRequest, "no input called")
		r.edit("ben", run, `{"note": "key ••••••"}`).Want(http.StatusBadRequest, "secret")
		r.edit("ben", run, `{"host": "web-9"}`).Want(http.StatusForbidden, "Policy denies")
		r.edit("dan", run, `{"host": "web-2"}`).Want(http.StatusForbidden, "not an approver")
		r.want(run, awaiting, `"inputs":{"host":"web-1","note":"hi"}`)
		r.edit("ben", run, `{"host": "web-2"}`).Want(http.StatusOK, `"inputs":{"host":"web-2","note":"hi"}`)
		r.Target.WantCalls("/restart/web-2")
	})
}

func TestAnEditVoidsEarlierVotesAndNeverLowersTheBar(t *testing.T) {
	play(t, job(hostInput+`approval: {count: 2, when: 'inputs.host == "web-1"'}`, restart), "", func(r rig) {
		old := r.start()
		r.approve("ben", old)
		run := r.edit("cy", old, `{"host": "web-2"}`).Want(http.StatusOK, awaiting, `"count":2,"approvedBy":["cy"]`).Run()
		r.approve("ben", old).Want(http.StatusConflict, "replaced")
		r.Target.WantCalls()
		r.approve("ben", run).Want(http.StatusOK)
		r.Target.WantCalls("/restart/web-2")
	})
}

func TestAnEditCanRaiseTheBar(t *testing.T) {
	play(t, job(hostInput+`approval: {count: 2, when: 'inputs.host == "web-9"'}`, restart), "", func(r rig) {
		r.edit("ben", r.start(), `{"host": "web-9"}`).Want(http.StatusOK, awaiting, `"count":2,"approvedBy":["ben"]`)
	})
}

func TestEditFalseForbidsChanges(t *testing.T) {
	play(t, job(hostInput+"approval: {edit: false}", restart), "", func(r rig) {
		run := r.start()
		r.edit("ben", run, `{"host": "web-2"}`).Want(http.StatusForbidden, "cannot be edited")
		r.edit("ben", run, `{"host": "web-1"}`).Want(http.StatusOK)
		r.Target.WantCalls("/restart/web-1")
	})
}

func TestEditingAStepKeepsItsPinnedArgumentsAndSecrets(t *testing.T) {
	scale := `- {id: scale, action: http, approval: {}, with: {method: POST, url: 'http://target.test/scale/{{ inputs.host }}',
   headers: {Authorization: 'Bearer {{ secrets.KEY }}'}, json: {n: 1, note: hi}}}`
	play(t, job(hostInput, scale), policy("rules: [{tool: http, when: inputs.json.n > 20, outcome: deny}]"), func(r rig) {
		run := r.want(r.start(), `"Authorization":"Bearer ••••••"`)
		for changes, want := range map[string]string{
			`{"method": "DELETE"}`:                                 "fixed by the automation",
			`{"url": "http://target.test/scale/../wipe"}`:          "fixed by the automation",
			`{"url": "http://model.test/scale/web-1"}`:             "host cannot change",
			`{"body": "x"}`:                                        "no argument",
			`{"headers": {"Authorization": "Bearer mine"}}`:        "secret",
			`{"json": {"n": 2, "note": "••••••"}}`:                 "secret",
			`{"json": {"n": 2, "note": "` + harness.Secret + `"}}`: "secret",
		} {
			r.edit("ben", run, changes).Want(http.StatusBadRequest, want)
		}
		r.edit("ben", run, `{"json": {"n": 21}}`).Want(http.StatusForbidden, "Policy denies")
		r.edit("ben", run, `{"url": "http://target.test/scale/web-2", "headers": {"Authorization": "Bearer ••••••"}, "json": {"n": 2, "note": "{{ secrets.KEY }}"}}`).Want(http.StatusOK)
		r.Target.WantCalls("/scale/web-2 Bearer " + harness.Secret + ` {"n":2,"note":"{{ secrets.KEY }}"}`)
	})
}

func TestWhatRunsIsWhatWasApproved(t *testing.T) {
	play(t, job("", `- {action: http, approval: {}, with: {url: 'http://target.test/{{ now().UTC().Hour() }}'}}`), "", func(r rig) {
		run := r.want(r.start(), "http://target.test/0")
		r.Wait(5 * time.Hour)
		r.approve("ben", run)
		r.Target.WantCalls("/0")
	})
}

func TestInputsThatAStepHasUsedCannotBeEdited(t *testing.T) {
	play(t, job(hostInput, call("drain"), restart), "", func(r rig) {
		r.Target.Next(harness.Answer(http.StatusOK, ""), harness.Drop)
		run := r.start()
		r.approve("ben", run)
		r.Target.WantCalls("/drain", "/restart/web-1")
		run = r.control("ana", run, "retry").Want(http.StatusOK, awaiting).Run()
		r.edit("ben", run, `{"host": "web-2"}`).Want(http.StatusForbidden, "cannot be edited")
	})
}

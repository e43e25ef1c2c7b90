package builtin

import (
	"context"
	"fmt"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
)

type wait struct{}

func (wait) Describe() action.Description {
	return action.Description{
		Params:  []action.Param{{Name: "for", About: "A duration, such as 5m"}, {Name: "until", About: "A time, instead of for"}},
		Summary: "Waits.", Family: "wait", Risk: action.Read.Always, Outputs: []string{},
		Harmless: true,
		Check: func(with data.Object, written bool) error {
			if err := exactlyOne(with, "for", "until"); err != nil || written && hasHole(data.JSON(with)) {
				return err
			}
			_, err := waitEnd(action.Call{With: with, Zone: time.UTC})
			return err
		},
	}
}

func (wait) Run(_ context.Context, call action.Call) (action.Result, error) {
	if call.Resumed { // an end worked out from now() would have moved on
		return action.Result{}, nil
	}
	end, err := waitEnd(call)
	switch {
	case err != nil:
		return action.Result{}, guardrails.Errorf(guardrails.Validation, "%v", err)
	case end.Sub(call.Began) > call.MaxWait:
		return action.Result{}, guardrails.Errorf(guardrails.BudgetExceeded,
			"A wait of %s is longer than the %s that maxWaitSeconds allows.", end.Sub(call.Began).Round(time.Second), call.MaxWait)
	case time.Now().Before(end):
		return action.Result{Until: end}, nil
	}
	return action.Result{}, nil
}

func waitEnd(call action.Call) (time.Time, error) {
	if call.With["for"] != nil {
		length, err := input.ParseDuration(call.Text("for"))
		return call.Began.Add(length), err
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if end, err := time.ParseInLocation(layout, call.Text("until"), call.Zone); err == nil {
			return end, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it as 2026-03-31 18:00 or 2026-03-31T18:00:00Z", call.Text("until"))
}

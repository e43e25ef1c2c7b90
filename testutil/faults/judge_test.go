package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The charges that the judge can bring.
const (
	lost          = "a request or a decision was lost"
	overruled     = "an accepted decision did not hold"
	groundless    = "the run ended in a way that nobody and nothing called for"
	unapproved    = "an effect without approval of its values"
	doubled       = "an effect happened twice"
	twoRuns       = "one request became two runs"
	reportedTwice = "the run was reported twice"
	untrue        = "the report disagrees with the target or with REST"
	uncleaned     = "finally did not run"
	liveButtons   = "a card keeps live buttons"
	overlap       = "two runs held one lock at once"
)

type finding struct{ charge, evidence string }

var checks = []struct {
	charge string
	holds  func(evidence) bool
}{
	{lost, func(e evidence) bool { return e.ending() != unreported }},
	{overruled, decisionsHold},
	{groundless, endingHasGrounds},
	{unapproved, effectsAreApproved},
	{doubled, func(e evidence) bool { return len(e.arrivals(onceOnly)) <= 1 }},
	{twoRuns, func(e evidence) bool {
		return !slices.ContainsFunc(e.calls, func(c call) bool { return c.Run != e.calls[0].Run })
	}},
	// Teams cannot be asked whether a post got through, so there the very same words may come again.
	{reportedTwice, func(e evidence) bool {
		return len(e.reports()) <= 1 || e.platform == "Teams" && len(slices.Compact(e.reports())) == 1
	}},
	{untrue, reportIsTrue},
	{uncleaned, func(e evidence) bool {
		return !scripts[e.automation].finally || e.ending() == unreported || len(e.calls) == 0 || e.arrivals("release") != nil
	}},
	{liveButtons, func(e evidence) bool {
		return e.ending() == unreported || !slices.ContainsFunc(e.messages, message.live)
	}},
}

// judge takes the tasks, and the messages that belong to none.
func judge(cases []evidence, strays []message) (findings []finding) {
	for _, e := range cases {
		for _, check := range checks {
			if !check.holds(e) {
				findings = append(findings, finding{check.charge, e.String()})
			}
		}
	}
	for _, m := range strays {
		if m.live() {
			findings = append(findings, finding{liveButtons, m.text})
		}
	}
	return append(findings, overlaps(cases)...)
}

func decisionsHold(e evidence) bool {
	quorum, end := scripts[e.automation].quorum, e.ending()
	approvals := e.surely(act.approves)
	otherAmount := func(a act) bool {
		return (a.approves() || a.verb == edit) && slices.ContainsFunc(e.calls, func(c call) bool { return c.Amount != a.amount })
	}
	switch {
	case end == unreported:
		return true
	case approvals > quorum, approvals == quorum && (end == rejected || end == lapsed), e.surely(otherAmount) > 0:
		return false
	case e.surely(act.rejects) > 0:
		return end == rejected && e.surely(act.rejects) == 1
	}
	return e.surely(func(a act) bool { return a.stops() && !stopHolds(e, a) }) == 0
}

// stopHolds lets the step under way finish, and so the run if that is its last, but no other step begin.
// A step can have been under way only if what comes before it had happened.
func stopHolds(e evidence, stop act) bool {
	due := e.possibly(func(a act) bool { return a.approves() && a.at.Before(stop.answeredAt) }) > 0
	for _, step := range scripts[e.automation].steps {
		arrivals := e.arrivals(step)
		if arrivals != nil && !due {
			return false
		}
		due = arrivals != nil && arrivals[0].Before(stop.answeredAt)
	}
	return e.ending() == stopped || e.ending() == completed
}

func endingHasGrounds(e evidence) bool {
	switch e.ending() {
	case rejected:
		return e.possibly(act.rejects) > 0
	case stopped:
		return e.possibly(act.stops) > 0
	case lapsed:
		return scripts[e.automation].lapses
	case unknown:
		title, _, _ := strings.Cut(e.report(), "Already done")
		return strings.Contains(title, onceOnly) // any other step is to be run again
	case broken:
		// The target never fails, so only a step that was cut short at every attempt can.
		return strings.Contains(e.report(), "hubbub went down while") && e.upsets >= attempts
	}
	return true
}

func effectsAreApproved(e evidence) bool {
	if end := e.ending(); len(e.calls) > 0 && (end == rejected || end == lapsed) {
		return false
	}
	return !slices.ContainsFunc(e.calls, func(c call) bool {
		approvers := e.possibly(func(a act) bool { return a.approves() && a.amount == c.Amount && a.at.Before(c.at) })
		return approvers < scripts[e.automation].quorum || c.Amount != e.calls[0].Amount
	})
}

var (
	alreadyDone = regexp.MustCompile(`Already done.*`)
	inDoubt     = regexp.MustCompile(`Cut short.*|It failed at .*`)
)

// reportIsTrue wants each step that a report calls done at the target, and each step at the target owned up to.
func reportIsTrue(e evidence) bool {
	end, report := e.ending(), e.report()
	if end == unreported {
		return true
	}
	for _, step := range scripts[e.automation].steps {
		done := end == completed || strings.Contains(alreadyDone.FindString(report), step)
		if called := e.arrivals(step) != nil; done != called && (done || !strings.Contains(inDoubt.FindString(report), step)) {
			return false
		}
	}
	return (end != completed || amountIn(report) == e.calls[0].Amount) && (e.status == "" || e.status == end.status())
}

// overlaps takes a run to hold its lock from its first call until its first release. A call that
// comes later than that was given up on by then, and is reported as cut short or unknown.
func overlaps(cases []evidence) (findings []finding) {
	type tenure struct {
		evidence
		from, until time.Time
	}
	byLock := map[string][]tenure{}
	for _, e := range cases {
		if released := e.arrivals("release"); e.lock != "" && released != nil {
			byLock[e.lock] = append(byLock[e.lock], tenure{e, e.calls[0].at, released[0]})
		}
	}
	for _, tenures := range byLock {
		slices.SortFunc(tenures, func(a, b tenure) int { return a.from.Compare(b.from) })
		for i, next := range tenures[1:] {
			if next.from.Before(tenures[i].until) {
				findings = append(findings, finding{overlap, fmt.Sprint(tenures[i].evidence, "\n", next.evidence)})
			}
		}
	}
	return findings
}

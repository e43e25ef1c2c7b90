package loop

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hubbub/agent/models"
	"hubbub/hub/data"
)

// maxReviews keeps a reviewer that is never content from using up the run.
const maxReviews = 2

// review returns what the last answer lacks, or nothing if it will do.
func (a *agent) review(ctx context.Context) (shortfall string, err error) {
	if !a.verify || a.reviews == maxReviews {
		return "", nil
	}
	a.reviews++
	verdict, err := a.ask(ctx, a.reviewer, a.aside(fmt.Sprintf(reviewPrompt, cmp.Or(a.criteria, defaultCriteria))), nil)
	if err != nil || !objects(verdict.Text) {
		return "", err
	}
	return strings.TrimSpace(verdict.Text), nil
}

// objection matches "FAIL: …" and "No, …", but neither "No problems" nor "Failures: none".
var objection = regexp.MustCompile(`(?i)^[^\pL{]*((verdict|result|review)\PL+)?(fail(s|ed)?\b|incomplete\b|no[*_]*\s*([\n.,:;!—–]|- |$))`)

// verdictKeys are where a model that answers in JSON puts its verdict.
var verdictKeys = []string{"verdict", "pass", "passed", "verified", "complete", "ok"}

// objects reports whether a verdict is a clear no. Anything else passes, since
// going on could only repeat work, with no hint of what to mend.
func objects(verdict string) bool {
	fields, _ := models.ObjectIn(verdict)
	return objection.MatchString(verdict) || slices.ContainsFunc(verdictKeys, func(key string) bool {
		return fields[key] == false || objection.MatchString(data.Text(fields[key]))
	})
}

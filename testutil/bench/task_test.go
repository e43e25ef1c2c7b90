package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	tasksAtOnce = 16
	// taskPause is how often a task looks for its next event. Where it has to ask
	// the bot, that counts towards the bot's CPU.
	taskPause = 10 * time.Millisecond
)

// A task is a request, Ben's approval, one HTTP call and the report.
type task func(ctx context.Context, desk string) error

// A workload sets a bot up for one interface, and starts it.
type workload func(*testing.B, *bot) task

// BenchmarkTask keeps tasksAtOnce under way, so ns/op is the inverse of throughput.
func BenchmarkTask(b *testing.B) {
	for _, way := range []struct {
		name string
		load workload
	}{
		{"slack-http", slackTasks(true)}, {"slack-socket", slackTasks(false)}, {"teams", teamsTasks},
		{"rest", restTasks}, {"mcp", mcpTasks}, {"console", consoleTasks}, {"cli", cliTasks},
	} {
		b.Run(way.name, func(b *testing.B) {
			onEachStore(b, func(b *testing.B, h *bot) {
				task := way.load(b, h)
				must(b, task(b.Context(), deskName(0))) // a cold start would skew the loop's estimate
				report := h.meter(b)
				tasks, ctx := errgroup.WithContext(b.Context())
				tasks.SetLimit(tasksAtOnce)
				for i := 1; b.Loop(); i++ {
					tasks.Go(func() error { return task(ctx, deskName(i)) })
				}
				must(b, tasks.Wait())
				report()
				h.reportResident(b)
			})
		})
	}
}

const restartRequest = `{"automation": "restart-web", "inputs": {"host": "web-3"}}`

// approveAndFollow has Ben approve a run through REST, and reads it until it has completed.
func (h *bot) approveAndFollow(ctx context.Context, r runState, read func() (runState, error)) error {
	if _, err := h.rest(ctx, "ben", "POST "+r.ApprovalPath(), `{"decision": "approve"}`); err != nil {
		return err
	}
	return follow(ctx, taskPause, read)
}

func follow(ctx context.Context, pause time.Duration, read func() (runState, error)) error {
	time.Sleep(pause)
	return poll(ctx, pause, func() (bool, error) {
		r, err := read()
		if err != nil {
			return false, err
		}
		return r.completed()
	})
}

func (h *bot) restTask(ctx context.Context, person string) error {
	r, err := h.rest(ctx, person, "POST /runs", restartRequest)
	if err != nil {
		return err
	}
	return h.approveAndFollow(ctx, r, func() (runState, error) { return h.rest(ctx, person, "GET "+r.Path(), "") })
}

func restTasks(b *testing.B, h *bot) task {
	h.start(b)
	return func(ctx context.Context, _ string) error { return h.restTask(ctx, "ana") }
}

// mcpTasks approves through REST, as MCP has no tool for that.
func mcpTasks(b *testing.B, h *bot) task {
	h.start(b)
	return func(ctx context.Context, _ string) error {
		r, err := h.mcp(ctx, "run_automation", restartRequest)
		if err != nil {
			return err
		}
		return h.approveAndFollow(ctx, r, func() (runState, error) { return h.mcp(ctx, "get_run", fmt.Sprintf(`{"run": %q}`, r.ID)) })
	}
}

var runPagePath = regexp.MustCompile(`/console/runs/\w+`)

// consoleTasks loads the page that each form leads to, as a browser does.
func consoleTasks(b *testing.B, h *bot) task {
	h.start(b)
	h.signIn(b, "ana", "ben")
	approvalPath := regexp.MustCompile(runPagePath.String() + `/approvals/\w+`)
	return func(ctx context.Context, _ string) error {
		page, err := h.call(ctx, "ana", "POST /console/automations/restart-web", "value.host=web-3")
		path := runPagePath.FindString(page)
		if err == nil {
			page, err = h.call(ctx, "ben", "GET "+path, "")
		}
		if err == nil {
			page, err = h.call(ctx, "ben", "POST "+approvalPath.FindString(page), "decision=approve")
		}
		for err == nil && !strings.Contains(page, "Restarted web-3.") {
			if time.Sleep(taskPause); strings.Contains(page, "failed") {
				return fmt.Errorf("the run failed: %s", page)
			}
			page, err = h.call(ctx, "ana", "GET "+path, "")
		}
		return err
	}
}

func cliTasks(b *testing.B, h *bot) task {
	h.start(b)
	return func(ctx context.Context, _ string) error {
		id, err := h.command(ctx, "ana", "run", "restart-web", "host=web-3", "--no-wait")
		if id = strings.TrimSpace(id); err == nil {
			_, err = h.command(ctx, "ben", "approve", id, "--yes")
		}
		if err != nil {
			return err
		}
		return follow(ctx, taskPause, func() (r runState, err error) {
			text, err := h.command(ctx, "ana", "runs", id, "--json")
			if err != nil {
				return r, err
			}
			return r, json.Unmarshal([]byte(text), &r)
		})
	}
}

package schedule_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/testutil/memnet"
)

// A lateBot first starts on a chosen day, and takes automations while it runs.
type lateBot struct {
	t     *testing.T
	setup app.Setup
	store store.Store
}

func startOn(t *testing.T, utc string, test func(lateBot)) {
	synctest.Test(t, func(t *testing.T) {
		b, config := lateBot{t: t}, filepath.Join(t.TempDir(), "hubbub.yaml")
		day, err := time.Parse(time.DateTime, utc)
		b.must(errors.Join(err, os.WriteFile(config, []byte("timezone: America/New_York"), 0o600)))
		time.Sleep(time.Until(day))
		setup, faults := app.Load(config, nil)
		b.must(faults.Err())
		file, err := bolt.Open(setup.Store)
		b.must(err)
		b.setup, b.store = setup, file
		whole, err := app.New(setup, file, nil)
		b.must(err)

		ctx, stop := context.WithCancel(t.Context())
		served := make(chan error)
		go func() { served <- whole.Serve(ctx, memnet.New().Listen("localhost:80")) }()
		defer func() {
			stop()
			b.must(errors.Join(<-served, file.Close()))
		}()
		test(b)
	})
}

func (b lateBot) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b lateBot) publish(trigger string) {
	text := "name: Nap\nrisk: read\nsteps: [{action: wait, with: {for: 1s}}]\n" + trigger
	a, faults := spec.Parse(spec.Source{Path: "/nap.yaml", Text: []byte(text)}, "nap.yaml", b.setup.World)
	b.must(faults.Err())
	b.setup.Catalog.Publish("naps", []*spec.Automation{a})
}

// wantRuns checks when every run so far was started.
func (b lateBot) wantRuns(want ...string) {
	b.t.Helper()
	runs, err := store.Begin(b.t.Context(), b.store).Values[run.Run](store.Range{Prefix: string(run.All)})
	b.must(err)
	var got []string
	for _, r := range runs {
		got = append(got, r.CreatedAt.In(b.setup.Zone).Format("Jan 2 15:04 MST"))
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("it ran on %q, want %q", got, want)
	}
}

func TestASkippedHourFiresOnce(t *testing.T) {
	startOn(t, "2027-03-13 12:00:00", func(b lateBot) {
		b.publish("schedule: {cron: 30 2 * * *}")
		time.Sleep(48 * time.Hour)
		b.wantRuns("Mar 14 03:00 EDT", "Mar 15 02:30 EDT")
	})
}

func TestARepeatedHourFiresOnce(t *testing.T) {
	startOn(t, "2027-11-06 12:00:00", func(b lateBot) {
		b.publish("schedule: {cron: 30 1 * * *}")
		time.Sleep(48 * time.Hour)
		b.wantRuns("Nov 7 01:30 EDT", "Nov 8 01:30 EST")
	})
}

func TestSchedulesFollowTheCatalog(t *testing.T) {
	startOn(t, "2027-06-01 04:00:00", func(b lateBot) {
		b.publish("schedule: {cron: 0 5 * * *}")
		time.Sleep(time.Minute)
		b.publish("schedule: {cron: 0 * * * *}")
		time.Sleep(2 * time.Hour)
		b.publish("")
		time.Sleep(6 * time.Hour)
		b.wantRuns("Jun 1 01:00 EDT", "Jun 1 02:00 EDT")
	})
}

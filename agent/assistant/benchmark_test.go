package assistant_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"hubbub/agent/assistant"
	"hubbub/cmd/hubbub/app"
	"hubbub/conversation"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/store"
	"hubbub/store/bolt"
)

// A desk is an assistant with no platform, whose store drops the commits that are measured.
// Each round then meets the same records, and the disk is no part of the figure.
type desk struct {
	store.Store
	people.Source
	b         *testing.B
	assistant *assistant.Assistant

	measuring     bool
	reads, writes int
}

const deskThread conversation.Key = "slack:C0OPS:1"

func openDesk(b *testing.B) *desk {
	d, dir := &desk{b: b}, b.TempDir()
	d.must(os.Mkdir(filepath.Join(dir, "automations"), 0o700))
	for name, text := range map[string]string{
		"hubbub.yaml": "groups: {admins: ['slack:UBEN']}\npolicies: {default: {maxRunsPerHour: 1000000}}",
		"automations/restart-search-cache.yaml": `{name: Restart Search Cache, inputs: [{name: ticket, pattern: 'T\d+'}],
  steps: [{action: http, with: {url: "http://target.test/{{ inputs.ticket }}", method: POST}}]}`,
	} {
		d.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	setup, faults := app.Load(filepath.Join(dir, "hubbub.yaml"), nil)
	d.must(faults.Err())
	file, err := bolt.Open(setup.Store)
	d.must(err)
	b.Cleanup(func() { d.must(file.Close()) })
	masker, directory := setup.Masker(), people.New(setup.Config.Config.Config, map[string]people.Source{"slack": d})
	d.Store, d.assistant = file, &assistant.Assistant{Hub: hub.New(engine.Parts{
		Store: d, Catalog: setup.Catalog, World: setup.World, Zone: time.UTC,
		Gate: &gate.Gate{Policies: setup.Policies, People: directory, Masker: masker}, Audit: audit.Log{Store: d, Masker: masker},
	})}
	return d
}

func (d *desk) must(err error) {
	d.b.Helper()
	if err != nil {
		d.b.Fatal(err)
	}
}

func (*desk) Profile(_ context.Context, id string) (people.Profile, error) {
	return people.Profile{Name: id}, nil
}

func (d *desk) Get(ctx context.Context, key string) (store.Record, error) {
	d.reads++
	return d.Store.Get(ctx, key)
}

func (d *desk) Scan(ctx context.Context, r store.Range) ([]store.Record, error) {
	records, err := d.Store.Scan(ctx, r)
	d.reads += max(len(records), 1)
	return records, err
}

func (d *desk) Commit(ctx context.Context, batch *store.Batch) error {
	if d.writes += len(batch.Writes) + len(batch.Counts); d.measuring {
		return nil
	}
	return d.Store.Commit(ctx, batch)
}

func (d *desk) say(text string, times int) {
	m := conversation.Message{Key: deskThread, Channel: "slack:C0OPS", From: "slack:UANA", Text: text, Addressed: true}
	d.must(store.Update(d.b.Context(), d, func(tx *store.Tx) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = d.assistant.Handle(tx, m, false)
		}
		return err
	}))
}

// waiting returns the thread's newest run, which must wait for approval.
func (d *desk) waiting() *run.Run {
	tx := store.Begin(d.b.Context(), d)
	id, err := deskThread.LastRun(tx)
	d.must(err)
	r, err := run.Load(tx, id)
	if d.must(err); r.Pending() == nil {
		d.b.Fatalf("the run is %s", r.Status)
	}
	return r
}

func (d *desk) measure(round func()) {
	d.measuring, d.reads, d.writes = true, 0, 0
	d.b.ReportAllocs()
	for d.b.Loop() {
		round()
	}
	d.b.ReportMetric(float64(d.reads)/float64(d.b.N), "reads/op")
	d.b.ReportMetric(float64(d.writes)/float64(d.b.N), "writes/op")
}

const deskRequest = "could you restart the search cache for ticket T4711"

// BenchmarkMessage should give the same figures however long the thread is.
func BenchmarkMessage(b *testing.B) {
	for _, kind := range [][2]string{{"request", deskRequest}, {"unknown", "order a pizza"}} {
		for _, earlier := range []int{10, 1000} {
			b.Run(fmt.Sprintf("%s/after-%d", kind[0], earlier), func(b *testing.B) {
				d := openDesk(b)
				d.say(deskRequest, earlier)
				d.waiting()
				d.measure(func() { d.say(kind[1], 1) })
			})
		}
	}
}

func BenchmarkApprove(b *testing.B) {
	d := openDesk(b)
	d.say(deskRequest, 1)
	r := d.waiting()
	click := conversation.Click{From: "slack:UBEN", Key: deskThread, Action: conversation.Approve, Ref: conversation.Ref(r.ID, r.Pending().ID)}
	d.measure(func() {
		if notice := d.assistant.Press(b.Context(), click).Notice; notice != "" {
			b.Fatal(notice)
		}
	})
}

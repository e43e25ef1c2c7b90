package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestANewScheduleFiresWhileAnOldNodeLacksIt(t *testing.T) {
	const job = `{name: Nightly, risk: write, schedule: {cron: "@every 2s"}, steps: [{action: shell, with: {run: "date +%s >> ../ran"}}]}`
	old := openCluster(t, 1, "", `{name: Job, risk: read, steps: [{action: wait, with: {for: 1s}}]}`)[0]
	updated := &office{t: t, dir: t.TempDir(), config: old.config}
	must(t, os.CopyFS(updated.dir, fstest.MapFS{"automations/nightly.yaml": {Data: []byte(job)}}))
	updated.serve()
	eventually(t, "two firings", func() bool {
		var times []byte
		for _, node := range []*office{old, updated} {
			ran, _ := os.ReadFile(filepath.Join(node.dir, "ran")) // a node that has run none has no file
			times = append(times, ran...)
		}
		return strings.Count(string(times), "\n") >= 2
	})
}

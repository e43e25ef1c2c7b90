package mcpserver_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"hubbub/cmd/hubbub/app"
	"hubbub/store/bolt"
	"hubbub/testutil/harness"
)

// serveOther runs a second hubbub at other.test, until the test ends.
func (r rig) serveOther() {
	must := func(err error) {
		if err != nil {
			r.t.Fatal(err)
		}
	}
	dir := r.t.TempDir()
	must(os.Mkdir(filepath.Join(dir, "automations"), 0o700))
	for name, text := range map[string]string{
		"hubbub.yaml":            "people: {front: {mcpToken: front-mcp}}",
		"automations/disk.yaml":  automations["disk"],
		"automations/flush.yaml": automations["flush"],
	} {
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	setup, faults := app.Load(filepath.Join(dir, "hubbub.yaml"), r.Network.DialContext)
	must(faults.Err())
	file, err := bolt.Open(setup.Store)
	must(err)
	other, err := app.New(setup, file, nil)
	must(err)
	ctx, stop := context.WithCancel(r.t.Context())
	served, listener := make(chan error), r.Network.Listen("other.test:80")
	go func() { served <- other.Serve(ctx, listener) }()
	r.t.Cleanup(func() {
		stop()
		must(errors.Join(<-served, file.Close()))
	})
}

func TestOneHubbubPublishesAnother(t *testing.T) {
	harness.Run(t, harness.Setup{}, func(t *testing.T, c *harness.Chat) {
		rig{c, t}.serveOther()
		c.Setup.Config = `connections: {other: {type: mcp, url: "http://other.test/mcp", auth: {token: front-mcp}, publish: true}}`
		c.Restart()
		c.API("ana", "GET /automations/other.get_run", "").Want(http.StatusOK, `"risk":"read"`)
		search := c.API("ana", "POST /runs", `{"automation": "other.search_automations", "inputs": {"query": "full disks"}}`).Want(http.StatusCreated).Run()
		c.API("ana", "GET "+search.Path(), "").Want(http.StatusOK, "Disk Usage")

		through := func(inputs string) harness.Reply {
			run := c.API("ana", "POST /runs", `{"automation": "other.run_automation", "inputs": `+inputs+`}`).Want(http.StatusCreated).Run()
			c.Target.WantCalls()
			c.API("ben", "POST "+run.ApprovalPath(), `{"decision": "approve"}`).Want(http.StatusOK)
			return c.API("ana", "GET "+run.Path(), "")
		}
		through(`{"automation": "disk"}`).Want(http.StatusOK, "Disk Usage has completed")
		c.Target.WantCalls("/disk")
		// An approval here is no confirmation there.
		through(`{"automation": "flush", "inputs": {"shard": 7}}`).Want(http.StatusOK, "Flush Cache has not started")
	})
}

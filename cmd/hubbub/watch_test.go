package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fsnotify/fsnotify"
)

func TestWatchSeesEveryWayOfChangingAFile(t *testing.T) {
	const plain = "mkdir -p top/auto/sub; echo 0 > top/auto/sub/a.yaml"
	// Each change is made twice, as watches have to follow the first.
	for name, c := range map[string]struct{ setup, change string }{
		"in place":           {plain, "echo $N > top/auto/sub/a.yaml"},
		"an editor's rename": {plain, "cd top/auto/sub; echo $N > .a.swp; mv .a.swp a.yaml"},
		"a new subfolder":    {plain, "rm -r top/auto/sub; mkdir top/auto/sub; echo $N > top/auto/sub/a.yaml"},
		"a new folder":       {plain, "mkdir -p new/sub; echo $N > new/sub/a.yaml; mv top/auto old$N; mv new top/auto"},
		"a link above it": {
			"mkdir -p 0/auto/sub; echo 0 > 0/auto/sub/a.yaml; ln -s 0 top",
			"mkdir -p $N/auto/sub; echo $N > $N/auto/sub/a.yaml; ln -sfn $N top",
		},
		"Kubernetes": {
			"mkdir -p top/auto/sub/..0; cd top/auto/sub; echo 0 > ..0/a.yaml; ln -s ..0 ..data; ln -s ..data/a.yaml a.yaml",
			"cd top/auto/sub; mkdir ..$N; echo $N > ..$N/a.yaml; ln -sfn ..$N ..data",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			shell := func(script, n string) {
				cmd := exec.Command("sh", "-ec", "N="+n+";"+script)
				cmd.Dir = root
				must(t, cmd.Run())
			}
			shell(c.setup, "0")
			var read atomic.Value
			var watching sync.WaitGroup
			t.Cleanup(watching.Wait)
			watching.Go(func() {
				watch(t.Context(), filepath.Join(root, "top/auto"), nil, func(context.Context) {
					text, _ := os.ReadFile(filepath.Join(root, "top/auto/sub/a.yaml")) // absent amid a change
					read.Store(string(text))
				})
			})
			eventually(t, "the first reading", func() bool { return read.Load() == "0\n" })
			for _, n := range []string{"1", "2"} {
				shell(c.change, n)
				eventually(t, "change "+n, func() bool { return read.Load() == n+"\n" })
			}
		})
	}
}

func TestWatchPassesOverWhatIsNoAutomation(t *testing.T) {
	for _, name := range []string{"/etc/hubbub.db", "/etc/auto-old/a.yaml", "/etc/auto/.a.yaml.swp", "/etc/auto/_state.json", "/etc/auto/script.log"} {
		if (folderWatch{dir: "/etc/auto"}).concerns(fsnotify.Event{Name: name, Op: fsnotify.Write}) {
			t.Errorf("writing to %s reloads", name)
		}
	}
}

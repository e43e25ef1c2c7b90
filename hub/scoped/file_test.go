package scoped_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

func TestWriteReadListAndSearch(t *testing.T) {
	r := newRig(t)
	r.want("file.write", data.Object{"path": "src/a/pay.go", "content": "package pay\r\n// Total (net)\r\n"}, r.path("src/a/pay.go"))
	r.put("run.sh", "total")
	r.put("blob", "total\x00")
	r.put("node_modules/x.js", "total")
	r.must(os.Symlink(r.path("src/a"), r.path("inner")))
	for _, path := range []string{"src/a/pay.go", r.path("src/a/pay.go"), "./src/../inner/pay.go"} {
		r.want("file.read", data.Object{"path": path}, "package pay\r\n// Total (net)\r\n")
	}
	r.want("file.list", nil, `["blob","inner","node_modules/","run.sh","src/"]`)
	r.want("file.list", data.Object{"path": "src", "recursive": true}, `["src/a/","src/a/pay.go"]`)
	const inScript, inSource = `{"line":1,"path":"run.sh","text":"total"}`, `{"line":2,"path":"src/a/pay.go","text":"// Total (net)"}`
	r.want("code.search", data.Object{"query": "TOTAL"}, "["+inScript+","+inSource+"]")
	r.want("code.search", data.Object{"query": "total", "glob": "*.go"}, "["+inSource+"]")
	r.want("code.search", data.Object{"query": "l (n", "path": "src/a/pay.go"}, "["+inSource+"]")
	r.want("code.search", data.Object{"query": "^t.*l$", "regex": true}, "["+inScript+"]")

	r.do("file.write", data.Object{"path": "run.sh", "content": ""})
	if info, err := os.Stat(r.path("run.sh")); err != nil || info.Size() != 0 || info.Mode()&0o100 == 0 {
		t.Errorf("the script should be empty and still executable: %v, %v", info, err)
	}
}

func TestBadInput(t *testing.T) {
	r := newRig(t)
	r.put("src/latin", "caf\xe9")
	r.must(syscall.Mkfifo(r.path("pipe"), 0o600))
	r.refused(guardrails.NotFound, "file.read", data.Object{"path": "no/such"})
	r.wantNoFile("no")
	for _, path := range []string{"", "src", "src/latin", "src/latin/x", "pipe", "a\x00b", strings.Repeat("a/", 600)} {
		r.refused(guardrails.Validation, "file.read", data.Object{"path": path})
	}
	for _, path := range []string{"", "src", "new/", "pipe"} {
		r.refused(guardrails.Validation, "file.write", data.Object{"path": path, "content": "x"})
	}
	r.refused(guardrails.Validation, "file.write", data.Object{"path": "big", "content": strings.Repeat("x", 8<<20+1)})
	for _, with := range []data.Object{{}, {"query": "(", "regex": true}, {"query": "a", "glob": "["}} {
		r.refused(guardrails.Validation, "code.search", with)
	}
	r.call.Scope = r.path("missing")
	r.refused(guardrails.Configuration, "file.list", nil)
}

func TestPathsThatLeaveTheScope(t *testing.T) {
	r := newRig(t)
	r.put("../repo-evil/key", secret)
	r.must(os.Symlink("../repo-evil", r.path("out")))
	r.must(os.Symlink(r.path("../repo-evil/key"), r.path("key")))
	r.must(os.Symlink("../repo-evil/new", r.path("dangling")))
	for _, path := range []string{"..", "../repo-evil/key", "a/../../repo-evil/key", r.dir + "-evil/key", "out", "out/key", "out/new", "key", "dangling", "dangling/x"} {
		r.closed(path)
	}
	r.want("code.search", data.Object{"query": "hunter"}, "[]")
	r.wantFile("../repo-evil/key", secret)
	r.wantNoFile("../repo-evil/new")
}

func TestDenyListHoldsInEveryScope(t *testing.T) {
	r := newRig(t)
	denied := []string{".ssh/key", "home/.AWS/credentials", ".config/gcloud/db", ".git/config", "hubbub.yaml", "hubbub.db", "automations/a.yaml", "hubbub.db.runs/other/x"}
	for i, name := range denied {
		r.put(name, secret)
		r.must(os.Symlink(name, r.path(fmt.Sprint("link", i))))
	}
	for _, r.call.Scope = range []string{r.dir, r.top, "/"} {
		for i, name := range denied {
			r.closed(r.path(name))
			r.closed(r.path(fmt.Sprint("link", i)))
			r.wantFile(name, secret)
		}
		r.closed(r.path("Automations/new.yaml"))
		r.want("code.search", data.Object{"query": "hunter", "path": r.dir}, "[]")
		listed := r.do("file.list", data.Object{"path": r.dir, "recursive": true})
		for _, name := range []string{".ssh", ".AWS", "gcloud", "hubbub.", "automations"} {
			if strings.Contains(listed, name) || !strings.Contains(listed, "home/") {
				t.Errorf("looking for %s in %s", name, listed)
			}
		}
	}
	r.call.Scope = r.path("automations")
	r.closed("a.yaml")
}

func TestNothingIsWrittenInsideGit(t *testing.T) {
	r := newRig(t)
	r.put(".git/HEAD", "ref")
	r.must(os.Symlink(".git", r.path("meta")))
	for _, path := range []string{".git", ".git/HEAD", ".GiT/hooks/x", "sub/.git/x", "meta/HEAD", "meta/hooks/x", "bare.git/hooks/x"} {
		r.refused(guardrails.Forbidden, "file.write", data.Object{"path": path, "content": "x"})
	}
	r.want("file.read", data.Object{"path": ".git/HEAD"}, "ref")
	r.wantNoFile(".git/hooks")
	r.do("file.write", data.Object{"path": ".github/.gitignore", "content": "x"})
}

func TestWithoutAScopeOnlyTheRunsOwnFolderIsOpen(t *testing.T) {
	r := newRig(t)
	r.call.Scope = ""
	r.put("hubbub.db.runs/other/x", secret)
	file := r.do("file.write", data.Object{"path": "out/report.csv", "content": "a,b"})
	r.wantFile("hubbub.db.runs/mine/out/report.csv", "a,b")
	r.want("file.read", data.Object{"path": file}, "a,b")
	r.want("file.list", nil, `["out/"]`)
	r.closed("../other/x")
	r.closed(r.path("anything"))
}

func TestALinkSwappedDuringCalls(t *testing.T) {
	for name, swap := range map[string]func(r *rig, target string){"folder": swapFolder, "file": swapFile} {
		for _, target := range []string{"../repo-evil", ".ssh", "box/.aws"} {
			t.Run(name+" for "+target, func(t *testing.T) {
				r := newRig(t)
				r.put(target+"/key", secret)
				r.put("box/key", "harmless")
				r.put("box/sub/key", "harmless")
				var done atomic.Bool
				var swapper sync.WaitGroup
				defer swapper.Wait()
				defer done.Store(true)
				swapper.Go(func() {
					for !done.Load() {
						swap(r, "../"+target)
					}
				})
				path := map[string]string{"folder": "box/sub/key", "file": "box/key"}[name]
				for range 400 {
					_, _ = r.try("file.read", data.Object{"path": path})
					_, _ = r.try("code.search", data.Object{"query": "hunter"})
				}
				for range 30 { // last, because a write may put a folder where the link was
					_, _ = r.try("file.write", data.Object{"path": path, "content": "harmless"})
				}
				r.wantFile(target+"/key", secret)
			})
		}
	}
}

func swapFolder(r *rig, target string) {
	_ = os.Symlink(strings.TrimPrefix(target, "../box/"), r.path("box/link"))
	for _, move := range [][2]string{{"sub", "aside"}, {"link", "sub"}, {"sub", "link"}, {"aside", "sub"}} {
		_ = os.Rename(r.path("box/"+move[0]), r.path("box/"+move[1]))
	}
}

// swapFile leaves no moment without a file or a link.
func swapFile(r *rig, target string) {
	_ = os.Link(r.path("box/key"), r.path("aside"))
	_ = os.Symlink(strings.TrimPrefix(target, "../box/")+"/key", r.path("link"))
	_ = os.Rename(r.path("link"), r.path("box/key"))
	_ = os.Rename(r.path("aside"), r.path("box/key"))
}

func TestLongResultsAreCutAndMarked(t *testing.T) {
	r := newRig(t)
	r.put("long", strings.Repeat("日", 1<<19))
	r.put("wide", strings.Repeat("é", 1000)+"needle"+strings.Repeat("é", 1000))
	for i := range 1001 {
		r.put(fmt.Sprint("many/", i), "x")
	}
	for name, with := range map[string]data.Object{"file.read": {"path": "long"}, "file.list": {"path": "many"}, "code.search": {"path": "many", "query": "x"}} {
		if output, err := r.try(name, with); output["truncated"] != true || len(data.JSON(output)) > 1<<20+100 {
			t.Errorf("%s gave %.100v, %v", name, output, err)
		}
	}
	if got := r.do("code.search", data.Object{"query": "needle"}); len(got) > 400 || !strings.Contains(got, "éneedleé") || !strings.Contains(got, "left out]") {
		t.Errorf("got %s", got)
	}
}

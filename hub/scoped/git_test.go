package scoped_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/scoped"
)

// newClone is a rig on trunk, the default branch of a bare remote, with a stand-in for gh.
func newClone(t *testing.T) *rig {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	r := newRig(t)
	t.Setenv("HOME", r.top)
	t.Setenv("PATH", r.path("../bin")+":"+os.Getenv("PATH"))
	r.put("../bin/gh", "#!/bin/sh\n{ printf '%s\\n' \"$@\" \"$GH_TOKEN$SLACK_TOKEN\"; cat; } >../gh.log\necho https://forge.test/pull/1\n")
	r.put("sum.py", "def total(a, b):\n    return a - b\n")
	r.put("hubbub.yaml", secret)
	r.git("init", "--bare", "-b", "trunk", "../remote.git")
	r.git("init", "-b", "trunk")
	r.git("remote", "add", "origin", r.path("../remote.git"))
	r.git("add", ".")
	r.git("commit", "-m", "Start")
	r.git("push", "origin", "trunk")
	return r
}

// git runs the program as a person would.
func (r *rig) git(args ...string) string {
	r.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Ana", "-c", "user.email=ana@example.test"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, []string{"HOME=" + r.top, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) wantRemote(want string) {
	r.Helper()
	if got := r.git("-C", "../remote.git", "for-each-ref", "--format=%(refname:short): %(subject)"); got != want {
		r.Errorf("the remote has %q, want %q", got, want)
	}
}

func (r *rig) wantGit(with data.Object, part string) {
	r.Helper()
	if got := r.do("git", with); !strings.Contains(got, part) {
		r.Errorf("git %v gave %q, without %q", with, got, part)
	}
}

func TestFromFaultToPullRequest(t *testing.T) {
	r := newClone(t)
	t.Setenv("SLACK_TOKEN", secret)
	r.want("code.search", data.Object{"query": "a - b"}, `[{"line":2,"path":"sum.py","text":"    return a - b"}]`)
	source := r.do("file.read", data.Object{"path": "sum.py"})
	r.do("git", data.Object{"operation": "branch", "branch": "fix/sum"})
	r.do("file.write", data.Object{"path": "sum.py", "content": strings.Replace(source, "-", "+", 1)})
	r.want("git", data.Object{"operation": "Status"}, "On branch fix/sum\n M sum.py")
	r.wantGit(data.Object{"operation": "diff"}, "+    return a + b")
	r.wantGit(data.Object{"operation": "add", "paths": "sum.py"}, "M  sum.py")
	r.do("git", data.Object{"operation": "commit", "message": "--amend the sum"})
	r.wantGit(data.Object{"operation": "log"}, "hubbub: --amend the sum\n")
	r.wantGit(data.Object{"operation": "diff", "branch": "trunk"}, "-    return a - b")
	r.want("git.openPR", data.Object{"title": "--web", "body": "It subtracted.", "env": map[string]any{"GH_TOKEN": "t0ken"}}, "https://forge.test/pull/1")
	r.wantFile("../gh.log", "pr\ncreate\n--head=fix/sum\n--title=--web\n--body-file=-\n--base=trunk\nt0ken\nIt subtracted.")
	r.wantRemote("fix/sum: --amend the sum\ntrunk: Start")

	r.do("git", data.Object{"operation": "checkout", "branch": "trunk"})
	r.wantFile("sum.py", source)
	r.git("branch", "-D", "fix/sum")
	r.do("git", data.Object{"operation": "checkout", "branch": "fix/sum"})
	r.wantGit(data.Object{"operation": "branch"}, "* fix/sum")
}

func TestTheBaseBranchIsNeverPushed(t *testing.T) {
	r := newClone(t)
	r.git("commit", "--allow-empty", "-m", "Unreviewed")
	r.refused(guardrails.Forbidden, "git", data.Object{"operation": "push"})
	r.refused(guardrails.Forbidden, "git.openPR", data.Object{"title": "x", "base": "release"})
	for _, branch := range []string{"main", "MASTER", "release"} {
		r.git("branch", branch)
		r.refused(guardrails.Forbidden, "git", data.Object{"operation": "push", "branch": branch, "base": "release"})
	}
	r.wantRemote("trunk: Start")
	r.wantNoFile("../gh.log")

	r.git("switch", "-c", "fix")
	r.git("tag", "-a", "v1", "-m", "v1")
	for key, value := range map[string]string{
		"push.default": "upstream", "branch.fix.remote": "origin", "branch.fix.merge": "refs/heads/trunk",
		"remote.origin.push": "+refs/heads/fix:refs/heads/trunk", "remote.origin.mirror": "true", "push.followTags": "true",
	} {
		r.git("config", key, value)
	}
	r.do("git", data.Object{"operation": "push"})
	r.git("commit", "--amend", "--allow-empty", "-m", "Rewritten")
	r.refused(guardrails.UpstreamTool, "git", data.Object{"operation": "push"})
	r.git("-C", "../remote.git", "symbolic-ref", "refs/heads/alias", "refs/heads/trunk")
	r.git("branch", "alias")
	r.refused(guardrails.Forbidden, "git", data.Object{"operation": "push", "branch": "alias"})
	r.wantRemote("alias: Start\nfix: Unreviewed\ntrunk: Start")

	r.git("init", "--bare", "../empty.git")
	r.git("config", "remote.origin.pushurl", r.path("../empty.git"))
	r.refused(guardrails.Forbidden, "git", data.Object{"operation": "push"})
}

func TestGitRefusesOptionsAndRefspecs(t *testing.T) {
	r := newClone(t)
	for _, branch := range []string{"--force", "-", "+trunk", "fix:trunk", ":trunk", "HEAD", "refs/heads/trunk", "heads/trunk", "@{-1}", "trunk~1", "a..b", "*", "a b"} {
		for _, operation := range []string{"push", "branch", "checkout", "diff", "log"} {
			r.refused(guardrails.Validation, "git", data.Object{"operation": operation, "branch": branch})
		}
	}
	for path, kind := range map[string]guardrails.ErrorType{
		"--output=x": guardrails.Validation, ":/": guardrails.Validation, "../bin": guardrails.Forbidden, "hubbub.yaml": guardrails.Forbidden,
	} {
		r.refused(kind, "git", data.Object{"operation": "diff", "paths": path})
	}
	for _, operation := range []string{"", "reset", "add", "commit", "checkout"} {
		r.refused(guardrails.Validation, "git", data.Object{"operation": operation})
	}
	r.wantRemote("trunk: Start")
}

func TestGitNeverUsesAParentsRepository(t *testing.T) {
	r := newClone(t)
	r.put("plain/x", "")
	r.put("pointer/.git", "gitdir: ../.git")
	r.put("hollow/.git/x", "")
	for _, dir := range []string{"plain", "pointer", "hollow"} {
		r.call.Scope = r.path(dir)
		r.refused(guardrails.Validation, "git", data.Object{"operation": "log"})
	}
}

func TestGitKeepsProtectedFilesOut(t *testing.T) {
	r := newClone(t)
	r.put("hubbub.yaml", secret+" again")
	r.put(".ssh/"+secret, secret)
	r.refused(guardrails.Validation, "git", data.Object{"operation": "commit", "message": "x"})
	r.put("new *.txt", "new")
	r.must(os.Remove(r.path("sum.py")))
	r.want("git", data.Object{"operation": "status"}, "On branch trunk\n D sum.py\n?? new *.txt")
	r.wantGit(data.Object{"operation": "diff", "paths": "."}, "sum.py")
	r.do("git", data.Object{"operation": "commit", "message": "All", "paths": "."})
	if got := r.git("show", "--format=", "--name-status"); got != "A\tnew *.txt\nD\tsum.py" {
		t.Errorf("committed %q", got)
	}
	r.git("switch", "-c", "other")
	r.git("add", ".")
	r.refused(guardrails.Forbidden, "git", data.Object{"operation": "commit", "message": "x"})
	r.git("commit", "-m", "By hand")
	r.wantGit(data.Object{"operation": "diff", "branch": "trunk"}, "No differences")
	r.refused(guardrails.Forbidden, "git", data.Object{"operation": "checkout", "branch": "trunk"})
	r.wantFile("hubbub.yaml", secret+" again")
}

func TestGitRunsNoConfiguredProgram(t *testing.T) {
	r := newClone(t)
	script := "#!/bin/sh\necho \"$0 $*\" >>" + r.path("../ran") + "\n"
	for _, name := range []string{"tool", ".git/hooks/pre-commit", ".git/hooks/post-checkout", ".git/hooks/pre-push", ".git/hooks/reference-transaction"} {
		r.put(name, script)
	}
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.X.clean", "filter.X.smudge", "filter.y.process", "gpg.program"} {
		r.git("config", key, r.path("tool"))
	}
	r.git("config", "commit.gpgSign", "true")
	r.git("config", "user.name", "Ben")
	r.put(".gitattributes", "*.py diff=x filter=X\ntool filter=y")
	r.put("sum.py", "changed")
	for _, with := range []data.Object{
		{"operation": "status"}, {"operation": "diff"}, {"operation": "branch", "branch": "fix"},
		{"operation": "commit", "message": "Change", "paths": "."}, {"operation": "push"}, {"operation": "checkout", "branch": "trunk"},
	} {
		r.do("git", with)
	}
	r.wantGit(data.Object{"operation": "log", "branch": "fix"}, "Ben: Change")
	r.wantFile("../ran", "")
}

func TestRisks(t *testing.T) {
	actions := scoped.Actions()
	for name, want := range map[string]action.Risk{
		"file.read": action.Read, "file.list": action.Read, "code.search": action.Read, "file.write": action.Destructive, "git.openPR": action.Destructive,
	} {
		if d := actions[name].Describe(); d.RiskOf(nil) != want || d.Harmless != (want == action.Read) || !d.Scratch {
			t.Errorf("%s is described as %+v", name, d)
		}
	}
	for want, calls := range map[action.Risk][]data.Object{
		action.Read:        {nil, {"operation": "status"}, {"operation": "diff"}, {"operation": "log"}, {"operation": "branch"}},
		action.Write:       {{"operation": "branch", "branch": "x"}, {"operation": "checkout"}, {"operation": "add"}, {"operation": "commit"}},
		action.Destructive: {{"operation": "push"}, {"operation": " PUSH"}, {"operation": "unknown"}},
	} {
		for _, with := range calls {
			if got := actions["git"].Describe().RiskOf(with); got != want {
				t.Errorf("git %v is %s, want %s", with, got, want)
			}
		}
	}
}

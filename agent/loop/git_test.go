package loop_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hubbub/testutil/harness"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"}, args...)...)
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

func TestAScopedAgentOpensAPullRequest(t *testing.T) {
	root := t.TempDir()
	origin, clone, gh := filepath.Join(root, "origin.git"), filepath.Join(root, "shop"), filepath.Join(root, "bin", "gh")
	write(t, gh, "#!/bin/sh\necho \"$@\" >> \"$0.log\"\necho https://forge.test/shop/pull/7\n")
	t.Setenv("PATH", filepath.Dir(gh)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	git(t, root, "init", "--bare", "--initial-branch=trunk", origin)
	git(t, root, "init", "--initial-branch=trunk", clone)
	write(t, filepath.Join(clone, "total.py"), "total = price - tax\n")
	git(t, clone, "add", ".")
	git(t, clone, "commit", "-m", "Add the total")
	git(t, clone, "remote", "add", "origin", origin)
	git(t, clone, "push", "origin", "trunk")
	base := git(t, origin, "rev-parse", "trunk")

	setup := withAgent(fmt.Sprintf("agentFileScopeRoot: %q, tools: [code.search, file.write, git, git.openPR]", clone),
		"policies: {default: {rules: [{tool: git, outcome: allow}]}}")
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		askToFix(c,
			callTool("code_search", `{"query": "total"}`),
			callTool("file_write", `{"path": "total.py", "content": "total = price + tax\n"}`),
			callTool("git", `{"operation": "commit", "message": "Add the tax", "paths": ["total.py"]}`),
			callTool("git", `{"operation": "push"}`),
			callTool("git", `{"operation": "branch", "branch": "--force"}`),
			callTool("git", `{"operation": "branch", "branch": "fix-tax"}`),
			callTool("git_openPR", `{"title": "Add the tax", "base": "fix-tax"}`),
			say("I opened pull request 7."))
		for _, shown := range []string{"price + tax", "push", "git.openPR"} {
			c.Click("ben", c.Want("Approval needed", shown), "Approve")
		}
		c.Want("I opened pull request 7.")

		told := toolResults(c.Model)
		wantParts(t, told[0], `"path":"total.py"`, "price - tax")
		wantParts(t, told[3], "Error: ", "trunk is a base branch")
		wantParts(t, told[4], "Error: ")
		wantParts(t, told[6], "https://forge.test/shop/pull/7")
	}, harness.Slack)

	called, err := os.ReadFile(gh + ".log")
	must(t, err)
	wantJSON(t, []any{git(t, origin, "show", "fix-tax:total.py"), git(t, origin, "rev-parse", "trunk") == base, string(called)},
		`["total = price + tax", true, "pr create --head=fix-tax --title=Add the tax --body-file=- --base=trunk\n"]`)
}

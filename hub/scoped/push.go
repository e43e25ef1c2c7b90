package scoped

import (
	"cmp"
	"context"
	"os/exec"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const remote = "origin"

func (r *repository) push(ctx context.Context) (string, error) {
	branch, _, err := r.publish(ctx, r.call.Text("branch"))
	return "Pushed " + branch + " to " + remote + ".", err
}

// publish pushes a feature branch, by default the current one, under its own
// name. It returns that name and the base branch's, where that is known.
func (r *repository) publish(ctx context.Context, branch string) (pushed, base string, err error) {
	if branch == "" {
		if branch, err = r.text(ctx, "branch", "--show-current"); err != nil {
			return "", "", err
		}
	}
	if checkBranch(branch) != nil || !r.has(ctx, "refs/heads/"+branch) {
		return "", "", guardrails.Errorf(guardrails.Validation, "There is no branch %q to push. Create one with the git operation branch, and commit to it.", branch)
	}
	bases, err := r.remoteBases(ctx)
	if err != nil {
		return "", "", err
	}
	if own := strings.TrimSpace(r.call.Text("base")); own != "" {
		bases = slices.Insert(bases, 0, strings.TrimPrefix(strings.TrimPrefix(own, "refs/heads/"), remote+"/"))
	}
	if slices.ContainsFunc(append(bases, "main", "master"), func(base string) bool { return strings.EqualFold(base, branch) }) {
		return "", "", guardrails.Errorf(guardrails.Forbidden,
			"%s is a base branch, which is never pushed. Create a feature branch with the git operation branch, and push that.", branch)
	}
	// With both sides spelt out, no upstream or push setting can redirect or force it.
	_, err = r.run(ctx, "", "git", "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", remote, "refs/heads/"+branch+":refs/heads/"+branch)
	return branch, cmp.Or(bases...), err
}

// remoteBases asks each place that a push goes to for its default branch, and
// for the branches that only stand for another. The clone's own record may be stale.
func (r *repository) remoteBases(ctx context.Context) (bases []string, err error) {
	addresses, err := r.text(ctx, "remote", "get-url", "--push", "--all", remote)
	if err != nil {
		return nil, err
	}
	for address := range strings.SplitSeq(addresses, "\n") {
		output, err := r.run(ctx, "", "git", "ls-remote", "--symref", "--", address, "HEAD", "refs/heads/*")
		if err != nil {
			return nil, err
		}
		refs := data.Text(output["stdout"])
		if refs == "" {
			return nil, guardrails.Errorf(guardrails.Forbidden, "%s is empty, so the first branch pushed would become its base. A person has to push that one.", remote)
		}
		for line := range strings.SplitSeq(refs, "\n") {
			link, symbolic := strings.CutPrefix(line, "ref: refs/heads/")
			target, name, _ := strings.Cut(link, "\t")
			if symbolic && name == "HEAD" {
				bases = append(bases, target)
			} else if symbolic {
				bases = append(bases, target, strings.TrimPrefix(name, "refs/heads/"))
			}
		}
	}
	return bases, nil
}

var openPRDescription = action.Description{
	Summary: "Push the current feature branch and open a pull request for it. Commit your changes first.",
	Family:  "git",
	Params: []action.Param{
		{Name: "title", Required: true, About: "The pull request's title, in one line."},
		{Name: "body", About: "What was changed and why, in Markdown."},
		baseParam, envParam,
	},
	Outputs: []string{"url", "branch"},
	Gist:    "url",
	Risk:    action.Destructive.Always,
}

func (p programs) openPR(ctx context.Context, s *scope, call action.Call) (data.Object, error) {
	const maxTitle = 256
	title := strings.TrimSpace(call.Text("title"))
	if title == "" || len([]rune(title)) > maxTitle || strings.ContainsAny(title, "\n\x00") {
		return nil, guardrails.Errorf(guardrails.Validation, "title must be one line of 1 to %d characters.", maxTitle)
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return nil, guardrails.Errorf(guardrails.Configuration, "Nothing was pushed, because gh is not on hubbub's PATH. Install the GitHub CLI.")
	}
	r, err := p.open(ctx, s, call)
	if err != nil {
		return nil, err
	}
	branch, base, err := r.publish(ctx, "")
	if err != nil {
		return nil, err
	}
	args := []string{"pr", "create", "--head=" + branch, "--title=" + title, "--body-file=-"}
	if base != "" {
		args = append(args, "--base="+base)
	}
	output, err := r.run(ctx, call.Text("body"), "gh", args...)
	if failure, ok := guardrails.AsError(err); ok {
		failure.Message = branch + " was pushed, but gh failed. " + failure.Message
	}
	printed := data.Text(output["stdout"])
	return data.Object{"url": printed[strings.LastIndex(printed, "\n")+1:], "branch": branch}, err
}

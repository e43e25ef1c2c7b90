package loop

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	defaultTemperature = 0.7
	defaultSteps       = 20
	defaultIterations  = 10
	mostSteps          = 1000
)

var params = []action.Param{
	{Name: "goal", Required: true},
	{Name: "systemPrompt"},
	{Name: "tools", Kind: action.JSON, Pinned: true},
	{Name: "allowHosts", Kind: action.List, Pinned: true},
	{Name: "agentFileScopeRoot", Pinned: true},
	{Name: "temperature"},
	{Name: "maxSteps"},
	{Name: "maxIterations"},
	{Name: "maxTokens"},
	{Name: "maxWaitSeconds"},
	{Name: "tokenBudget"},
	{Name: "verify", Kind: action.Boolean},
	{Name: "verificationPrompt"},
	{Name: "structuredOutput", Kind: action.List},
	{Name: "conversationKey", Pinned: true},
	{Name: "shareConversation", Kind: action.Boolean, Pinned: true},
	{Name: "webSearch", Kind: action.JSON},
}

// options are a step's `with`, read and given their defaults.
type options struct {
	goal, system string
	grants       []grant
	temperature  llm.Temperature
	limits       limits
	maxTokens    int
	maxWait      time.Duration
	verify       bool
	criteria     string
	fields       models.Fields
}

// parseOptions passes over the holes of arguments that are still as written.
func parseOptions(with data.Object, written bool) (options, error) {
	given := action.Call{With: with}
	o := options{
		goal:     strings.TrimSpace(given.Text("goal")),
		system:   strings.TrimSpace(rules + "\n\n" + given.Text("systemPrompt")),
		verify:   with["verify"] != false,
		criteria: strings.TrimSpace(given.Text("verificationPrompt")),
	}
	var fault error
	note := func(err error) { fault = cmp.Or(fault, err) }
	known := func(name string) any {
		if written && isHole(data.JSON(with[name])) {
			return nil
		}
		return with[name]
	}
	whole := func(name string, fallback, least, most int) int {
		n, err := models.Whole(name, known(name), fallback, least, most)
		note(err)
		return n
	}

	if o.goal == "" && (!written || with["goal"] != nil) {
		note(errors.New("goal is empty: say what the agent is to do"))
	}
	o.limits = limits{
		steps:      whole("maxSteps", defaultSteps, 1, mostSteps),
		iterations: whole("maxIterations", defaultIterations, 1, mostSteps),
		tokens:     whole("tokenBudget", 0, 0, math.MaxInt32),
	}
	o.maxTokens = whole("maxTokens", 0, 1, math.MaxInt32)
	o.maxWait = time.Duration(whole("maxWaitSeconds", 0, 1, math.MaxInt32)) * time.Second

	var err error
	o.temperature, err = parseTemperature(known("temperature"))
	note(err)
	o.grants, err = parseGrants(with, written)
	note(err)
	if o.fields, err = models.ParseFields(known("structuredOutput")); err != nil {
		note(fmt.Errorf("in structuredOutput, %w", err))
	}
	note(models.CheckWebSearch(with["webSearch"]))
	return o, fault
}

func parseTemperature(written any) (llm.Temperature, error) {
	if written == nil {
		return llm.Temperature{Value: defaultTemperature}, nil
	}
	if value, err := strconv.ParseFloat(strings.TrimSpace(data.Text(written)), 64); err == nil && 0 <= value && value <= 2 {
		return llm.Temperature{Value: value, Option: "temperature"}, nil
	}
	return llm.Temperature{}, fmt.Errorf("temperature must be a number from 0 to 2, not %.40q", data.Text(written))
}

// findScope returns the folder of the agent's file tools, or nothing.
func findScope(call action.Call) (string, error) {
	root := call.Text("agentFileScopeRoot")
	if root == "" {
		return "", nil
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join(call.Dir, root)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", misconfigured("agentFileScopeRoot is %s, which is not a folder. A relative path starts at the automation's file.", root)
	}
	return filepath.Clean(root), nil
}

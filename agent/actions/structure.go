package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
)

const (
	maxCategories  = 500
	classifyPrompt = "Choose the one category that fits the text best."
	extractPrompt  = "Extract the fields from the material."
)

var classifyDescription = action.Description{
	Summary: "Put a text into one of the given categories.",
	Params: []action.Param{
		{Name: "text", Required: true, About: "What to classify."},
		{Name: "categories", Kind: action.List, Required: true, About: "The names to choose from."},
	},
	Outputs: []string{"category"},
	Gist:    "category",
	Check: func(with data.Object, _ bool) error {
		_, err := categories(action.Call{With: with})
		return err
	},
}

func categories(call action.Call) ([]string, error) {
	var names []string
	listed := call.List("categories")
	if len(listed) == 0 || len(listed) > maxCategories {
		return nil, fmt.Errorf("categories must list 1 to %d names, as in [bug, question]", maxCategories)
	}
	for _, name := range listed {
		if name = strings.TrimSpace(name); name == "" {
			return nil, errors.New("one of the categories is empty")
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

func classify(ctx context.Context, session *models.Session, call action.Call) (action.Result, error) {
	text, err := needed(call, "text")
	if err != nil {
		return action.Result{}, err
	}
	names, err := categories(call)
	if err != nil {
		return action.Result{}, invalid(err)
	}
	schema := `{"type":"object","properties":{"category":{"type":"string","enum":%s}},"required":["category"]}`
	answer, err := structured(ctx, session, call, instructions(call, classifyPrompt), llm.Message{Role: llm.User, Text: text},
		llm.Tool{Name: "classify", Description: "Record the category.", Parameters: fmt.Appendf(nil, schema, data.JSON(names))})
	if err != nil {
		return action.Result{}, err
	}
	if object, ok := models.ObjectIn(answer); ok && object["category"] != nil {
		answer = data.Text(object["category"])
	}
	category, ok := match(answer, names)
	if !ok {
		return action.Result{}, guardrails.Errorf(guardrails.UpstreamLLM,
			"The model answered %s, which is not one of the categories. If none may fit, add one such as \"other\".", quote(call, answer))
	}
	return action.Result{Output: data.Object{"category": category}}, nil
}

// match forgives letter case, quotes and a full stop. It does not look inside a sentence, which may say "not urgent".
func match(answer string, names []string) (string, bool) {
	if answer = strings.TrimSpace(answer); slices.Contains(names, answer) {
		return answer, true
	}
	fold := func(text string) string { return input.Fold(strings.Trim(text, "\"'`“”‘’*. \n")) }
	wanted := fold(answer)
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return fold(name) != wanted })
	if wanted == "" || len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

var extractDescription = action.Description{
	Summary: "Read named values out of text, PDFs or images.",
	Params: []action.Param{
		{Name: "text", About: "The text to read. Give this, files, or both."},
		{Name: "files", Kind: action.List, About: "Paths of PDFs and images in the run's folder."},
		{Name: "prompt", About: "Guidance on what to look for."},
		{Name: "fields", Kind: action.JSON, Required: true,
			About: "A list of objects, each with name, description, type (text, number or boolean) and required."},
		maxTokensParam,
	},
	Scratch: true,
	Check: func(with data.Object, written bool) error {
		if with["text"] == nil && with["files"] == nil {
			return errNothingToRead
		}
		return cmp.Or(models.CheckFields(with["fields"]), checkMaxTokens(with, written))
	},
}

var errNothingToRead = errors.New("there is nothing to read: give text, files, or both")

func extract(ctx context.Context, session *models.Session, call action.Call) (action.Result, error) {
	fields, err := models.ParseFields(call.With["fields"])
	if err != nil {
		return action.Result{}, invalid(err)
	}
	files, err := readFiles(call, "files", "PDF, PNG, JPEG, WebP or GIF", func(llm.File) bool { return true })
	if err != nil {
		return action.Result{}, err
	}
	text := strings.TrimSpace(call.Text("text"))
	if text == "" && len(files) == 0 {
		return action.Result{}, invalid(errNothingToRead)
	}
	material := llm.Message{Role: llm.User, Text: cmp.Or(text, "The material is attached."), Files: files}
	answer, err := structured(ctx, session, call, instructions(call, extractPrompt), material, llm.Tool{
		Name: "extract", Parameters: fields.Schema(),
		Description: "Record the fields. Never guess: if the material does not give a value, leave the field out, or make it null if it is required.",
	})
	if err != nil {
		return action.Result{}, err
	}
	output, err := fields.Read([]byte(answer))
	return action.Result{Output: output}, err
}

// structured returns the arguments with which the model called the tool, or what it wrote in their place.
func structured(ctx context.Context, session *models.Session, call action.Call, system string, material llm.Message, tool llm.Tool) (string, error) {
	reply, err := complete(ctx, session, call, llm.Request{
		System:   system + " Answer by calling the tool " + tool.Name + " once.",
		Messages: []llm.Message{material},
		Tools:    []llm.Tool{tool},
	})
	calls := reply.Message.Calls
	switch {
	case err != nil:
		return "", err
	case reply.Stop == llm.Truncated:
		return "", cutOff()
	case len(calls) == 0:
		return reply.Message.Text, nil
	case slices.ContainsFunc(calls, func(c llm.Call) bool { return !slices.Equal(c.Arguments, calls[0].Arguments) }):
		return "", guardrails.Errorf(guardrails.UpstreamLLM, "The model gave %d answers that differ. Give it one document at a time.", len(calls))
	}
	return string(calls[0].Arguments), nil
}

package main

import (
	"encoding/json"
	"os"
	"reflect"

	"hubbub/cmd/hubbub/app"
	"hubbub/guardrails"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

type schemaCommand struct {
	Of string `arg:"" name:"file" enum:"config,automation" help:"config or automation."`
}

var schemaWords = yamlfile.Words{
	reflect.TypeFor[spec.Risk]():          {string(spec.Read), string(spec.Write), string(spec.Destructive)},
	reflect.TypeFor[guardrails.Outcome](): {"allow", "ask", "deny"},
}

func (c schemaCommand) Run() error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	if c.Of == "config" {
		return encoder.Encode(yamlfile.SchemaOf[app.Config]("hubbub's config", schemaWords))
	}
	return encoder.Encode(spec.Schema(schemaWords))
}

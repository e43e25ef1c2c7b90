package spec

import "hubbub/hub/yamlfile"

// document is an automation's file as it is written.
type document struct {
	Automation
	Inputs    []writtenInput `yaml:"inputs"`
	OnFailure []Step         `yaml:"onFailure"`
	Finally   []Step         `yaml:"finally"`
}

// Schema describes an automation's file to editors.
func Schema(words yamlfile.Words) *yamlfile.Schema {
	schema := yamlfile.SchemaOf[document]("A hubbub automation", words)
	schema.Required = []string{"name", "steps"}
	return schema
}

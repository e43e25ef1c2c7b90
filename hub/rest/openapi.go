package rest

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v4"
)

//go:embed openapi.yaml
var documentSource []byte

var document = sync.OnceValues(func() (parsed map[string]any, err error) {
	err = yaml.Unmarshal(documentSource, &parsed)
	return parsed, err
})

func describeAPI(call) (map[string]any, error) { return document() }

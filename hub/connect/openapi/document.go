// Package openapi turns the operations of an OpenAPI 3.0 or 3.1 document into tools.
package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hubbub/hub/connect/remote"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
)

// document is read as plain JSON, and only as far as requests need. A typed
// loader also resolves every response and example, which takes ten times as long.
type document struct {
	root schema.Node
	key  remote.KeyPlace
	// converted holds each schema that has been referred to, by its reference.
	converted map[string]*definition
}

func parse(text []byte) (*document, error) {
	tree, err := decode(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON or YAML: %w", err)
	}
	d := &document{root: object(tree), converted: map[string]*definition{}}
	switch version := data.Text(d.root["openapi"]); {
	case d.root["swagger"] != nil:
		return nil, errors.New("it is Swagger 2: convert it to OpenAPI 3")
	case version != "3" && !strings.HasPrefix(version, "3."):
		return nil, errors.New("it has no `openapi: 3.x` at its top")
	}
	d.key = d.keyPlace()
	return d, nil
}

func decode(text []byte) (any, error) {
	if tree, err := data.Decode(text); err == nil {
		return tree, nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	keepAsText(&root)
	var tree any
	err := root.Decode(&tree)
	return tree, err
}

// keepAsText stops YAML from making a number of the key 200, or a time of 2026-03-01.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if tag := child.ShortTag(); child.Kind == yaml.ScalarNode && (isKey && tag != "!!merge" || tag == "!!timestamp") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}

// keyPlace returns where the document wants an API key.
func (d *document) keyPlace() remote.KeyPlace {
	schemes := object(object(d.root["components"])["securitySchemes"])
	var names []string
	for _, requirement := range list(d.root["security"]) {
		names = append(names, keys(object(requirement))...)
	}
	for _, name := range append(names, keys(schemes)...) {
		switch scheme := object(schemes[name]); {
		case scheme["type"] != "apiKey":
		case scheme["in"] == "header":
			return remote.KeyPlace{Header: data.Text(scheme["name"])}
		case scheme["in"] == "query":
			return remote.KeyPlace{Query: data.Text(scheme["name"])}
		}
	}
	return remote.KeyPlace{}
}

// server returns the document's first server, which may be relative to where the document is.
func (d *document) server(location string) (string, error) {
	address := "/"
	if servers := list(d.root["servers"]); len(servers) > 0 {
		first := object(servers[0])
		address = data.Text(first["url"])
		for name, variable := range object(first["variables"]) {
			address = strings.ReplaceAll(address, "{"+name+"}", data.Text(object(variable)["default"]))
		}
	}
	base, _ := url.Parse(location)
	resolved, err := cmp.Or(base, &url.URL{}).Parse(address)
	if err != nil || !remote.IsURL(resolved.String()) {
		return "", errors.New("it names no server: give the API's address as the connection's url")
	}
	return resolved.String(), nil
}

// follow returns what a reference points to.
func (d *document) follow(ref string) (any, error) {
	if !strings.HasPrefix(ref, "#") {
		return nil, fmt.Errorf("it refers to %s, outside the document: bundle the document into one file", ref)
	}
	if target := schema.Follow(ref, d.root); target != nil {
		return target, nil
	}
	return nil, fmt.Errorf("it refers to %s, which the document lacks", ref)
}

// resolve returns a path, a parameter or a body, any of which may be a reference.
func (d *document) resolve(value any) (_ schema.Node, err error) {
	const mostHops = 20
	for range mostHops {
		ref, isRef := object(value)["$ref"].(string)
		if !isRef {
			return object(value), nil
		}
		if value, err = d.follow(ref); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its references go round in a circle")
}

func object(value any) schema.Node {
	node, _ := value.(schema.Node)
	return node
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func keys(node schema.Node) []string { return slices.Sorted(maps.Keys(node)) }

package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/connect/remote"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
)

// Where an argument goes, besides OpenAPI's own path, query and header.
const (
	inBody    = "body"  // one property of the body
	wholeBody = "whole" // a body that has no named properties
)

const formType = "application/x-www-form-urlencoded"

// operation is one method of one path.
type operation struct {
	web          *remote.Web
	key          remote.KeyPlace
	method, base string
	path         string
	mediaType    string
	needsBody    bool
	arguments    []argument
}

type argument struct {
	name     string // as authors write it
	wire, in string // as the server knows it
	required bool
	style    string
	explode  bool
	node     any
}

var methods = []string{"get", "head", "post", "put", "patch", "delete", "options"}

func (d *document) tools(web *remote.Web, base string) (tools []remote.Tool, err error) {
	paths := object(d.root["paths"])
	for _, path := range keys(paths) {
		if !strings.HasPrefix(path, "/") { // an extension; and joined to the base, it could change the host
			continue
		}
		item, err := d.resolve(paths[path])
		if err != nil {
			return nil, fmt.Errorf("at the path %s, %w", path, err)
		}
		for _, method := range methods {
			if written := object(item[method]); written != nil {
				op := &operation{web: web, key: d.key, method: strings.ToUpper(method), base: strings.TrimRight(base, "/"), path: path}
				tools = append(tools, d.tool(op, written, list(item["parameters"])))
			}
		}
	}
	return tools, nil
}

var notWord = regexp.MustCompile(`\W+`)

func (d *document) tool(op *operation, written schema.Node, shared []any) remote.Tool {
	summary := data.Text(written["summary"])
	tool := remote.Tool{
		Name:  cmp.Or(data.Text(written["operationId"]), strings.Trim(notWord.ReplaceAllString(strings.ToLower(op.method)+op.path, "_"), "_")),
		Title: summary, Description: cmp.Or(data.Text(written["description"]), summary, op.method+" "+op.path),
		Risk: action.Destructive, Call: op.call,
	}
	if op.method == http.MethodGet || op.method == http.MethodHead {
		tool.Risk = action.Read
	}
	var used definition
	parametersErr := d.addParameters(op, slices.Concat(list(written["parameters"]), shared), &used)
	bodyErr := d.addBody(op, written["requestBody"], &used)
	defs, refsErr := used.gather()
	tool.Arguments, tool.Unusable = op.schema(defs), cmp.Or(parametersErr, bodyErr, refsErr)
	return tool
}

// managed headers are set by hubbub or by HTTP itself, whatever a document lists.
var managed = []string{"accept", "content-type", "content-length", "authorization", "host"}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

func (d *document) addParameters(op *operation, parameters []any, used *definition) error {
	for _, hole := range placeholder.FindAllString(op.path, -1) { // in case the document forgets one
		parameters = append(parameters, schema.Node{"name": strings.Trim(hole, "{}"), "in": "path", "schema": schema.Node{"type": "string"}})
	}
	for _, written := range parameters {
		p, err := d.resolve(written)
		if err != nil {
			return err
		}
		arg := argument{wire: data.Text(p["name"]), in: data.Text(p["in"]), style: data.Text(p["style"])}
		overridden := slices.ContainsFunc(op.arguments, func(a argument) bool { return a.wire == arg.wire && a.in == arg.in })
		if overridden || !op.takes(arg) {
			continue
		}
		arg.required = p["required"] == true || arg.in == "path"
		arg.explode = p["explode"] == true || p["explode"] == nil && cmp.Or(arg.style, "form") == "form"
		node := p["schema"]
		for _, media := range object(p["content"]) { // it has one entry at most
			node, arg.style = object(media)["schema"], asJSON
		}
		arg.node = described(d.convert(node, used), p["description"])
		op.add(arg)
	}
	return nil
}

func (op *operation) takes(arg argument) bool {
	if arg.in == "header" && slices.Contains(managed, strings.ToLower(arg.wire)) {
		return false
	}
	return arg.in == "path" || (arg.in == "query" || arg.in == "header") && !op.web.Supplies(arg.wire, op.key)
}

func (d *document) addBody(op *operation, written any, used *definition) error {
	body, err := d.resolve(written)
	content := object(body["content"])
	if len(content) == 0 {
		return err
	}
	op.mediaType = slices.MinFunc(keys(content), func(a, b string) int { return rank(a) - rank(b) })
	op.needsBody = body["required"] == true
	node := d.convert(object(content[op.mediaType])["schema"], used)
	if strings.Contains(op.mediaType, "*") {
		op.mediaType = "application/json"
	}
	switch rank(op.mediaType) {
	case multipart:
		return errors.New("it takes a multipart body, which hubbub does not send")
	case other:
		node = schema.Node{"type": "string"}
	}
	defs, _ := used.gather() // the caller reports its faults
	shape := schema.ShapeOf(node, schema.Node{"$defs": defs})
	properties := shape.Properties()
	if len(properties) == 0 || len(shape.Types) > 0 && !slices.Contains(shape.Types, "object") {
		op.add(argument{wire: "body", in: wholeBody, required: op.needsBody && !shape.Only("object"), node: described(node, body["description"])})
		return nil
	}
	for _, p := range properties {
		// Many documents forget to mark a body as required, but without its required properties there is none to send.
		op.add(argument{wire: p.Name, in: inBody, required: p.Required && body["required"] != false, node: described(p.Node, nil)})
	}
	return nil
}

// Kinds of body, in order of preference.
const (
	plainJSON = iota
	otherJSON
	form
	other
	multipart
)

func rank(mediaType string) int {
	switch name, _, _ := strings.Cut(strings.ToLower(mediaType), ";"); {
	case name == "application/json":
		return plainJSON
	case strings.HasSuffix(name, "json") && !strings.HasSuffix(name, "ndjson"):
		return otherJSON
	case name == formType:
		return form
	case strings.HasPrefix(name, "multipart/"):
		return multipart
	}
	return other
}

// add names an argument. One whose name is taken has its place put in front: body_id.
func (op *operation) add(arg argument) {
	arg.name = arg.wire
	for slices.ContainsFunc(op.arguments, func(a argument) bool { return strings.EqualFold(a.name, arg.name) }) {
		arg.name = arg.in + "_" + arg.name
	}
	op.arguments = append(op.arguments, arg)
}

func (op *operation) schema(defs schema.Node) *schema.Schema {
	properties, required := schema.Node{}, []any{}
	for _, arg := range op.arguments {
		if properties[arg.name] = arg.node; arg.required {
			required = append(required, arg.name)
		}
	}
	root := schema.Node{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	if len(defs) > 0 {
		root["$defs"] = defs
	}
	return schema.New(root)
}

// Package yamlfile reads the config and automation files strictly, and reports
// every fault with its line. It decodes from the syntax tree because YAML's own
// rules change what people wrote: 0123 into 83, and 2026-03-01 into a time.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Limits of one file.
const (
	MaxBytes = 1 << 20
	maxDepth = 64
	// These are counted through aliases, which can multiply them.
	maxHoles = 10_000
	maxNodes = 200_000 // keys and values
	maxText  = 8 << 20

	maxFaults = 100
)

// File is a parsed file and the faults found in it so far.
type File struct {
	Name   string
	Faults Faults
	// Expand, if set, rewrites each scalar value before it is read.
	Expand func(string) (string, error)

	root *yaml.Node
	// keys has the places in each mapping, merged ones too, by their keys in lower case.
	keys               map[*yaml.Node]map[string]Place
	nodes, text, holes int
	overLimit          bool
}

// Decode reads source, which is YAML or JSON, into the struct that into points
// to. It reports whether the text could be parsed at all.
func (f *File) Decode(source []byte, into any) bool {
	f.root = &yaml.Node{}
	if len(source) > MaxBytes {
		f.Root().Faultf("the file is over the limit of %d bytes", MaxBytes)
		return false
	}
	source = asYAML(source)
	target := reflect.ValueOf(into).Elem()
	parsed := f.parse(source, target)
	if len(f.Faults) > 0 && f.blamePasting(source, target.Type()) {
		return false
	}
	return parsed
}

func (f *File) parse(source []byte, into reflect.Value) bool {
	f.root, f.keys = &yaml.Node{}, map[*yaml.Node]map[string]Place{}
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			f.syntaxFault(source, err)
			return false
		}
		switch {
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case f.root.Kind != 0:
			f.at(document.Content[0]).Faultf("a second document starts here: a file holds one")
		default:
			f.root = document.Content[0]
		}
	}
	if f.root.Kind != 0 {
		f.decode(f.root, into, 0)
	}
	return !f.overLimit
}

func (f *File) syntaxFault(source []byte, err error) {
	fault := Fault{File: f.Name, Message: err.Error()}
	if located, ok := errors.AsType[*yaml.LoadError](err); ok {
		fault.Line, fault.Message = located.Mark.Line, "not valid YAML or JSON: "+located.Message
		lines := strings.Split(string(source), "\n")
		switch line := lines[min(max(fault.Line, 1), len(lines))-1]; {
		case located.Stage == yaml.ReaderStage:
			fault.Line = 1 + bytes.Count(source[:min(located.Mark.Index, len(source))], []byte("\n"))
			fault.Message += "; save the file as plain text in UTF-8"
		case strings.Contains(line, "{{") || strings.Contains(line, "${"):
			fault.Message += "; " + quoteHint
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			fault.Message += "; indent with spaces, not tabs"
		case strings.Count(line, ": ") > 1:
			fault.Message += `; a value with ": " in it needs quotes`
		}
	}
	f.Faults = append(f.Faults, fault)
}

const quoteHint = `put quotes around a value with braces in it, as in "{{ inputs.name }}" or "${NAME}"`

// Place is a spot in a file, for faults that are found after decoding.
type Place struct {
	file *File
	node *yaml.Node
	line int
}

// Root returns the place of the whole document.
func (f *File) Root() Place { return f.at(f.root) }

func (f *File) at(node *yaml.Node) Place { return Place{f, resolve(node), node.Line} }

// Key returns the place of a key below p, or p's line if it was not written.
func (p Place) Key(path ...string) Place {
	for _, name := range path {
		next, written := p.file.keys[p.node][strings.ToLower(name)]
		if !written {
			next = Place{p.file, &yaml.Node{}, p.line}
		}
		p = next
	}
	return p
}

// Index returns the place of a list's item.
func (p Place) Index(i int) Place {
	if p.node.Kind == yaml.SequenceNode && i < len(p.node.Content) {
		return p.file.at(p.node.Content[i])
	}
	return p
}

// Written reports whether the file has this place.
func (p Place) Written() bool { return p.node.Kind != 0 }

// Faulty reports whether this line has a fault already, so that one mistake is named once.
func (p Place) Faulty() bool {
	return slices.ContainsFunc(p.file.Faults, func(f Fault) bool { return f.Line == p.line && !f.Warning })
}

// Faultf records a fault here.
func (p Place) Faultf(format string, args ...any) { p.add(false, format, args) }

// Warnf records a warning here.
func (p Place) Warnf(format string, args ...any) { p.add(true, format, args) }

func (p Place) add(warning bool, format string, args []any) {
	switch f := p.file; {
	case warning && len(f.Faults) >= maxFaults/2: // advice must not crowd out the faults
	case len(f.Faults) < maxFaults:
		f.Faults = append(f.Faults, Fault{f.Name, p.line, shorten(fmt.Sprintf(format, args...)), warning})
	case len(f.Faults) == maxFaults:
		f.Faults = append(f.Faults, Fault{File: f.Name, Message: "there are more faults than these: mend them and check again"})
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

package yamlfile

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
)

var (
	fence = regexp.MustCompile("^(```|~~~)")
	// hardSpace finds a non-breaking space in the indentation, or on either side of a key's colon.
	hardSpace = regexp.MustCompile(`^[ -]*[\x{A0}\x{202F}]|[\x{A0}\x{202F}]:|: *[\x{A0}\x{202F}]`)
	anySpace  = regexp.MustCompile(`[\x{A0}\x{202F}]`)
)

// blamePasting names what copying from a web page or a chat left in a file, in
// place of the baffling faults that follow from it. Both can be meant as text, so
// they are blamed only if the file reads better without them.
func (f *File) blamePasting(source []byte, into reflect.Type) bool {
	var causes Faults
	var clean []byte
	for i, line := range bytes.SplitAfter(source, []byte("\n")) {
		switch {
		case fence.Match(line):
			causes = append(causes, Fault{File: f.Name, Line: i + 1, Message: "this is a Markdown code fence, which is not YAML: delete the line"})
			line = []byte("\n")
		case hardSpace.Match(line):
			causes = append(causes, Fault{File: f.Name, Line: i + 1, Message: "this line has a non-breaking space, which YAML does not take for a space: type a plain one"})
			line = anySpace.ReplaceAll(line, []byte(" "))
		}
		clean = append(clean, line...)
	}
	if causes == nil {
		return false
	}
	trial := File{Name: f.Name, Expand: f.Expand}
	parsed := trial.parse(clean, reflect.New(into).Elem())
	if !parsed || f.root.Kind != 0 && len(trial.Faults) >= len(f.Faults) {
		return false
	}
	f.Faults = slices.Concat(causes[:min(len(causes), maxFaults)], trial.Faults)
	return true
}

package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Fault is something wrong in a file.
type Fault struct {
	File    string
	Line    int // 0 if it concerns the whole file
	Message string
	Warning bool // advice that does not keep the file from being used
}

func (f Fault) String() string {
	if f.Warning {
		return f.place() + ": warning: " + f.Message
	}
	return f.place() + ": " + f.Message
}

func (f Fault) place() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

// Faults is everything found wrong, so that it can all be mended at once.
type Faults []Fault

// Err returns the faults that are not warnings, or nil if there are none.
func (fs Faults) Err() error {
	if errs := slices.DeleteFunc(slices.Clone(fs), func(f Fault) bool { return f.Warning }); len(errs) > 0 {
		return errs
	}
	return nil
}

// Folded gives each warning once, with the other places that it goes for.
func (fs Faults) Folded() (folded Faults) {
	places := map[string][]string{} // by message
	for _, f := range fs {
		if !f.Warning || places[f.Message] == nil {
			folded = append(folded, f)
		}
		if f.Warning {
			places[f.Message] = append(places[f.Message], f.place())
		}
	}
	for i, f := range folded {
		if all := places[f.Message]; f.Warning && len(all) > 1 {
			folded[i].Message += " (also " + strings.Join(all[1:], ", ") + ")"
		}
	}
	return folded
}

// Error lists the faults by file and line.
func (fs Faults) Error() string {
	sorted := slices.SortedStableFunc(slices.Values(fs), func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	lines := make([]string, len(sorted))
	for i, f := range sorted {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// shorten cuts the middle out of a long text. In a message, that is the value which it quotes.
func shorten(text string) string {
	const kept = 300
	if len(text) <= 2*kept {
		return text
	}
	return strings.ToValidUTF8(text[:kept]+"…"+text[len(text)-kept:], "")
}

// Suggest names the known word nearest to a wrong one, or all of them if none is near.
func Suggest(wrong string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	wrong, known = shorten(wrong), slices.Sorted(slices.Values(known))
	distance := func(word string) int {
		return levenshtein.ComputeDistance(strings.ToLower(wrong), strings.ToLower(word))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(nearest)/2) || len(known) > 25 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}

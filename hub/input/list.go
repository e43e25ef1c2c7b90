package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	listSeparator = regexp.MustCompile(`(?i)[\s\p{Zs}]*[,\n][\s\p{Zs}]*(?:and[\s\p{Zs}]+)?|[\s\p{Zs}]+and[\s\p{Zs}]+`)
	urlStart      = regexp.MustCompile(`^(?i)https?://`)
)

func asList(raw any) ([]any, bool) {
	if texts, ok := raw.([]string); ok {
		items := make([]any, len(texts))
		for i, text := range texts {
			items[i] = text
		}
		return items, true
	}
	items, ok := raw.([]any)
	return items, ok
}

func (s Spec) parseList(raw any, c Context) (any, error) {
	s.folded = foldAll(s.Options)
	items, isList := asList(raw)
	if text, ok := raw.(string); ok {
		var err error
		if items, err = s.split(text, c); err != nil {
			return nil, err
		}
	} else if !isList {
		items = []any{raw}
	}
	if len(items) > maxItems {
		return nil, errTooManyItems
	}
	if len(items) == 0 && s.Required {
		return nil, fmt.Errorf("The list is empty. Give %s.", s.Hint())
	}
	values := make([]any, len(items))
	for i, item := range items {
		var err error
		if values[i], err = s.parseOne(item, c); err != nil {
			return nil, err
		}
	}
	return values, nil
}

var errTooManyItems = fmt.Errorf("The list is too long. Give at most %d values.", maxItems)

// split cuts text at commas, line ends and "and", except where they are part of one value.
func (s Spec) split(text string, c Context) ([]any, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	text = strings.TrimSpace(text)
	cuts := append(listSeparator.FindAllStringIndex(text, -1), []int{len(text), len(text)})
	var items []any
	for start := 0; len(cuts) > 0; {
		last := s.lastCutOfItem(text, start, cuts, c)
		item := text[start:cuts[last][0]]
		if s.Type == Number && last > 0 && !strings.Contains(item, ",0") {
			return nil, fmt.Errorf("%s could be one number or several. Put a space after each comma, or drop the commas.", quote(item))
		}
		if item != "" {
			items = append(items, item)
		}
		if len(items) > maxItems {
			return nil, errTooManyItems
		}
		start, cuts = cuts[last][1], cuts[last+1:]
	}
	return items, nil
}

// lastCutOfItem finds the cut that ends the item at start: "March 3, 2026" and "Research and Development" span two.
func (s Spec) lastCutOfItem(text string, start int, cuts [][]int, c Context) int {
	switch s.Type {
	case URL:
		return slices.IndexFunc(cuts, func(cut []int) bool {
			return text[cut[0]:cut[1]] != "," || urlStart.MatchString(text[cut[1]:])
		})
	case Choice, Date, Month, Number:
		const mostCuts = 5
		unbounded := Spec{Type: s.Type, folded: s.folded}
		for last := min(mostCuts, len(cuts)-1); last > 0; last-- {
			if _, err := unbounded.read(text[start:cuts[last][0]], c); err == nil {
				return last
			}
		}
	}
	return 0
}

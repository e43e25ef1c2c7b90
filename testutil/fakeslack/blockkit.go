package fakeslack

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	maxMarkdown      = 12_000
	unlimited        = 1 << 30
)

// rule checks one JSON value. Its error reads on from the value's path: "[2].text: is missing".
type rule func(v any) error

// shape holds the rules for an object's keys. A key that ends in ? may be absent.
type shape map[string]rule

var (
	option  = shape{"text": anyText(75), "value": chars(75), "description?": anyText(75)}.check
	choice  = shape{"text": plainText(75), "value": chars(75), "description?": plainText(75)}.check
	confirm = shape{"title": plainText(100), "text": anyText(300), "confirm": plainText(30), "deny": plainText(30)}.check
	image   = shape{"alt_text": chars(2000), "image_url": chars(3000)}
	menu    = shape{
		"options?":       list(1, 100, choice),
		"option_groups?": list(1, 100, shape{"label": plainText(75), "options": list(1, 100, choice)}.check),
	}

	elementShapes = map[string]shape{
		"button":              {"text": plainText(75), "value?": chars(2000), "url?": chars(3000), "style?": oneOf("primary", "danger")},
		"overflow":            {"options": list(1, 5, choice)},
		"image":               image,
		"static_select":       menu,
		"multi_static_select": menu,
		"radio_buttons":       {"options": list(1, 10, option)},
		"checkboxes":          {"options": list(1, 10, option)},
		"datepicker":          {"initial_date?": date},
		"users_select":        {"initial_user?": chars(255)},
		"plain_text_input":    {"initial_value?": chars(3000), "min_length?": upTo(3000), "max_length?": upTo(3000)},
		"number_input":        {"is_decimal_allowed": oneOf(true, false), "initial_value?": chars(3000)},
		"email_text_input":    {"initial_value?": chars(3000)},
		"url_text_input":      {"initial_value?": chars(3000)},
	}
	pickers = []string{"static_select", "multi_static_select", "radio_buttons", "checkboxes", "datepicker", "users_select"}

	blockShapes = map[string]shape{
		"divider": {},
		"header":  {"text": plainText(150)},
		"section": {
			"text?": anyText(3000), "fields?": list(1, 10, anyText(2000)),
			"accessory?": element(pickers, "button", "overflow", "image"),
		},
		"context": {"elements": list(1, 10, contextElement)},
		"actions": {"elements": list(1, 25, element(pickers, "button", "overflow"))},
		"input": {
			"label": plainText(2000), "hint?": plainText(2000),
			"element": element(pickers, "plain_text_input", "number_input", "email_text_input", "url_text_input"),
		},
		"image":     image,
		"markdown":  {"text": chars(maxMarkdown)},
		"rich_text": {"elements": list(1, unlimited, shape{"elements": list(1, unlimited, shape{"text?": chars(unlimited)}.check)}.check)},
	}
)

func checkBlocks(blocks any, limit int) error {
	if err := list(0, limit, checkBlock)(blocks); err != nil {
		return err
	}
	all, markdown := children(object{"blocks": blocks}, "blocks"), 0
	for _, block := range all {
		if block["type"] == "markdown" {
			markdown += utf8.RuneCountInString(str(block, "text"))
		}
	}
	if markdown > maxMarkdown {
		return fmt.Errorf(": %d characters of markdown, over %d", markdown, maxMarkdown)
	}
	return distinct(all, "block_id")
}

func checkBlock(v any) error {
	block, _ := v.(object)
	rules, ok := blockShapes[str(block, "type")]
	switch {
	case !ok:
		return fmt.Errorf(": unknown block type %q", str(block, "type"))
	case block["type"] == "section" && block["text"] == nil && block["fields"] == nil:
		return errors.New(": a section needs text or fields")
	}
	return errors.Join(rules.check(block), shape{"block_id?": chars(255)}.check(block), distinct(controls(block), "action_id"))
}

func checkView(view object, viewType string) error {
	rules := shape{
		"type": oneOf(viewType), "callback_id?": blankOr(chars(255)), "private_metadata?": blankOr(chars(3000)),
		"blocks": func(v any) error { return checkBlocks(v, maxViewBlocks) },
	}
	if viewType == "modal" {
		rules["title"], rules["submit?"], rules["close?"] = plainText(24), plainText(24), plainText(24)
		if len(inputs(view)) > 0 && view["submit"] == nil {
			return errors.New(": a modal with inputs needs submit")
		}
	}
	if slices.ContainsFunc(children(view, "blocks"), func(b object) bool { return b["type"] == "markdown" }) {
		return errors.New(": markdown blocks are for messages only")
	}
	return rules.check(view)
}

// element allows the element types given.
func element(types []string, more ...string) rule {
	common := shape{"action_id?": chars(255), "placeholder?": plainText(150), "confirm?": confirm}
	return func(v any) error {
		e, _ := v.(object)
		kind := str(e, "type")
		if !slices.Contains(types, kind) && !slices.Contains(more, kind) {
			return fmt.Errorf(": element type %q is not allowed here", kind)
		}
		offered := options(e)
		if strings.HasSuffix(kind, "static_select") && len(offered) == 0 {
			return errors.New(".options: is missing")
		}
		for _, initial := range children(e, "initial_option", "initial_options") {
			if !slices.ContainsFunc(offered, func(o object) bool { return reflect.DeepEqual(o, initial) }) {
				return fmt.Errorf(": initial option %q is not among the options", str(initial, "value"))
			}
		}
		return errors.Join(elementShapes[kind].check(e), common.check(e), distinct(offered, "value"))
	}
}

func contextElement(v any) error {
	if e, _ := v.(object); e["type"] == "image" {
		return image.check(e)
	}
	return anyText(3000)(v)
}

func (s shape) check(v any) error {
	o, ok := v.(object)
	if !ok {
		return errors.New(": is not an object")
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		key, optional := strings.CutSuffix(name, "?")
		if o[key] != nil {
			if err := s[name](o[key]); err != nil {
				return fmt.Errorf(".%s%w", key, err)
			}
		} else if !optional {
			return fmt.Errorf(".%s: is missing", key)
		}
	}
	return nil
}

func list(least, most int, each rule) rule {
	return func(v any) error {
		items, ok := v.([]any)
		if !ok {
			return errors.New(": is not a list")
		}
		if len(items) < least || len(items) > most {
			return fmt.Errorf(": has %d items, not %d to %d", len(items), least, most)
		}
		for i, item := range items {
			if err := each(item); err != nil {
				return fmt.Errorf("[%d]%w", i, err)
			}
		}
		return nil
	}
}

func plainText(limit int) rule {
	return shape{"type": oneOf("plain_text"), "text": chars(limit), "verbatim?": oneOf()}.check
}

func anyText(limit int) rule {
	plain, mrkdwn := plainText(limit), shape{"text": chars(limit), "emoji?": oneOf()}
	return func(v any) error {
		if text, _ := v.(object); text["type"] == "mrkdwn" {
			return mrkdwn.check(v)
		}
		return plain(v)
	}
}

func chars(limit int) rule {
	return func(v any) error {
		text, _ := v.(string)
		if n := utf8.RuneCountInString(text); n == 0 || n > limit {
			return fmt.Errorf(": has %d characters, not 1 to %d", n, limit)
		}
		return nil
	}
}

func blankOr(otherwise rule) rule {
	return func(v any) error {
		if v == "" {
			return nil
		}
		return otherwise(v)
	}
}

func oneOf(allowed ...any) rule {
	return func(v any) error {
		if !slices.Contains(allowed, v) {
			return fmt.Errorf(": %v is not allowed here", v)
		}
		return nil
	}
}

func upTo(limit float64) rule {
	return func(v any) error {
		if n, ok := v.(float64); !ok || n < 0 || n > limit {
			return fmt.Errorf(": %v is not 0 to %v", v, limit)
		}
		return nil
	}
}

func date(v any) error {
	text, _ := v.(string)
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return fmt.Errorf(": %q is not a YYYY-MM-DD date", text)
	}
	return nil
}

func distinct(objects []object, key string) error {
	seen := map[string]bool{}
	for _, o := range objects {
		id := str(o, key)
		if id != "" && seen[id] {
			return fmt.Errorf(": %s %q is used twice", key, id)
		}
		seen[id] = true
	}
	return nil
}

// controls returns the interactive elements of a block.
func controls(block object) []object {
	if block["type"] == "actions" {
		return children(block, "elements")
	}
	return slices.DeleteFunc(children(block, "accessory", "element"), func(e object) bool { return e["type"] == "image" })
}

func inputs(view object) []object {
	return slices.DeleteFunc(children(view, "blocks"), func(b object) bool { return b["type"] != "input" })
}

func options(element object) []object {
	all := children(element, "options")
	for _, group := range children(element, "option_groups") {
		all = append(all, children(group, "options")...)
	}
	return all
}

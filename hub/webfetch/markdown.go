package webfetch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The converter repeats its work at each level of nesting and fills in every
// cell that a table spans, so without these a small page could take gigabytes.
const (
	maxNodes   = 30_000
	maxText    = 2 * maxContent
	maxIndent  = 8
	maxCells   = 1_000_000
	maxColumns = 1000
)

// markdown converts a page, or the start of a long one, making its links absolute.
func markdown(source, address string) (text string, cut bool, err error) {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", false, err
	}
	var p pruner
	p.prune(document, 0)
	converted, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(document, converter.WithDomain(address))
	return string(converted), p.cut, err
}

// pruner counts what it has kept of a page.
type pruner struct {
	nodes, text, cells int
	cut                bool
}

var (
	unread    = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Svg, atom.Template}
	printed   = []string{"href", "src", "alt", "title"}
	indenting = []atom.Atom{atom.Blockquote, atom.Ul, atom.Ol}
)

func (p *pruner) prune(node *html.Node, indent int) {
	p.nodes++
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Val, "data:") })
	for _, a := range node.Attr {
		if slices.Contains(printed, a.Key) {
			p.text = min(p.text+len(a.Val), maxText)
		}
	}
	if node.Type == html.TextNode && strings.TrimSpace(node.Data) != "" {
		kept := start(node.Data, maxText-p.text)
		node.Data, p.text, p.cut = kept, p.text+len(kept), len(kept) < len(node.Data)
	}
	if slices.Contains(indenting, node.DataAtom) {
		if indent++; indent > maxIndent {
			flatten(node)
		}
	}
	for _, child := range slices.Collect(node.ChildNodes()) {
		if p.cut = p.cut || p.nodes >= maxNodes || p.text == maxText; p.cut || slices.Contains(unread, child.DataAtom) {
			node.RemoveChild(child)
		} else {
			p.prune(child, indent)
		}
	}
	if node.DataAtom == atom.Table {
		if rows, columns := extent(node); columns > maxColumns || p.cells+rows*columns > maxCells {
			flatten(node)
		} else {
			p.cells += rows * columns
		}
	}
}

// flatten keeps an element's content and drops its layout.
func flatten(node *html.Node) { node.Data, node.DataAtom = "div", atom.Div }

// extent returns the most rows and columns that a table can fill.
func extent(table *html.Node) (rows, columns int) {
	var width, hanging, tallest int
	for node := range table.Descendants() {
		switch node.DataAtom {
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			across, down := span(node, "colspan"), span(node, "rowspan")
			width, tallest = width+across, max(tallest, down)
			columns = max(columns, width)
			if down > 1 {
				hanging += across
			}
		}
	}
	return rows + tallest, columns + hanging
}

func span(cell *html.Node, name string) int {
	for _, a := range cell.Attr {
		if a.Key == name {
			n, _ := strconv.Atoi(a.Val)
			return min(max(n, 1), maxCells)
		}
	}
	return 1
}

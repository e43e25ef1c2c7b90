package console

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/url"
	"path"
	"strings"
	"sync"

	"hubbub/hub/people"
)

var (
	//go:embed static
	static embed.FS
	//go:embed pages
	sources embed.FS
)

// pages holds each page by its file's name, joined with the layout and the shared parts.
var pages = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").
		Funcs(template.FuncMap{"words": words, "segment": url.PathEscape}).
		ParseFS(sources, "pages/layout.html", "pages/parts.html"))
	files, _ := fs.Glob(sources, "pages/*.html") // the pattern is well formed
	all := map[string]*template.Template{}
	for _, file := range files {
		all[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(sources, file))
	}
	return all
})

// words spells an identifier such as awaiting_approval for people.
func words(identifier any) string {
	return strings.ReplaceAll(fmt.Sprint(identifier), "_", " ")
}

// A frame is what the layout needs around a page.
type frame struct {
	Title, Person, Section string
	Admin                  bool
	Page                   any
}

func (v *visit) render(status int, page, title string, content any) error {
	f := frame{Title: title, Person: v.who.Name, Page: content}
	f.Section, _, _ = strings.Cut(strings.TrimPrefix(v.r.URL.Path, Root), "/")
	if f.Person != "" && v.who.Only == nil {
		f.Admin, _ = v.hub.People.Among(v.r.Context(), v.who.Person, []string{people.Admins}, people.Recent) // it decides only on a link
	}
	var html bytes.Buffer
	if err := pages()[page].Execute(&html, f); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // fails only if the browser has gone
	return nil
}

func (v *visit) attach(name, contentType string) {
	v.w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// paging links to the other pages of a list, with the same filters.
type paging struct{ First, Next string }

func (v *visit) paging(next string) (p paging) {
	query := v.r.URL.Query()
	if query.Has("after") {
		query.Del("after")
		p.First = v.r.URL.Path + "?" + query.Encode()
	}
	if next != "" {
		query.Set("after", next)
		p.Next = v.r.URL.Path + "?" + query.Encode()
	}
	return p
}

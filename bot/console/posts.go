package console

import (
	"io"
	"strconv"

	"hubbub/hub"
	"hubbub/store"
)

// A post is what a chat.post step said. A run that was started here has no thread to say it in.
type post struct {
	N     int
	Text  string
	Files []string
}

// posts leaves out the private ones, which are for the requester's chat alone.
func (v *visit) posts(tx *store.Tx, view hub.View) (posts []post, err error) {
	for n := range view.Posts {
		said, err := view.Post(tx, n)
		if err != nil {
			return nil, err
		}
		p := post{N: n, Text: v.mask(said.Text)}
		for _, file := range said.Files {
			p.Files = append(p.Files, file.Name)
		}
		if !said.Private && (p.Text != "" || p.Files != nil) {
			posts = append(posts, p)
		}
	}
	return posts, nil
}

func (v *visit) downloadFile() error {
	tx := v.reads()
	view, err := v.hub.Run(tx, v.who.Person, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	n, err := strconv.Atoi(v.r.PathValue("post"))
	if err != nil {
		return v.notFound()
	}
	said, err := view.Post(tx, n)
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(v.r.PathValue("file"))
	if err != nil || said.Private || i < 0 || i >= len(said.Files) {
		return v.notFound()
	}
	v.attach(said.Files[i].Name, "application/octet-stream")
	_, _ = io.WriteString(v.w, v.mask(string(said.Files[i].Content))) // fails only if the browser has gone
	return nil
}

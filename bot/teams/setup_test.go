package teams_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"strings"
	"testing"

	"hubbub/bot/teams"
	"hubbub/hub/yamlfile"
	"hubbub/testutil/faketeams"
)

func TestCheck(t *testing.T) {
	const ids = "appId: " + faketeams.AppID + "\ntenantId: " + faketeams.TenantID + "\n"
	for source, want := range map[string]string{
		ids + "appPassword: s3cret":                       "",
		ids + "appPassword: " + ana:                       "not its Secret ID",
		ids + "appPassword: s3cret\ntokenUrl: login.test": "tokenUrl must be an https:// URL",
		"appId: hubbub":                                   "Application (client) ID",
		"tenantId: example.com":                           "Directory (tenant) ID",
	} {
		var config teams.Config
		file := yamlfile.File{Name: "hubbub.yaml"}
		file.Decode([]byte(source), &config)
		config.Check(file.Root())
		if got := file.Faults.Error(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestVerifyNamesWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(*rig){
		"<nil>":                func(r *rig) { r.config.AppID = strings.ToUpper(r.config.AppID) },
		"teams.appId":          func(r *rig) { r.config.AppID = ana },
		"teams.appPassword":    func(r *rig) { r.config.AppPassword = "stale" },
		"teams.tenantId":       func(r *rig) { r.config.TokenURL = strings.Replace(r.TokenURL(), faketeams.TenantID, ana, 1) },
		"signing keys":         func(r *rig) { r.Teams.Fail(faketeams.Metadata, 1, "404") },
		"User.Read.All":        func(r *rig) { r.GrantGraph(faketeams.ReadGroups) },
		"GroupMember.Read.All": func(r *rig) { r.GrantGraph(faketeams.ReadUsers) },
	} {
		inBubble(t, func(r *rig) {
			spoil(r)
			r.restart()
			r.equal(r.Calls(faketeams.Token)+r.Calls(faketeams.Metadata), 0)
			err := r.adapter.Verify(r.Context())
			r.contains(fmt.Sprint(err), want)
			r.equal(errors.Is(err, teams.ErrNoGraph), strings.HasSuffix(want, ".All"))
			r.equal(strings.Contains(fmt.Sprint(err), r.config.AppPassword), false)
		})
	}
}

func TestPackage(t *testing.T) {
	r := &rig{TB: t}
	data, err := teams.Package(faketeams.AppID, "https://hubbub.example.com:8443/")
	r.must(err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	r.must(err)
	read := func(name string) []byte {
		content, err := fs.ReadFile(archive, name)
		r.must(err)
		return content
	}
	var manifest struct {
		Bots         []struct{ BotID string }
		ValidDomains []string
		Icons        struct{ Color, Outline string }
	}
	r.must(json.Unmarshal(read("manifest.json"), &manifest))
	r.equal([]string{manifest.Bots[0].BotID, manifest.ValidDomains[0]}, []string{faketeams.AppID, "hubbub.example.com"})
	for name, side := range map[string]int{manifest.Icons.Color: 192, manifest.Icons.Outline: 32} {
		icon, err := png.Decode(bytes.NewReader(read(name)))
		r.must(err)
		_, _, _, alpha := icon.At(0, 0).RGBA()
		r.equal([]any{icon.Bounds().Size(), alpha == 0}, []any{image.Pt(side, side), side == 32})
	}
	_, err = teams.Package("hubbub", "https://hubbub.example.com")
	r.contains(fmt.Sprint(err), "teams.appId")
	_, err = teams.Package(faketeams.AppID, "hubbub.example.com")
	r.contains(fmt.Sprint(err), "publicUrl")
}

package teams

import (
	"archive/zip"
	"bytes"
	_ "embed" // for the manifest
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"net/url"
	"regexp"
	"strings"
	"time"
)

//go:embed manifest.json
var manifest string

var hostName = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// Package returns the zip that an admin uploads to Teams.
func Package(appID, publicURL string) ([]byte, error) {
	if appID = strings.ToLower(strings.TrimSpace(appID)); !guid.MatchString(appID) {
		return nil, errors.New("the app package needs teams.appId: the Application (client) ID of the bot's app registration")
	}
	u, err := url.Parse(publicURL)
	if err != nil || u.Scheme != "https" || !hostName.MatchString(u.Hostname()) {
		return nil, fmt.Errorf("the app package needs publicUrl to be the https:// address at which Teams reaches hubbub, not %q", publicURL)
	}
	site := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	filled := strings.NewReplacer("APP_ID", appID, "PUBLIC_URL", site.String(), "PUBLIC_HOST", u.Hostname()).Replace(manifest)

	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	add := func(name string, write func(io.Writer) error) error {
		w, err := files.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		return write(w)
	}
	err = errors.Join(
		add("manifest.json", func(w io.Writer) error { _, err := io.WriteString(w, filled); return err }),
		add("color.png", func(w io.Writer) error { return png.Encode(w, icon(192, 0.62, color.RGBA{0x3b, 0x4b, 0xc8, 0xff})) }),
		add("outline.png", func(w io.Writer) error { return png.Encode(w, icon(32, 1, color.RGBA{})) }),
		files.Close())
	return archive.Bytes(), err
}

// icon draws a white speech bubble across the given share of its side.
func icon(side int, share float64, background color.RGBA) image.Image {
	const samples = 4 // each way in a pixel, for smooth edges
	position := func(pixel, sample int) float64 {
		return ((float64(pixel*samples+sample)+0.5)/float64(side*samples)*2 - 1) / share
	}
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			covered := 0
			for s := range samples * samples {
				if inBubble(position(x, s%samples), position(y, s/samples)) {
					covered++
				}
			}
			whiten := func(c uint8) uint8 { return c + uint8(int(0xff-c)*covered/(samples*samples)) }
			picture.SetRGBA(x, y, color.RGBA{whiten(background.R), whiten(background.G), whiten(background.B), whiten(background.A)})
		}
	}
	return picture
}

// inBubble is a disc of radius 1 with one square corner and three holes.
func inBubble(x, y float64) bool {
	body := math.Hypot(x, y) < 1 || -1 < x && x < 0 && 0 < y && y < 1
	hole := math.Hypot(x, y) < 0.15 || math.Hypot(math.Abs(x)-0.48, y) < 0.15
	return body && !hole
}

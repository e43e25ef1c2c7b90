package teams

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	_ "image/png" // for image.Decode

	"hubbub/conversation"
)

// Teams may accept a larger picture and then not show it.
const (
	maxPictureSide  = 1024
	maxPictureBytes = 1_000_000
	// maxPixels bounds the memory that making a preview takes.
	maxPixels = 16 << 20
)

// inline returns a picture as Teams can show it: whole, or as a smaller preview.
// For any other file it returns the zero attachment.
func inline(file conversation.File) (picture attachment, whole bool) {
	config, format, err := image.DecodeConfig(bytes.NewReader(file.Content))
	if err != nil || config.Width*config.Height > maxPixels {
		return attachment{}, false
	}
	content := file.Content
	// A GIF may move, and Teams shows only still ones.
	whole = max(config.Width, config.Height) <= maxPictureSide && len(content) <= maxPictureBytes && format != "gif"
	if !whole {
		var preview bytes.Buffer
		original, _, err := image.Decode(bytes.NewReader(content))
		if err != nil || jpeg.Encode(&preview, shrink(original), &jpeg.Options{Quality: 85}) != nil || preview.Len() > maxPictureBytes {
			return attachment{}, false
		}
		content, format = preview.Bytes(), "jpeg"
	}
	return attachment{
		ContentType: "image/" + format, Name: file.Name,
		ContentURL: "data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(content),
	}, whole
}

// shrink averages square blocks of pixels, over white.
func shrink(original image.Image) image.Image {
	bounds := original.Bounds()
	step := (max(bounds.Dx(), bounds.Dy())-1)/maxPictureSide + 1
	small := image.NewRGBA(image.Rect(0, 0, (bounds.Dx()+step-1)/step, (bounds.Dy()+step-1)/step))
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			block := image.Rect(x*step, y*step, (x+1)*step, (y+1)*step).Add(bounds.Min).Intersect(bounds)
			var red, green, blue int
			for py := block.Min.Y; py < block.Max.Y; py++ {
				for px := block.Min.X; px < block.Max.X; px++ {
					r, g, b, alpha := original.At(px, py).RGBA()
					white := 0xffff - alpha
					red, green, blue = red+int(r+white), green+int(g+white), blue+int(b+white)
				}
			}
			n := block.Dx() * block.Dy() << 8
			small.SetRGBA(x, y, color.RGBA{R: uint8(red / n), G: uint8(green / n), B: uint8(blue / n), A: 0xff})
		}
	}
	return small
}

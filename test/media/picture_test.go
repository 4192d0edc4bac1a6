package media_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bbrks/go-blurhash"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness/pictures"
)

var red, green, blue, yellow = pictures.Red, pictures.Green, pictures.Blue, pictures.Yellow

// inEachFormat returns a picture of 64 by 32 pixels, whose first quarter is red, in each format that has metadata.
func inEachFormat(m pictures.Metadata) map[string][]byte {
	return map[string][]byte{
		"JPEG": pictures.JPEG(pictures.Quarters(64, 32), m),
		"PNG":  pictures.PNG(pictures.Quarters(64, 32), m),
		"WebP": pictures.WebP(64, 32, m, red),
	}
}

func TestNoFileKeepsTheOriginalsMetadata(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	const marker = "taken at 52.5200 N"
	files := inEachFormat(pictures.Metadata{Text: marker, Profile: append(pictures.DisplayP3(), marker...)})
	plain := pictures.GIF(8, 8, red)
	files["GIF"] = slices.Concat(plain[:len(plain)-1], []byte{0x21, 0xfe, byte(len(marker))}, []byte(marker+"\x00;"))
	for format, file := range files {
		for _, served := range publish(ada, append(file, marker...)).files() {
			assert.NotContains(t, served.Body, marker, format)
			assert.NotContains(t, strings.ToLower(served.Body), "exif", format)
			assertQuarters(t, decode(t, served), red)
		}
	}
	assert.Len(t, w.StoredFiles(), 2*len(files), "nothing is stored but what was served")
}

func TestTurnedPhotoIsUpright(t *testing.T) {
	ada := newWorld(t).User("ada")
	for orientation, quarters := range map[uint16][]color.NRGBA{
		1: {red, green, blue, yellow}, 2: {green, red, yellow, blue},
		3: {yellow, blue, green, red}, 4: {blue, yellow, red, green},
		5: {red, blue, green, yellow}, 6: {blue, red, yellow, green},
		7: {yellow, green, blue, red}, 8: {green, yellow, red, blue},
	} {
		size := image.Pt(64, 32)
		if orientation > 4 {
			size = image.Pt(32, 64)
		}
		for format, file := range inEachFormat(pictures.Metadata{Orientation: orientation}) {
			t.Run(fmt.Sprint(format, orientation), func(t *testing.T) {
				p := publish(ada, file)
				assert.Equal(t, size, image.Pt(int(p.Get("width").Int()), int(p.Get("height").Int())))
				for _, served := range p.files() {
					assert.Equal(t, size, decode(t, served).Bounds().Size())
					if format != "WebP" {
						assertQuarters(t, decode(t, served), quarters...)
					}
				}
			})
		}
	}
}

func TestLargePictureIsScaled(t *testing.T) {
	ada := newWorld(t).User("ada")
	turned := publish(ada, pictures.JPEG(pictures.Quarters(6400, 160), pictures.Metadata{Orientation: 6}))
	assert.Equal(t, "[64,2560]", turned.Get("[width,height]").Raw)
	assert.Equal(t, image.Pt(16, 640), decode(t, turned.thumbnail).Bounds().Size())
	assertQuarters(t, decode(t, turned.full), blue, red, yellow, green)
	assertQuarters(t, decode(t, turned.thumbnail), blue, red, yellow, green)

	for _, thin := range [][]byte{pictures.WebP(9000, 1, pictures.Metadata{}, red), pictures.GIF(9000, 1, red, blue)} {
		p := publish(ada, thin)
		assert.Equal(t, image.Pt(2560, 1), decode(t, p.full).Bounds().Size())
		assertQuarters(t, decode(t, p.thumbnail), red)
	}
}

func TestClearStaysClear(t *testing.T) {
	ada := newWorld(t).User("ada")
	for _, file := range [][]byte{
		pictures.PNG(image.NewPaletted(image.Rect(0, 0, 700, 8), color.Palette{color.Transparent, red}),
			pictures.Metadata{}),
		pictures.WebP(700, 8, pictures.Metadata{}, color.NRGBA{}),
		pictures.GIF(700, 8, color.Transparent),
	} {
		p := publish(ada, file)
		assertQuarters(t, decode(t, p.full), color.NRGBA{})
		assertQuarters(t, decode(t, p.thumbnail), color.NRGBA{})
		placeholder, err := blurhash.Decode(p.blurHash, 8, 8, 1)
		require.NoError(t, err)
		brightness, _, _, _ := placeholder.At(4, 4).RGBA()
		assert.Greater(t, brightness, uint32(0x8000), "its placeholder is not black")
	}
}

func TestOnlyAGIFKeepsItsAnimation(t *testing.T) {
	ada := newWorld(t).User("ada")
	p := publish(ada, pictures.GIF(20, 10, red, green, blue))
	animation, err := gif.DecodeAll(strings.NewReader(p.full.Body))
	require.NoError(t, err)
	assert.Equal(t, []int{10, 20, 30}, animation.Delay)
	for i, c := range []color.NRGBA{red, green, blue} {
		assertQuarters(t, animation.Image[i], c)
	}
	assertQuarters(t, decode(t, p.thumbnail), red)

	assertQuarters(t, decode(t, publish(ada, pictures.WebP(20, 10, pictures.Metadata{}, green, blue)).full), green)
}

// The same numbers under the same profile are the same colours.
func TestDisplayP3KeepsItsColours(t *testing.T) {
	ada := newWorld(t).User("ada")
	profile := pictures.DisplayP3()
	for format, file := range inEachFormat(pictures.Metadata{Profile: profile}) {
		want := pictures.Deflate(profile)
		if format == "JPEG" {
			want = pictures.Segment(0xe2, []byte("ICC_PROFILE\x00\x01\x01"), profile)
		}
		for _, served := range publish(ada, file).files() {
			assert.True(t, bytes.Contains([]byte(served.Body), want), format)
			assertQuarters(t, decode(t, served), red)
		}
	}
}

func TestDamagedMetadataIsIgnored(t *testing.T) {
	ada := newWorld(t).User("ada")
	plain := pictures.JPEG(pictures.Quarters(64, 32), pictures.Metadata{})
	for _, segment := range [][]byte{
		pictures.Segment(0xe1, []byte("Exif\x00\x00MM\x00*\x7f\xff\xff\xff")),
		pictures.Segment(0xe1, []byte("Exif\x00\x00II*\x00\x08\x00\x00\x00\xff\xff\x12\x01")),
		pictures.Segment(0xe2, []byte("ICC_PROFILE\x00\x01\x01short")),
	} {
		p := publish(ada, slices.Concat(plain[:2], segment, plain[2:]))
		assertQuarters(t, decode(t, p.full), red, green, blue, yellow)
	}
}

func TestUnreadableFileIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	photo, animation := pictures.JPEG(pictures.Photo(200, 200), pictures.Metadata{}), pictures.GIF(90, 90, red, blue)
	const tooLarge, unsupported, broken = 413, 415, 422
	for name, c := range map[string]struct {
		file    []byte
		status  int
		message string
	}{
		// It has no pixels to decode, so any other refusal would call it damaged.
		"a small PNG of a large size": {pictures.PNGHeader(10_000, 5_001), tooLarge, "over 50 megapixels"},
		"a PNG of one long row":       {pictures.PNGHeader(40_000_000, 1), tooLarge, "over 65535 pixels"},
		"a JPEG of many scans": {
			append(slices.Clone(photo), slices.Repeat(pictures.Segment(0xda, []byte{1, 1, 0, 0, 63, 0}), 100)...),
			tooLarge, "over 100 scans",
		},
		"a small WebP of a large size": {
			pictures.WebP(16_000, 16_000, pictures.Metadata{}, red), tooLarge, "megapixels",
		},
		"too many frames": {
			pictures.GIF(1, 1, slices.Repeat([]color.Color{red}, 5001)...), tooLarge, "counting all its frames",
		},
		"too many bytes": {append(slices.Clone(photo), make([]byte, 20<<20)...), tooLarge, "20 MB"},
		"half a JPEG":    {photo[:len(photo)/2], broken, "JPEG file is damaged, cut short"},
		"half a GIF":     {animation[:len(animation)/2], broken, "GIF file is damaged"},
		"nothing":        {nil, broken, "empty"},
		"SVG":            {[]byte(`<?xml version="1.0"?><svg onload="alert(1)"/>`), unsupported, "is SVG"},
		"HTML":           {[]byte("<!DOCTYPE html><script>alert(1)</script>"), unsupported, "is text/html"},
		"HEIC":           {[]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"), unsupported, "is HEIC"},
		"AVIF":           {[]byte("\x00\x00\x00\x18ftypavif\x00\x00\x00\x00mif1avif"), unsupported, "is AVIF"},
	} {
		r := ada.HTTP(http.MethodPost, "/uploads", string(c.file), "Content-Type", "image/png")
		assert.Equal(t, c.status, r.Status, name)
		assert.Equal(t, "BAD_USER_INPUT", r.Code(), name)
		assert.Contains(t, r.Get("errors.0.message").Str, c.message, name)
	}
	assert.Zero(t, w.Count("uploads"))
	assert.Empty(t, w.StoredFiles())
}

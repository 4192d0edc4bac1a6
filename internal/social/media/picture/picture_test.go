package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/require"

	"fanline/internal/social/media/picture"
	"fanline/test/harness/pictures"
)

// The tests in test/media check what becomes of good files. This one checks that any file is refused or made readable.
func FuzzProcess(f *testing.F) {
	m := pictures.Metadata{Orientation: 6, Text: "text", Profile: pictures.DisplayP3()}
	f.Add(pictures.JPEG(pictures.Quarters(16, 8), m))
	f.Add(pictures.PNG(pictures.Quarters(16, 8), m))
	f.Add(pictures.WebP(16, 8, m, pictures.Red))
	f.Add(pictures.WebP(16, 8, m, pictures.Red, pictures.Blue))
	f.Add(pictures.GIF(16, 8, pictures.Red, pictures.Blue))
	f.Fuzz(func(t *testing.T, data []byte) {
		var p *picture.Picture
		file, err := picture.Inspect(data)
		if err == nil && file.Pixels > 100_000 {
			return // It would only be slow.
		}
		if err == nil {
			p, err = file.Process(t.Context())
		}
		if err != nil {
			require.ErrorAs(t, err, new(*picture.Refusal))
			return
		}
		pixels, _, err := image.Decode(bytes.NewReader(p.Thumbnail))
		require.NoError(t, err)
		require.LessOrEqual(t, pixels.Bounds().Dx(), picture.ThumbnailSide)
		size, _, err := image.DecodeConfig(bytes.NewReader(p.Full))
		require.NoError(t, err)
		require.Equal(t, image.Pt(p.Width, p.Height), image.Pt(size.Width, size.Height))
	})
}

func TestAnimatedWebPKeepsItsCanvas(t *testing.T) {
	data := pictures.WebP(20, 30, pictures.Metadata{}, pictures.Red, pictures.Red)
	copy(data[bytes.Index(data, []byte("VP8X"))+12:], []byte{63, 0, 0, 63, 0, 0}) // The canvas is 64 by 64,
	copy(data[bytes.Index(data, []byte("ANMF"))+8:], []byte{5, 0, 0, 10, 0, 0})   // and the frame starts at (10, 20).
	file, err := picture.Inspect(data)
	require.NoError(t, err)
	p, err := file.Process(t.Context())
	require.NoError(t, err)
	shown, _, err := image.Decode(bytes.NewReader(p.Full))
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 64, 64), shown.Bounds())
	for at, want := range map[image.Point]color.NRGBA{{9, 20}: {}, {10, 20}: pictures.Red, {29, 50}: {}} {
		require.Equal(t, want, color.NRGBAModel.Convert(shown.At(at.X, at.Y)), at)
	}
}

func TestProgressiveJPEGWeighsMore(t *testing.T) {
	baseline := pictures.JPEG(pictures.Quarters(10, 10), pictures.Metadata{})
	progressive := bytes.Replace(baseline, []byte{0xff, 0xc0, 0, 17}, []byte{0xff, 0xc2, 0, 17}, 1)
	for weight, data := range map[int64][]byte{100: baseline, 300: progressive} {
		file, err := picture.Inspect(data)
		require.NoError(t, err)
		require.Equal(t, weight, file.Weight)
	}
}

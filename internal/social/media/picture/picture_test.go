package picture_test

import (
	"bytes"
	"image"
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

// These tests cover uploads, what is made of them, who may fetch them, and the media store.
package media_test

import (
	"image"
	"image/color"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

type vars = harness.Vars

var words = harness.Words

// newWorld marks a test as parallel, and makes a world with a media store of its own: a folder, or with the build tag
// s3 a place on a real S3 server.
func newWorld(t *testing.T, flags ...string) *harness.World {
	t.Parallel()
	address := newStore(t)
	w := harness.NewWorld(t, testdb.WithRedis, append(flags, "--media-store="+address)...)
	w.MediaStore = address
	return w
}

// published is what visitors get of an upload.
type published struct {
	harness.Reply   // the answer to the upload
	blurHash        string
	full, thumbnail harness.Reply
}

func publish(author *harness.Client, file []byte) published {
	author.T.Helper()
	uploaded := author.TryUpload(file)
	require.Equal(author.T, http.StatusCreated, uploaded.Status, uploaded.Body)
	input := vars{"content": "", "media": harness.Uploads(uploaded.Get("id").Str)}
	medium := author.MustMutate("createBlog", input, "blog { media { url thumbnailUrl blurhash } }").Get("blog.media.0")
	return published{
		Reply: uploaded, blurHash: medium.Get("blurhash").Str,
		full: author.Fetch(medium.Get("url").Str), thumbnail: author.Fetch(medium.Get("thumbnailUrl").Str),
	}
}

func (p published) files() []harness.Reply { return []harness.Reply{p.full, p.thumbnail} }

func decode(t *testing.T, served harness.Reply) image.Image {
	t.Helper()
	pixels, format, err := image.Decode(strings.NewReader(served.Body))
	require.NoError(t, err)
	require.Equal(t, "image/"+format, served.Header.Get("Content-Type"))
	return pixels
}

// assertQuarters compares the middles of a picture's quarters, row by row, with some colours.
func assertQuarters(t *testing.T, pixels image.Image, want ...color.NRGBA) {
	t.Helper()
	size := pixels.Bounds().Size()
	for i, c := range want {
		got := color.NRGBAModel.Convert(pixels.At((1+i%2*2)*size.X/4, (1+i/2*2)*size.Y/4)).(color.NRGBA)
		assert.InDeltaSlice(t, []uint8{c.R, c.G, c.B, c.A}, []uint8{got.R, got.G, got.B, got.A}, 6, "quarter %d", i)
	}
}

package harness

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"fanline/test/harness/pictures"
)

// SmallPicture is a PNG of 8 by 6 pixels.
var SmallPicture = pictures.PNG(pictures.Quarters(8, 6), pictures.Metadata{})

// TryUpload sends a file as the body of an upload.
func (c *Client) TryUpload(file []byte) Reply {
	c.T.Helper()
	return c.HTTP(http.MethodPost, "/uploads", string(file), "Content-Type", "application/octet-stream")
}

// Upload uploads SmallPicture, and returns its id.
func (c *Client) Upload() (id string) {
	c.T.Helper()
	r := c.TryUpload(SmallPicture)
	require.Equal(c.T, http.StatusCreated, r.Status, r.Body)
	return r.Get("id").Str
}

// Uploads returns the value of the input field media for some uploads.
func Uploads(ids ...string) []Vars {
	media := []Vars{}
	for _, id := range ids {
		media = append(media, Vars{"uploadId": id})
	}
	return media
}

// PostPictures creates a blog with some new uploads.
func (c *Client) PostPictures(count int) (id string) {
	c.T.Helper()
	var ids []string
	for range count {
		ids = append(ids, c.Upload())
	}
	return c.MustMutate("createBlog", Vars{"content": "", "media": Uploads(ids...)}, "blog { id }").Get("blog.id").Str
}

// PictureURLs returns the URLs that the client gets for a blog: that of each picture, followed by its thumbnail's.
func (c *Client) PictureURLs(blog string) []string {
	c.T.Helper()
	return Texts(c.Mustf("{ blog(id: %q) { media { url thumbnailUrl } } }", blog).Get("media.#.@values|@flatten"))
}

// Fetch gets a path without credentials, as a browser's <img> does. headers are names and values in turn.
func (n *Node) Fetch(path string, headers ...string) Reply {
	n.T.Helper()
	return n.Visitor().HTTP(http.MethodGet, path, "", headers...)
}

// RequireStatus requires that a fetch of each of some paths gets a status.
func (n *Node) RequireStatus(status int, paths ...string) {
	n.T.Helper()
	require.NotEmpty(n.T, paths)
	for _, path := range paths {
		require.Equal(n.T, status, n.Fetch(path).Status, path)
	}
}

// SweepUploads runs the job that deletes uploads until it has finished.
func (n *Node) SweepUploads() {
	n.T.Helper()
	for more := true; more; {
		var err error
		more, err = n.Services.Media.Sweep(n.T.Context())
		require.NoError(n.T, err)
	}
}

// StoredFiles returns the names of the files in the media store.
func (n *Node) StoredFiles() (names []string) {
	n.T.Helper()
	for name, err := range n.Services.Media.Files.Names(n.T.Context()) {
		require.NoError(n.T, err)
		names = append(names, name)
	}
	return names
}

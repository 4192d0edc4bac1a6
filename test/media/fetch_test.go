package media_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/storage/files"
	"fanline/test/harness"
)

// test/social fetches the pictures of each audience as each kind of viewer.

func TestPictureHasTheHeadersThatCachesNeed(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	blog := ada.PostPictures(1)
	lasting := ada.PictureURLs(blog)[0]
	assert.NotContains(t, lasting, "?")
	r := w.Fetch(lasting)
	assert.Equal(t, "nosniff", r.Header.Get("X-Content-Type-Options"))
	assert.Equal(t, "public, max-age=3600, must-revalidate", r.Header.Get("Cache-Control"))
	assert.Equal(t, http.StatusNotModified, w.Fetch(lasting, "If-None-Match", r.Header.Get("ETag")).Status)
	assert.Equal(t, http.StatusNotModified, w.Fetch(lasting, "If-Modified-Since", r.Header.Get("Last-Modified")).Status)
	assert.Equal(t, r.Body[1:4], w.Fetch(lasting, "Range", "bytes=1-3").Body)

	ada.SetAudience("FOLLOWERS", blog)
	refused := w.Fetch(lasting, "If-None-Match", r.Header.Get("ETag"))
	assert.Equal(t, http.StatusNotFound, refused.Status)
	assert.Equal(t, "no-store", refused.Header.Get("Cache-Control"))
	assert.Equal(t, w.Fetch("/media/"+strings.Repeat("a", 26)+".png").Body, refused.Body)
	signed := w.Fetch(ada.PictureURLs(blog)[0])
	assert.Equal(t, "private, max-age=3600, must-revalidate", signed.Header.Get("Cache-Control"))
}

func TestSignedURLLastsForHoursAndExpires(t *testing.T) {
	w := newWorld(t)
	ada, other := w.User("ada"), w.AddNode()
	blog := ada.PostPictures(2)
	ada.SetAudience("NOBODY", blog)
	urls := ada.PictureURLs(blog)
	w.Advance(6 * time.Hour)
	assert.Equal(t, urls, ada.On(other).PictureURLs(blog))
	other.RequireStatus(http.StatusOK, urls...)

	path, pass, _ := strings.Cut(urls[0], "?pass=")
	otherPath, _, _ := strings.Cut(urls[2], "?")
	w.RequireStatus(http.StatusNotFound, path, otherPath+"?pass="+pass, path+"?pass=0"+pass[1:], path+"?pass=1.2.3")
	w.Advance(42 * time.Hour)
	w.RequireStatus(http.StatusNotFound, urls...)
	w.RequireStatus(http.StatusOK, ada.PictureURLs(blog)...)
}

func TestKeptURLStopsWorkingWithTheViewersRight(t *testing.T) {
	w := newWorld(t)
	other := w.AddNode()
	for name, end := range map[string]func(author, viewer *harness.Client, blog string){
		"removed":   func(author, viewer *harness.Client, _ string) { author.ToUsers("removeFollower", viewer) },
		"blocked":   func(author, viewer *harness.Client, _ string) { author.ToUsers("blockUser", viewer) },
		"narrowed":  func(author, _ *harness.Client, blog string) { author.SetAudience("MUTUALS", blog) },
		"takenDown": func(_, _ *harness.Client, blog string) { w.Backend().ToBlogs("takeDownBlog", blog) },
		"suspended": func(author, _ *harness.Client, _ string) { w.Suspend(author, 0) },
		"gone":      func(_, viewer *harness.Client, _ string) { viewer.MustMutate("deleteAccount", vars{}, "") },
	} {
		author, viewer := w.User("by_"+name), w.User(name)
		viewer.Follow(author)
		author.SetPrivate(true)
		blog := author.PostPictures(1)
		urls := viewer.PictureURLs(blog)
		other.RequireStatus(http.StatusOK, urls...)
		end(author, viewer, blog)
		other.RequireStatus(http.StatusNotFound, urls...)
	}
}

func TestNoURLIsLastingIfReadsNeedAToken(t *testing.T) {
	w := newWorld(t, "--public-reads=false", "--public-url=https://feed.example.com/")
	ada := w.User("ada")
	signed, ok := strings.CutPrefix(w.Backend().PictureURLs(ada.PostPictures(1))[0], "https://feed.example.com")
	require.True(t, ok)
	bare, _, _ := strings.Cut(signed, "?")
	w.RequireStatus(http.StatusOK, signed)
	w.RequireStatus(http.StatusNotFound, bare)
}

func TestAvatarIsShownWithItsProfile(t *testing.T) {
	w := newWorld(t)
	ada, moderator := w.User("ada"), w.Moderator("moderator")
	uploaded := ada.TryUpload(harness.SmallPicture)
	lasting, _, _ := strings.Cut(uploaded.Get("url").Str, "?")
	w.RequireStatus(http.StatusNotFound, lasting)
	ada.MustMutate("updateProfile", vars{"avatarUploadId": uploaded.Get("id").Str, "isPrivate": true}, "")
	assert.Equal(t, lasting, w.Visitor().Sees(ada, "avatarUrl"))
	w.RequireStatus(http.StatusOK, lasting)

	w.Suspend(ada, 0)
	w.RequireStatus(http.StatusNotFound, lasting)
	w.RequireStatus(http.StatusOK, moderator.Sees(ada, "avatarUrl"),
		ada.Must("{ viewer { avatarUrl } }").Get("avatarUrl").Str)
}

// countedStore counts the files that are opened.
type countedStore struct {
	files.Store
	opened atomic.Int64
}

func (s *countedStore) Open(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	s.opened.Add(1)
	return s.Store.Open(ctx, name)
}

func TestWarmPageWithPicturesCostsNoMore(t *testing.T) {
	w := newWorld(t)
	plain, pictured := w.User("plain"), w.User("pictured")
	pictured.SetPrivate(true)
	for range 3 {
		plain.Post("text")
		pictured.PostPictures(4)
	}
	w.Deliver()
	// Any other call to this store would fail, since it wraps none.
	store := &countedStore{}
	w.Services.Media.Files = store
	statements := func(c *harness.Client, pictures int) int {
		read := func() {
			page := c.Must("{ feed { nodes { imageUrls media { url thumbnailUrl width height alt blurhash } } } }")
			require.Len(t, page.Get("nodes.#.media|@flatten").Array(), pictures)
		}
		read()
		w.Deliver()
		read()
		return w.StatementsBesidesCatchUps(read)
	}
	assert.Equal(t, statements(plain, 0), statements(pictured, 12))
	assert.Zero(t, store.opened.Load())
}

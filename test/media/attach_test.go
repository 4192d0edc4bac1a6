package media_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

func TestOnlyItsUploaderAttachesAnUploadAndOnlyOnce(t *testing.T) {
	w := newWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	group, blog := ada.CreateGroup("club", false), ada.Post("text")
	uses := map[string]func(id string) vars{
		"createBlog":    func(id string) vars { return vars{"content": "", "media": harness.Uploads(id)} },
		"updateBlog":    func(id string) vars { return vars{"blogId": blog, "media": harness.Uploads(id)} },
		"updateProfile": func(id string) vars { return vars{"avatarUploadId": id} },
		"createGroup":   func(id string) vars { return vars{"name": "new", "isPrivate": false, "avatarUploadId": id} },
		"updateGroup":   func(id string) vars { return vars{"groupId": group, "avatarUploadId": id} },
	}
	expired := ada.Upload()
	w.Advance(24 * time.Hour)
	others, used := bob.Upload(), ada.Upload()
	ada.MustMutate("createBlog", uses["createBlog"](used), "")
	for name, input := range uses {
		for _, id := range []string{others, expired, blog, ""} {
			assert.Regexp(t, "^NOT_FOUND (media|avatarUploadId)$", ada.Refusal(name, input(id)), name)
		}
		assert.Regexp(t, "^INVALID (media|avatarUploadId)$", ada.Refusal(name, input(used)), name)
		id := ada.Upload()
		assert.Empty(t, ada.Refusal(name, input(id)), name)
		if strings.HasPrefix(name, "update") {
			assert.Empty(t, ada.Refusal(name, input(id)), "%s can be repeated", name)
		}
	}
	w.RequireClean()
}

func TestRetriedPostKeepsItsPicture(t *testing.T) {
	ada := newWorld(t).User("ada")
	input := vars{"content": "", "media": harness.Uploads(ada.Upload()), "idempotencyKey": "draft"}
	first := ada.MustMutate("createBlog", input, "blog { id imageUrls }")
	assert.Equal(t, first.Raw, ada.MustMutate("createBlog", input, "blog { id imageUrls }").Raw)
}

func TestBadMediaChangeNothing(t *testing.T) {
	w := newWorld(t, "--banned-terms="+harness.WriteFile(t, "terms.txt", "rude\n"))
	ada := w.User("ada")
	id := ada.Upload()
	foreign := ada.PictureURLs(ada.PostPictures(1))[0]
	for name, media := range map[string][]vars{
		"neither":             {{"alt": "x"}},
		"both":                {{"uploadId": id, "url": "/a.png"}},
		"an upload's size":    {{"uploadId": id, "width": 3}},
		"twice":               harness.Uploads(id, id),
		"ten":                 slices.Repeat([]vars{{"url": "/a.png"}}, 10),
		"a script":            {{"url": "javascript:alert(1)"}},
		"a script as poster":  {{"url": "/a.mp4", "thumbnailUrl": "javascript:alert(1)"}},
		"no width":            {{"url": "/a.png", "width": 0}},
		"a long alt":          {{"uploadId": id, "alt": harness.Emoji(1501)}},
		"another upload":      {{"url": "https://example.com" + foreign}},
		"a stored avatar URL": {{"url": "upload:" + strings.TrimPrefix(foreign, "/media/")}},
	} {
		assert.Equal(t, "INVALID media", ada.Refusal("createBlog", vars{"content": "x", "media": media}), name)
	}
	assert.Equal(t, "INVALID media",
		ada.Refusal("createBlog", vars{"content": "x", "media": harness.Uploads(id), "imageUrls": words("/a.png")}))
	assert.Equal(t, "INVALID imageUrls", ada.Refusal("createBlog", vars{"content": "x", "imageUrls": words(foreign)}))
	assert.Equal(t, "INVALID avatarUrl", ada.Refusal("updateProfile", vars{"avatarUrl": foreign}))
	assert.Regexp(t, " media$", ada.Refusal("createBlog", vars{
		"content": "", "media": []vars{{"uploadId": id, "alt": "Rude"}},
	}))
	assert.Empty(t, ada.Refusal("createBlog", vars{
		"content": "", "media": []vars{{"uploadId": id, "alt": harness.Emoji(1500)}},
	}))
}

func TestReleasedClientKeepsWhatItSendsBack(t *testing.T) {
	w := newWorld(t, "--public-reads=false")
	ada, bob := w.User("ada"), w.User("bob")
	upload := ada.Upload()
	created := ada.MustMutate("createBlog", vars{"content": "", "media": []vars{
		{"uploadId": upload, "alt": "first"},
		{"url": "/a.mp4", "kind": "VIDEO", "thumbnailUrl": "/poster.png"},
		{"url": "/own.png", "alt": "own", "width": 4, "height": 3},
	}}, "blog { id imageUrls }").Get("blog")
	blog, urls := created.Get("id").Str, harness.Texts(created.Get("imageUrls"))
	avatar := ada.MustMutate("updateProfile", vars{"avatarUploadId": ada.Upload()}, "user { avatarUrl }")
	require.Len(t, urls, 2)

	w.Advance(48 * time.Hour) // The signatures that the client holds have expired.
	edited := ada.MustMutate("updateBlog", vars{"blogId": blog, "imageUrls": []string{urls[1], urls[0], "/new.png"}},
		"blog { media { uploadId kind alt width } }")
	assert.JSONEq(t, `[
		{"uploadId": null, "kind": "IMAGE", "alt": "own", "width": 4},
		{"uploadId": null, "kind": "VIDEO", "alt": null, "width": null},
		{"uploadId": "`+upload+`", "kind": "IMAGE", "alt": "first", "width": 8},
		{"uploadId": null, "kind": "IMAGE", "alt": null, "width": null}]`, edited.Get("blog.media").Raw)
	assert.NotContains(t, bob.SeesBlog(blog, "media { uploadId }"), upload)
	ada.MustMutate("updateProfile", vars{"avatarUrl": avatar.Get("user.avatarUrl").Str, "bio": "new"}, "")
	w.SweepUploads()
	w.RequireStatus(http.StatusOK, bob.Sees(ada, "avatarUrl"), bob.PictureURLs(blog)[4])

	ada.MustMutate("updateBlog", vars{"blogId": blog, "imageUrls": []string{}}, "")
	assert.Equal(t, words("/a.mp4 /poster.png"), ada.PictureURLs(blog))
}

func TestBackendAttachesTheAuthorsUploads(t *testing.T) {
	w := newWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	own := harness.Uploads(ada.Upload())
	assert.Equal(t, []string{"", "INVALID media", "NOT_FOUND media"}, w.Refusals("upsertBlogs",
		harness.BlogItem("first", "ada", "media", own),
		harness.BlogItem("second", "ada", "media", own),
		harness.BlogItem("third", "ada", "media", harness.Uploads(bob.Upload()))))
	before := ada.Synced("first", "editedAt imageUrls")
	w.MustSync("upsertBlogs", harness.BlogItem("first", "ada", "media", own))
	w.MustSync("upsertBlogs", harness.BlogItem("first", "ada"))
	assert.Equal(t, before, ada.Synced("first", "editedAt imageUrls"))
	assert.Contains(t, before, "/media/")
}

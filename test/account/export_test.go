package account_test

import (
	"archive/zip"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/storage/store"
	"fanline/test/harness"
)

// unzipped returns the files of an archive by name. Reading them checks their sizes and checksums.
func unzipped(t *testing.T, archive string) map[string]string {
	reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range reader.File {
		file, err := entry.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(file)
		require.NoError(t, err)
		files[entry.Name] = string(content)
	}
	return files
}

func exportOf(t *testing.T, c *harness.Client) map[string]string {
	r := c.HTTP(http.MethodGet, "/export", "")
	require.Equal(t, http.StatusOK, r.Status, r.Body)
	return unzipped(t, r.Body)
}

// valuesIn returns the value at a path in each line of a file.
func valuesIn(file, path string) []string { return harness.Texts(gjson.Get(file, "..#."+path)) }

func TestExportHasEveryPart(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada := w.Populate()
		isFilled := map[string]bool{}
		for _, c := range []*harness.Client{ada, w.ActingAs("u1"), w.ActingAs("u2"), w.ActingAs("u3")} {
			for name, content := range exportOf(t, c) {
				isFilled[name] = isFilled[name] || content != ""
				for line := range strings.Lines(content) {
					assert.True(t, strings.HasPrefix(name, "pictures/") || gjson.Valid(line), "%s: %s", name, line)
				}
			}
		}
		for _, part := range store.Parts {
			assert.True(t, isFilled[part.Name+".jsonl"], "%s has no rows; add some in Populate", part.Name)
		}

		files := exportOf(t, ada)
		profile := ada.Must("{ viewer { id handle bio createdAt isPrivate pinnedBlogs { id } } }")
		assert.Equal(t, profile.Get("[id,handle,bio,createdAt,isPrivate,pinnedBlogs.#.id]").Value(),
			gjson.Get(files["profile.jsonl"], "[user.id,user.handle,bio,createdAt,isPrivate,pinnedBlogIds]").Value())
		assert.ElementsMatch(t, ada.Walk("viewer { blogs", "id", 5), valuesIn(files["blogs.jsonl"], "id"))
		assert.Equal(t, ada.Walk("notifications", "id", 5), valuesIn(files["notifications.jsonl"], "id"))
		assert.ElementsMatch(t, harness.Words("like love"), valuesIn(files["likes.jsonl"], "reaction"))
		assert.Equal(t, []string{"[0,2]"}, valuesIn(files["votes.jsonl"], "options"))

		path := filepath.Join(t.TempDir(), "u1.zip")
		command := []string{"user", "export", "u1", path, "--media-store=" + w.MediaStore}
		status, output := w.Command(command...)
		require.Zero(t, status, output)
		files = unzipped(t, harness.ReadText(t, path))
		assert.Equal(t, exportOf(t, w.ActingAs("u1")), files)
		pictures := valuesIn(files["pictures.jsonl"], "upload")
		require.Len(t, pictures, 2)
		for _, name := range pictures {
			assert.Equal(t, w.Fetch("/media/"+name).Body, files["pictures/"+name])
		}
		status, _ = w.Command(command...)
		assert.Equal(t, 1, status, "it overwrites no file")
	})
}

func TestExportTellsNothingOfOthers(t *testing.T) {
	w := harness.RedisWorld(t)
	user, author, critic := w.SignUp("user"), w.User("author"), w.User("critic")
	own, liked := user.Post("own words"), author.Post("secret blog")
	user.ToBlogs("likeBlog", liked)
	user.Comment(liked, "own comment", author.Comment(liked, "secret comment"))
	author.Comment(own, "secret answer")
	author.SetAudience("NOBODY", liked)
	critic.CreateList("secret list", user)
	critic.Report(own, "secret report")
	critic.ReportUser(user, "secret report")
	for _, name := range harness.Words("muteUser muteReposts blockUser") {
		critic.ToUsers(name, user)
	}
	w.Suspend(user, 0)

	files := exportOf(t, user)
	assert.Equal(t, []string{"own words"}, valuesIn(files["blogs.jsonl"], "content"))
	assert.Equal(t, []string{"own comment"}, valuesIn(files["comments.jsonl"], "content"))
	assert.Equal(t, []string{liked}, valuesIn(files["likes.jsonl"], "blogId"))
	for name, content := range files {
		for _, hidden := range []string{"secret", "critic", critic.ID, user.Token, "$argon", "$2a$"} {
			assert.NotContains(t, content, hidden, name)
		}
	}
}

func TestWhoMayExportAndHowOften(t *testing.T) {
	w := harness.RedisWorld(t, "--rate-limits")
	user := w.SignUp("Ada")
	get := func(c *harness.Client) harness.Reply { return c.HTTP(http.MethodGet, "/export", "") }
	for _, c := range []*harness.Client{w.Visitor(), w.Bearer("wrong"), w.Backend()} {
		assert.Equal(t, http.StatusUnauthorized, get(c).Status)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, user.HTTP(http.MethodPost, "/export", "").Status)
	assert.Equal(t, http.StatusForbidden, get(user.On(w.AddNode("--backend-only=export"))).Status)

	for range 5 {
		header := get(user).Header
		assert.Equal(t, []string{"application/zip", `attachment; filename="fanline-Ada.zip"`, "no-store"},
			[]string{header.Get("Content-Type"), header.Get("Content-Disposition"), header.Get("Cache-Control")})
	}
	refused := get(user)
	assert.Equal(t, http.StatusTooManyRequests, refused.Status)
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	assert.Equal(t, http.StatusOK, get(w.SignUp("Bob")).Status)
}

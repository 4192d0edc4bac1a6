//go:build !unsharded

package data_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// oldTags are blogs with the rows that the second release stored for them. Their ids start at 101.
var oldTags = []struct{ content, given, stored, found string }{
	{"#İzmir", `null`, "i\u0307zmir", "izmir"},
	{"no sign", `["Diyarbakır"]`, "diyarbakır", "DİYARBAKIR"},
	{"#gopher\ufe0f", `null`, "gopher\ufe0f", "gopher"},
	{"#ね〜こ", `null`, "ね", "ね〜こ"},
	{"#旅行#美食#摄影#日常", `null`, "旅行 摄影", "旅行 美食 摄影 日常"},
	{"isn&#x27;t", `null`, "x27", ""},
}

// writeOldTags writes as the second release's user 2 would.
func (w oldWorld) writeOldTags() {
	for i, b := range oldTags {
		w.exec("INSERT INTO blogs (id, author_id, content, tags, created_at, day) VALUES (?, 2, ?, ?, 0, 0)",
			101+i, b.content, b.given)
		w.exec("UPDATE users SET blog_count = blog_count + 1 WHERE id = 2")
		for _, tag := range words(b.stored) {
			w.exec("INSERT INTO blog_tags (author_id, blog_id, tag_hash, created_at) VALUES (2, ?, ?, 0)",
				101+i, domain.Digest(tag))
		}
	}
}

func assertOldTagsAreCorrected(w *harness.World) {
	const rightRows = "blog_tags WHERE blog_id = 3 AND id = 2"
	reader := w.Visitor()
	assert.Empty(w.TB, reader.Tagged("izmir"))
	assert.Len(w.TB, reader.Tagged("x27"), 1)

	w.IndexHashtags()
	for _, b := range oldTags {
		for _, tag := range words(b.found) {
			assert.Equal(w.TB, []string{b.content}, reader.Tagged(tag), tag)
		}
	}
	assert.Empty(w.TB, append(reader.Tagged("x27"), reader.Tagged("ね")...))
	assert.Equal(w.TB, 1, w.Count(rightRows), "a row that was right is not written again")
	w.RequireClean()
}

func TestUpgradeCorrectsTagsThatWereWrittenUpToTheFence(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.applyMigrations()
	w.writeOldTags()
	w.recording.startNode(w.World)
	assertOldTagsAreCorrected(w.World)

	w.AddNode()
	assert.Zero(t, w.Count("deployments WHERE unindexed_hashtags > 0"), "a later start does not schedule the job")
}

func TestRestoreCorrectsOldTags(t *testing.T) {
	t.Parallel()
	old := newOldWorld(t, secondRelease, testdb.SQLOnly)
	old.writeOldTags()
	w := harness.EmptyWorld(t, testdb.WithRedis, releaseFlags...)
	w.MustImport(old.Export())
	old.recording.startNode(w)
	assertOldTagsAreCorrected(w)
}

func TestTagsAreCorrectedOverSeveralBatches(t *testing.T) {
	w := harness.RedisWorld(t)
	const blogs = 1200
	w.InsertUsers(blogs)
	w.SQL("INSERT INTO blogs (id, author_id, content, created_at, day)" +
		" SELECT id, id, CASE id % 100 WHEN 0 THEN '#a' ELSE 'b' END, 0, 0 FROM users")
	w.SQL("UPDATE deployments SET unindexed_hashtags = (SELECT MAX(id) FROM blogs)")
	w.IndexHashtags()
	assert.Equal(t, blogs/100, w.Count(fmt.Sprintf("blog_tags WHERE tag_hash = '%s'", domain.Digest("a"))))
}

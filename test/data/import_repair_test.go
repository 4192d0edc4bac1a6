//go:build !unsharded

package data_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// These tests cover rows that arrive late or flawed, and what the import makes of them.

func TestRepliesToSkippedCommentsStandUnderPlaceholders(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		blog := importTwoBlogs(w)
		file := harness.WriteFile(t, "comments.csv", commentsHeader+
			"1,b1,bob,, ,2020-01-01\n2,b1,cat,1,to_blank,2020-01-02\n3,b1,bob,2,deep,2020-01-03\n"+
			"4,b1,cat,99,to_missing,2020-01-04\n5,b1,cat,99,too,2020-01-05\n"+
			"6,b1,bob,,top,2020-01-06\n7,b1,bob,6,"+strings.Repeat("x",
			2001)+",2020-01-07\n8,b1,cat,7,to_long,2020-01-08\n")
		assert.Contains(t, refusedImport(w, "--comments", file), "invalid rows")
		assert.Contains(t, w.MustImport("--comments", file, "--skip-invalid"), "6 added, 2 invalid")
		for range 2 {
			thread := w.Visitor().Mustf(`{ blog(id: %q) { commentCount
				comments { nodes { isRemoved replies { nodes { content } } } } } }`, blog)
			assert.Equal(t, `[6,[true,true,false],[["to_blank","deep"],["to_missing","too"],["to_long"]]]`,
				thread.Get("[commentCount,comments.nodes.#.isRemoved,comments.nodes.#.replies.nodes.#.content]").Raw)
			assert.NotContains(t, w.MustImport("--comments", file, "--skip-invalid"), " added")
			w.Erase()
		}
		w.RequireClean()
	})
}

func TestImportNotesRowsOfGuests(t *testing.T) {
	w := harness.NewWorld(t, testdb.SQLOnly)
	importTwoBlogs(w)
	comments := harness.WriteFile(t, "comments.csv", commentsHeader+"1,b1,7,,a,\n2,b1,0,,b,\n3,b1,0,,c,\n")
	assert.Contains(t, w.MustImport("--comments", comments, "--dry-run"), "rows whose user_id is 0: 2, from line 3 on")
	users := harness.WriteFile(t, "users.csv", "id,handle\n0,first\n")
	assert.NotContains(t, w.MustImport("--comments", comments, "--users", users), "guests")
}

func TestImportSaysThatAFileIsJSON(t *testing.T) {
	w := harness.NewWorld(t, testdb.SQLOnly)
	const row = `{"id": 1, "user_id": 2, "content": "a, b"}`
	for _, text := range []string{
		"[" + row + "]", row + "\n" + row + "\n", "\ufeff[\r\n  " + row + "\r\n]\r\n", `{"posts": [` + row + "]}",
		"[" + strings.Repeat(row+",", 5000) + row + "]", harness.UTF16(t, "["+row+"]"),
	} {
		assert.Contains(t, refusedImport(w, "--blogs", harness.WriteFile(t, "blogs.csv", text)), "this is JSON")
	}
	w.MustImport("--blogs", harness.WriteFile(t, "titled.csv", "[2024] Reviews\nid,user_id,content\n1,2,x\n"))
}

func TestImportFillsWhatAJWTDidNotGive(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	early, editor := w.Bearer(w.JWT(vars{"sub": "1", "name": "From JWT"})), w.Bearer(w.JWT(vars{"sub": "2",
		"name": "B"}))
	id := early.Must("{ viewer { id } }").Get("id").Str
	w.Backend().MustMutate("setUserMetadata", vars{"userId": id, "metadata": vars{"level": 3}}, "")
	editor.MustMutate("updateProfile", vars{"bio": "Their own."}, "")
	w.MustImport("--users-metadata=level:number", "--users", harness.WriteFile(t, "users.csv",
		"id,handle,name,avatar_url,bio,level,is_private,created_at\n"+
			"1,one,From file,/1.png,Imported.,3,1,2015-01-02\n2,two,Two,/2.png,Imported.,4,0,2016-01-02\n"))

	assert.Equal(t, `["one","From JWT","/1.png","Imported.",{"level":3},true,"2015-01-02T00:00:00.000Z"]`,
		early.Must("{ viewer { handle displayName avatarUrl bio metadata isPrivate createdAt } }").Get("@values").Raw)
	assert.Equal(t, `["B",null,"Their own.","2016-01-02T00:00:00.000Z"]`,
		editor.Must("{ viewer { displayName avatarUrl bio createdAt } }").Get("@values").Raw)
}

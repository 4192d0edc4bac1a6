//go:build !unsharded

package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestImportSummarisesAndIsSafeToRepeat(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		w.User("taken")
		users := harness.WriteFile(t, "users.csv", "id,username,nick_name,icon,bio,phone\n"+
			"1,@Ada,Ada L,/a.png,Hello,555\n2,ADA,,,,\n3,两个 字,Named,,,\n4,Taken,,,,\n")
		files := []string{
			"--users", users,
			"--follows", harness.WriteFile(t, "follows.csv", "follower_id,followee_id\n1,2\n1,2\n1,1\n1,9\n2,1\n"),
			"--blogs", harness.WriteFile(t, "blogs.csv", "id,user_id,content,created_at\n"+
				"z,2,b1,1641917100\ny,9,b2,1641917100\nx,2,b3,1641917100\nw,2,b0,1541917100\n"),
			"--likes", harness.WriteFile(t, "likes.csv", "user_id,blog_id\n1,x\n8,x\n1,x\n"),
		}
		ignoring := users + ": ignoring the columns \"phone\"\n"
		assert.Equal(t, ignoring+"users: 4 read\nfollows: 5 read\nblogs: 4 read\nlikes: 3 read\n"+
			"This was a dry run, so nothing was written.\n",
			w.MustImport(append(files, "--dry-run")...))
		assert.Equal(t, 1, w.Count("users"))

		assert.Equal(t,
			ignoring+`users: 4 read, 4 added, 2 created because other files refer to them, 5 handles generated
follows: 5 read, 3 added, 1 repeated or already there, 1 self-follows dropped
blogs: 4 read, 4 added
likes: 3 read, 2 added, 1 repeated or already there
`, w.MustImport(files...))
		assert.NotContains(t, w.MustImport(files...), "added")

		ada := w.AddNode("--jwt-secret=" + harness.JWTSecret).Bearer(w.JWT(vars{"sub": "1"}))
		assert.Equal(t, `["Ada","Ada L","/a.png","Hello",2,1]`,
			ada.Must("{ viewer { handle displayName avatarUrl bio followingCount followerCount } }").Get("@values").Raw)
		assert.Equal(t, words("b3 b2 b1 b0"), ada.Feed())
		assert.Equal(t, `[2,true]`,
			ada.Must("{ feed { nodes { likeCount viewerHasLiked } } }").Get("nodes.0.@values").Raw)
		w.RequireClean()

		assert.Equal(t, "users: 2 read, 1 profiles filled in, 1 repeated or already there\n",
			w.MustImport("--users", harness.WriteFile(t, "later.csv", "id,handle\n9,nine\n1,renamed\n")))
		assert.Equal(t, "nine", w.ActingAs("9").Must("{ viewer { handle } }").Get("handle").Str)

		assert.Contains(t,
			w.MustImport("--likes", harness.WriteFile(t, "likes.csv", "user_id,blog_id\n2,x\n"), "--skip-invalid"),
			"1 added")
		status, output := w.Command("import", "--likes",
			harness.WriteFile(t, "likes.csv", "user_id,blog_id\n2,unknown\n"))
		assert.Equal(t, 1, status)
		assert.Contains(t, output, `line 2, column blog_id: no imported blog has the id "unknown"`)
	})
}

func TestImportKeepsWhatUsersHaveDone(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob, gone := w.User("ada"), w.User("bob"), w.User("gone")
	bob.ToUsers("blockUser", ada)
	gone.MustMutate("deleteAccount", vars{}, "")
	output := w.MustImport(
		"--users", harness.WriteFile(t, "users.csv", "id\ngone\n"),
		"--follows", harness.WriteFile(t, "follows.csv", "user_id,follow_user_id\nada,bob\nada,gone\n"),
		"--blogs", harness.WriteFile(t, "blogs.csv", "id,user_id,content\n1,gone,x\n"))
	assert.Contains(t, output,
		"follows: 2 read, 1 dropped because of a block, 1 dropped because the account or blog was deleted")
	assert.Equal(t, []int{3, 0, 0}, []int{w.Count("users"), w.Count("follows"), w.Count("blogs")})
}

// generated is a file with a header and n rows.
func generated(t testing.TB, header string, n int, row func(i int) string) string {
	var file strings.Builder
	file.WriteString(header + "\n")
	for i := range n {
		file.WriteString(row(i) + "\n")
	}
	return harness.WriteFile(t, "generated.csv", file.String())
}

func TestImportBesideAServerLeavesFeedsExact(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		author.Post("live")
		w.Deliver()
		assert.Equal(t, "true false false", reader.RelationTo(author))

		const oldBlogs = "id,user_id,content,created_at\n1,author,old,2022-01-01\n2,new,older,2021-01-01\n"
		w.MustImport("--blogs", harness.WriteFile(t, "blogs.csv", oldBlogs))
		assert.Equal(t, words("live old"), reader.Feed())

		follows := generated(t, "user_id,follow_user_id\nreader,new\nauthor,reader", 300, func(i int) string {
			return fmt.Sprintf("f%d,author", i)
		})
		harness.Parallel(2, func(i int) {
			if i == 0 {
				w.MustImport("--follows", follows)
				return
			}
			for i := range 10 {
				w.ActingAs(fmt.Sprint("f", 30*i)).Follow(author)
				reader.Feed()
			}
		})
		assert.Equal(t, words("live old older"), reader.Feed())
		assert.Equal(t, "true true true", reader.RelationTo(author))
		assert.Equal(t, "true true true 301", reader.Sees(author, harness.RelationFields+" followerCount"))
		w.RequireClean("--inbox-size=5")
	})
}

func TestImportFinishesAfterAKill(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	const rows = 20_000
	args := append(words("import --follows"), generated(t, "user_id,follow_user_id", rows, func(i int) string {
		return fmt.Sprintf("a%d,b%d", i/100, i%100)
	}))
	path, err := harness.Binary()
	require.NoError(t, err)
	first := harness.Start(t, t.TempDir(), path, append(args, w.StorageFlags()...)...)
	harness.Eventually(t, "a batch has committed", func() bool { return w.Count("follows") > 0 })
	first.Kill()
	w.RequireClean()
	status, output := harness.Start(t, t.TempDir(), path, append(args, w.StorageFlags()...)...).Wait()
	require.Zero(t, status, output)
	assert.Equal(t, []int{300, rows}, []int{w.Count("users"), w.Count("follows")})
	w.RequireClean()
}

//go:build !unsharded

package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// blogsFor writes a file with a blog by ada for each cell. Their ids and contents count from 1.
func blogsFor(t *testing.T, column string, cells ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "id,user_id,content,%s\n", column)
	for i, cell := range cells {
		fmt.Fprintf(&text, "%d,ada,%[1]d,%s\n", i+1, cell)
	}
	return harness.WriteFile(t, "blogs.csv", text.String())
}

// audiencesOfAda returns the audiences of her blogs, newest first.
func audiencesOfAda(w *harness.World) []string { return w.ActingAs("ada").Walk("feed", "audience", 20) }

func TestImportedBlogsReachOnlyTheirAudiences(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, mutual, follower := w.User("ada"), w.User("mutual"), w.User("follower")
		mutual.Follow(ada)
		ada.Follow(mutual)
		follower.Follow(ada)
		follower.Feed()
		file := blogsFor(t, "Who", "EVERYONE", "FOLLOWERS", "MUTUALS", "NOBODY")
		assert.Equal(t, "blogs: 4 read, 4 added\n",
			w.MustImport("--blogs", file, "--columns=audience=who", "--tag=user_id"))

		assert.Equal(t, words("4 3 2 1"), ada.Feed())
		assert.Equal(t, words("3 2 1"), mutual.Feed())
		assert.Equal(t, words("2 1"), follower.Feed())
		assert.Equal(t, words("1"), w.Visitor().BlogsOf(ada))
		assert.Equal(t, words("1"), w.Visitor().Tagged("ada"))
		assert.Equal(t, "3", follower.Sees(ada, "blogCount"))
		w.RequireClean()
	})
}

func TestImportReadsAudiencesAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	for want, cells := range map[string][]string{
		"EVERYONE":  {"everyone", " Public ", `"PUBLIC"`},
		"FOLLOWERS": {"Followers\u00a0", "followers_only", "Followers-Only", "followersOnly", "only  followers"},
		"MUTUALS":   {"\tmutuals", "MUTUALS_ONLY", "Only mutuals"},
		"NOBODY":    {"Nobody", "private", "Only\u00a0me", "ONLY_ME", "no one"},
	} {
		w := harness.NewWorld(t, testdb.SQLOnly)
		w.MustImport("--blogs", blogsFor(t, "audience", cells...), "--blogs-columns=audience=audience")
		assert.Equal(t, words(strings.Repeat(want+" ", len(cells))), audiencesOfAda(w))
	}
}

func TestImportReadsAnAudienceThatIsNamedInOrder(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	file := harness.WriteFile(t, "blogs.csv", "1,ada,mutuals,x\n")
	assert.NotContains(t, w.MustImport("--blogs", file, "--columns=id,user_id,audience,content"), "EVERYONE")
	assert.Equal(t, words("MUTUALS"), audiencesOfAda(w))
}

func TestImportNeverGuessesAnAudience(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	const remedy = "; write EVERYONE, FOLLOWERS, MUTUALS or NOBODY\n"
	missing, unknown := []string{"", " ", "NULL", `\N`}, words("friends unlisted 0 1 true non-public -public public?")
	file := blogsFor(t, "privacy", append(append(missing, unknown...), "followers")...)
	output := refusedImport(w, "--blogs", file, "--columns=audience=privacy")
	assert.Equal(t, len(missing), strings.Count(output, "column privacy: the audience is missing"+remedy))
	for _, cell := range unknown {
		assert.Contains(t, output, fmt.Sprintf("column privacy: %q is not an audience%s", cell, remedy))
	}
	assert.Contains(t, refusedImport(w, "--blogs", file, "--columns=audience=privcy"), "has no column privcy")
	twice := harness.WriteFile(t, "twice.csv", "id,user_id,content,to\n1,ada,x,public\n1,ada,x,private\n")
	assert.Contains(t, refusedImport(w, "--blogs", twice, "--columns=audience=to"), "with other values")
	assert.Zero(t, w.Count("blogs"))

	w.MustImport("--blogs", file, "--columns=audience=privacy", "--skip-invalid")
	assert.Equal(t, words("FOLLOWERS"), audiencesOfAda(w))
}

func TestImportWarnsOfAnAudienceThatItDoesNotRead(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	dryRun := func(column string, flags ...string) string {
		return w.MustImport(append(flags, "--dry-run", "--blogs", blogsFor(t, column, "private"))...)
	}
	const warning = "is not read as the audience, so every new blog is for EVERYONE; to read it, "
	for _, name := range []string{"audience", "AUDIENCE", "Visibility", "Privacy Level", "is_private", "isPublic"} {
		assert.Contains(t, dryRun(name), fmt.Sprintf(`the column %q %sadd "audience=%[1]s" to`, name, warning))
	}
	assert.Contains(t, dryRun("visibility", "--metadata=visibility"), warning)
	assert.Contains(t, dryRun("visibility", "--columns=id,user_id,content,x"),
		`"visibility" `+warning+"call it audience")
	assert.NotContains(t, dryRun("visibility", "--columns=audience="), warning)
	assert.NotContains(t, dryRun("publication"), warning)

	assert.Contains(t, w.MustImport("--blogs", blogsFor(t, "audience", "NOBODY", "teens")), warning)
	assert.Equal(t, words("EVERYONE EVERYONE"), audiencesOfAda(w))
}

func TestSecondImportChangesNoAudience(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		importFor := func(cells ...string) string {
			return w.MustImport("--blogs", blogsFor(t, "to", cells...), "--columns=audience=to")
		}
		importFor("public", "public", "nobody")
		ada := w.ActingAs("ada")
		ada.SetAudience("MUTUALS", ada.Walk("feed", "id", 3)[1])

		assert.Equal(t, "blogs: 3 read, 3 repeated or already there, "+
			"1 of those kept with a wider audience than the file gives (upsertBlogs can narrow it)\n",
			importFor("followers", "public", "public"))
		w.MustImport("--blogs", blogsFor(t, "to", "", "", ""))
		assert.Equal(t, words("NOBODY MUTUALS EVERYONE"), audiencesOfAda(w))
		w.RequireClean()
	})
}

package social_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestSearchByName(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		for handle, name := range map[string]string{
			"a1": "Marta Marin", "Marco": "Marco Marco", "mars": "Zed", "z9": "Anne-Marie", "b2": "Omar", "cn": "王小明",
			"jp": "ﾔﾏﾀﾞ太郎",
			"kr": "김민수", "ru": "Пётр Ильин", "es": "José 100%", "ar": "محمد علي",
		} {
			w.MustSync("upsertUsers", vars{"externalId": handle, "handle": handle, "displayName": name})
		}
		for text, want := range map[string]string{
			"mar": "a1 Marco mars z9", " MARTA  m": "a1", "@mar": "Marco mars", "小明": "cn", "明": "cn", "マダ": "jp",
			"太": "jp", "민수": "kr",
			"ИЛЬ": "ru", "петр": "ru", "jose": "es", "JOSÉ 100%": "es", "علي": "ar", "arta": "", "%": "", "m_r": "",
			"王明": "",
		} {
			assert.Equal(t, words(want), w.Visitor().SearchNames(text), text)
		}
		assert.Len(t, w.Visitor().SearchNames(""), 11)
		assert.Equal(t, words("Marco mars"), w.Visitor().Walk(`searchUsers(prefix: "mar",`, "handle", 2))

		w.ActingAs("a1").MustMutate("updateProfile", vars{"handle": "zz"}, "")
		w.ActingAs("b2").MustMutate("updateProfile", vars{"displayName": "O Mar"}, "")
		w.ActingAs("z9").MustMutate("deleteAccount", vars{}, "")
		assert.Equal(t, words("b2 Marco mars zz"), w.Visitor().SearchNames("mar"))
		assert.Empty(t, w.Visitor().SearchNames("omar"))
	})
}

func TestSearchConsidersAThousandNames(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.InsertUsers(1010)
	w.SQL("UPDATE users SET display_name = 'Same Name'")
	w.SQL("UPDATE deployments SET unindexed_names = 1010")
	w.IndexNames()
	assert.Equal(t, 2020, w.Count("user_names"))
	found := w.Visitor().Walk(`searchUsers(prefix: "name", includeNames: true,`, "handle", 100)
	assert.Len(t, found, 1000)
	assert.Equal(t, lists.SortedDistinct(found), found)
}

func TestRestoredNamesAreIndexed(t *testing.T) {
	t.Parallel()
	from, to := harness.NewWorld(t, testdb.SQLOnly), harness.NewWorld(t, testdb.SQLOnly)
	from.MustSync("upsertUsers", vars{"externalId": "1", "handle": "ada", "displayName": "Ada Lovelace"})
	to.MustImport(from.Export())
	to.IndexNames()
	assert.Equal(t, words("ada"), to.Visitor().SearchNames("love"))
}

func TestHotBlogsOverAPeriod(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		fans := w.Users("fan", 3)
		ages := []time.Duration{
			0, clock.Day, clock.Day + 1e6, 7*clock.Day + 1e6, 30 * clock.Day, 30*clock.Day + 1e6, 4000 * clock.Day,
		}
		for i, age := range ages {
			item := harness.BlogItem(fmt.Sprint("b", i), "ada", "createdAt", w.Clock().Time().Add(-age))
			id := w.Sync("upsertBlogs", "blog { id }", item)[0].Get("blog.id").Str
			for _, fan := range fans[:i%4] {
				fan.ToBlogs("likeBlog", id)
			}
		}
		w.Backend().ToBlogs("takeDownBlog", w.ActingAs("ada").Post("taken down"))
		ranking := map[string]string{
			"DAY":      "b1 b0",
			"WEEK":     "b2 b1 b0",
			"MONTH":    "b3 b2 b1 b4 b0",
			"ALL_TIME": "b3 b6 b2 b5 b1 b4 b0",
		}
		for period, want := range ranking {
			assert.Equal(t, words(want), w.Visitor().Walk("hotBlogs(period: "+period+",", "content", 2), period)
		}
	})
}

func TestLikersInBothOrders(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		id := w.User("ada").Post("x")
		fans := w.Users("fan", 5)
		for i, fan := range []int{2, 0, 4, 1, 3} {
			w.Advance(time.Duration(i%2) * time.Second)
			fans[fan].ToBlogs("likeBlog", id)
		}
		path := fmt.Sprintf("blog(id: %q) { likers(order: ", id)
		assert.Equal(t, words("fan3 fan1 fan5 fan2 fan4"), w.Visitor().Walk(path+"OLDEST_FIRST,", "handle", 2))
		both := w.Visitor().Must("{" + path + "OLDEST_FIRST, first: 1) { nodes { handle } } " +
			"last: likers(first: 1) { nodes { handle } } } }")
		assert.Equal(t, `{"likers":{"nodes":[{"handle":"fan3"}]},"last":{"nodes":[{"handle":"fan4"}]}}`, both.Raw)
	})
}

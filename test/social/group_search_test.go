package social_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestSearchingGroups(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada := w.User("ada")
		repetitive, long := strings.Repeat("ru ", 32)+"ruz", strings.Repeat("火", 100)
		names := []string{"Run Runners Rust", "Trail RUNNERS", "Café", "Café", repetitive, "我爱火锅", long, "🚨", "100%"}
		var ids []string
		for i, name := range names {
			ids = append(ids, ada.CreateGroup(name, i%2 == 0))
		}
		search := func(text string, size int) []string {
			return w.Visitor().Walk(fmt.Sprintf("searchGroups(prefix: %q,", text), "name", size)
		}
		for text, want := range map[string][]string{
			"":                         names,
			"ru":                       {repetitive, names[0], names[1]},
			"RUN":                      {names[0], names[1]},
			"runners":                  {names[1], names[0]},
			"  trail  r":               {names[1]},
			"rust":                     {names[0]},
			"cafe":                     {"Café", "Café"},
			"火":                        {long, "我爱火锅"},
			"🚨":                        {"🚨"},
			long:                       {long},
			"unners":                   nil,
			"%":                        nil,
			strings.Repeat("r", 5_000): nil,
		} {
			for _, size := range []int{1, 2, 100} {
				assert.Equal(t, want, search(text, size), "%.20q in pages of %d", text, size)
			}
		}

		ada.MustMutate("updateGroup", vars{"groupId": ids[0], "name": "Cyclists"}, "")
		ada.ToGroups("deleteGroup", ids[1])
		assert.Empty(t, search("run", 1))
		assert.Equal(t, words("Café Café Cyclists"), search("c", 1))
	})
}

func TestSearchOfGroupsRefusesForgedCursors(t *testing.T) {
	visitor := harness.RedisWorld(t).Visitor()
	for _, key := range []string{"1", "x:a", "0:a", "-1:a", "01:a", "1:\xff", "1:" + strings.Repeat("a", 5_000)} {
		cursor := base64.RawURLEncoding.EncodeToString([]byte("groups:" + key))
		query := fmt.Sprintf(`{ searchGroups(prefix: "a", after: %q) { __typename } }`, cursor)
		assert.Equal(t, "BAD_USER_INPUT", visitor.Do(query).Code(), "%.20q", key)
	}
}

//go:build slow && !unsharded

package data_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/cli/demo"
	"fanline/test/harness"
)

func TestBinaryKeepsItsDataAcrossARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, n := harness.StartFanline(t, dir)
	ada, bob := n.SignUp("ada"), n.SignUp("bob")
	ada.Follow(bob)
	bob.Post("one")
	bob.Post("two")
	cursor := ada.Page(vars{"first": 1}).End
	assert.Contains(t, ada.HTTP(http.MethodGet, "/", "").Body, "graphiql.min.js")
	require.Zero(t, server.Stop(), server.Output)
	assert.FileExists(t, filepath.Join(dir, "fanline.db"))

	_, n = harness.StartFanline(t, dir, "serve")
	assert.Equal(t, words("one"), ada.On(n).Page(vars{"after": cursor}).Blogs)
}

func TestDemoHasGroupsAudiencesATagAndAList(t *testing.T) {
	t.Parallel()
	_, n := harness.StartFanline(t, t.TempDir(), "demo")
	me := harness.LogIn(n.Visitor(), demo.Handle, demo.Password)
	firstPage := harness.Texts(me.Must("{ feed(first: 20) { nodes { audience } } }").Get("nodes.#.audience"))
	assert.Subset(t, firstPage, words("EVERYONE FOLLOWERS MUTUALS NOBODY"))

	groups := me.Must(`{ searchGroups(prefix: "") { nodes { id } } }`).Get("nodes.#.id")
	var seen []string
	for _, id := range harness.Texts(groups) {
		seen = append(seen, fmt.Sprint(me.SeesGroup(id, "isPrivate memberCount viewerRole requestCount"), ": ",
			len(me.GroupBlogs(id))))
	}
	assert.Equal(t, []string{
		"false 5 MEMBER : 3", "false 4  : 2", "true 4 MEMBER : 2", "true 2 ADMIN 2: 1", "true 3  : 0",
	}, seen)

	choices := me.Must("{ viewer { followedTags lists { id } } }")
	assert.Equal(t, `["repairs"]`, choices.Get("followedTags").Raw)
	assert.Greater(t, len(me.Walk("feed(filter: {includeTags: true},", "id", 50)), len(me.Walk("feed", "id", 50)))
	assert.Equal(t, words("bees garden bakery"), me.ListMembers(choices.Get("lists.0.id").Str))
}

func TestDemoPrintsALoginAndLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, n := harness.StartFanline(t, dir, "demo")
	assert.Contains(t, server.Output.String(), demo.Password)
	assert.Greater(t, len(harness.LogIn(n.Visitor(), demo.Handle, demo.Password).Walk("feed", "id", 50)), 80)
	require.Zero(t, server.Stop())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

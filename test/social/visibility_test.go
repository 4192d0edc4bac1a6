//go:build slow

package social_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// This file walks every path of the schema that can lead to a private account's blog or follow lists.

// The fields of a User that lead on to blogs or users. The blogs are true. A new one fails the test until it is here.
var guardedFields = map[string]bool{
	"blogs": true, "followers": false, "following": false, "mutualFollows": false, "knownFollowers": false,
	"pinnedBlogs": true,
}

// ownLists has, for each of a viewer's own lists, the mutation that puts a blog in it.
var ownLists = map[string]string{
	"hiddenBlogs": "hideBlog", "likedBlogs": "likeBlog", "bookmarkedBlogs": "bookmarkBlog",
	"ownComments": "createComment",
}

// addPoll gives an upserted blog a poll, which no mutation can.
func addPoll(w *harness.World, externalID string) {
	w.SQL(`UPDATE blogs SET poll = '{"options":["a","b"],"endsAt":9000000000000}' WHERE import_id = ?`, externalID)
}

// privateScene has a private owner with a blog, and a user in each role.
type privateScene struct {
	handle   string // the owner's; it is also the blog's content, tag and external id
	blog     string
	everyone string // a text that names the user in each role
	as       map[string]*harness.Client
	lists    map[string]string // by role, the id of that user's list, which has the owner on it
	fill     *strings.Replacer
}

func newPrivateScene(w *harness.World, handle string) privateScene {
	s := privateScene{handle: handle, as: map[string]*harness.Client{"visitor": w.Visitor(), "service": w.Backend()}}
	// The friend follows the owner and is followed by all, so that each list and each ranking has a reason to show the
	// owner.
	owner, friend, users := w.User(handle), w.User(handle+"_f"), map[string]*harness.Client{}
	users["owner"], users["moderator"] = owner, w.Moderator(handle+"_m")
	for _, role := range words("stranger requester blocked follower") {
		users[role] = w.User(handle + "_" + role)
	}
	other := owner.Post("other")
	item := harness.BlogItem(handle, handle, "tags", words(handle))
	s.blog = w.Sync("upsertBlogs", "blog { id }", item)[0].Get("blog.id").Str
	s.lists = map[string]string{}
	for role, u := range users {
		u.Follow(friend)
		s.lists[role] = u.CreateList("list", owner)
		s.everyone += " @" + u.ActAs
		s.as[role] = w.Bearer(w.JWT(vars{"sub": u.ActAs}))
		s.as[role].ID = u.ID
	}
	s.as["friend"] = friend
	// All are in one public group, which the owner joins last so as to head its list of members.
	group := syncGroup(w, handle, false)
	for _, u := range users {
		if u != owner {
			u.Join(group)
		}
	}
	w.Advance(time.Millisecond)
	owner.Join(group)
	owner.SetGroups(other, group)
	comment := owner.Comment(s.blog, handle+s.everyone)
	owner.ToBlogs("pinBlog", s.blog)
	addPoll(w, handle)
	friend.Follow(owner)
	friend.ToBlogs("likeBlog", s.blog)
	friend.Report(s.blog, "x")
	repost := friend.Repost(s.blog)
	users["follower"].Follow(owner)
	for _, u := range users {
		if mark := ownLists[handle]; mark == "createComment" {
			u.Comment(s.blog, "x")
		} else if mark != "" {
			u.ToBlogs(mark, s.blog)
		}
	}
	for _, u := range []*harness.Client{owner, users["stranger"]} {
		u.MustMutate("updateProfile", vars{"isPrivate": true}, "")
	}
	owner.Follow(users["stranger"])
	users["requester"].Follow(owner)
	users["blocked"].ToUsers("muteUser", owner)
	users["blocked"].ToUsers("muteReposts", owner)
	users["blocked"].ToUsers("blockUser", owner)
	owner.ToUsers("blockUser", users["blocked"])
	reports := w.Backend().Must("{ reports(first: 100) { nodes { id } } }").Get("nodes.#.id").Array()
	s.fill = strings.NewReplacer("$owner", owner.ID, "$handle", handle, "$blog", s.blog,
		"$other", other, "$comment", comment, "$externalId", handle, "$group", group, "$name", handle,
		"$repost", repost, "$cursor", owner.NewestNotification(), "$report", reports[len(reports)-1].Str)
	return s
}

// sighting is what one answer showed.
type sighting struct {
	direct bool
	owners []gjson.Result
}

func (s privateScene) search(value gjson.Result, found *sighting) {
	switch {
	case value.Get("handle").Exists():
		if value.Get("handle").Str == s.handle {
			found.owners = append(found.owners, value)
		}
		return
	case strings.HasPrefix(value.Get("secret").Str, s.handle):
		found.direct = true
	}
	if value.IsObject() || value.IsArray() {
		value.ForEach(func(_, inner gjson.Result) bool { s.search(inner, found); return true })
	}
}

// check calls a root field in each role, and holds the answers to the table.
func (s privateScene) check(t *testing.T, name string, operations []string, want root) {
	reached := false
	for _, role := range words(roles) {
		var found sighting
		for _, operation := range operations {
			if strings.Contains(operation, "$thread") { // A comment can be deleted only once.
				thread := s.as["owner"].Comment(s.blog, "x")
				s.as["friend"].Comment(s.blog, "x", thread)
				operation = strings.ReplaceAll(operation, "$thread", thread)
			}
			answer := s.as[role].Do(s.fill.Replace(strings.ReplaceAll(operation, "$ownList", s.lists[role])))
			refusals := []string{"", "UNAUTHENTICATED", "FORBIDDEN", "ACCOUNT_SUSPENDED"}
			if strings.Contains(operation, "$cursor") {
				refusals = append(refusals, "BAD_USER_INPUT") // It is the owner's.
			}
			assert.Contains(t, refusals, answer.Code(), "%s as %s: %s", name, role, answer.Body)
			s.search(answer.Get("data"), &found)
			if name == "commonFollows" {
				found.direct = strings.Contains(answer.Body, s.handle+"_f")
			}
		}
		assert.Equal(t, has(want.direct, role), found.direct, "whether %s shows the blog to the %s", name, role)
		for _, owner := range found.owners {
			reached = true
			for field, holdsBlogs := range guardedFields {
				list := owner.Get(field)
				may := has(cmp.Or(want.lists, admitted), role) && (field != "knownFollowers" || role != "service")
				if holdsBlogs {
					may = has(cmp.Or(want.blogs, admitted), role)
				} else {
					assert.Equal(t, may, list.Get("totalCount").Int() > 0,
						"the count of %s under %s as %s", field, name, role)
				}
				if list.IsArray() { // It is no connection.
					assert.Equal(t, may, len(list.Array()) > 0, "%s under %s as %s", field, name, role)
					continue
				}
				assert.Equal(t, []bool{may, may}, []bool{list.Get("nodes.#").Int() > 0, list.Get("edges.#").Int() > 0},
					"%s under %s as %s", field, name, role)
			}
		}
	}
	assert.Equal(t, want.noOwner, !reached, "whether the owner is absent from %s", name)
}

// checkLive has each signed-in role subscribe. The friend's post shows when the owner's would have come.
func (s privateScene) checkLive(t *testing.T, operations []string, want root) {
	streams := map[string][]*harness.Stream{}
	for _, role := range words("stranger requester blocked follower moderator owner") {
		streams[role] = lists.Map(operations, func(operation string) *harness.Stream {
			return s.as[role].SubscribeTo(operation, "sse")
		})
	}
	s.as["owner"].Post(s.handle + s.everyone)
	s.as["friend"].Post("public" + s.everyone)
	for role, open := range streams {
		var found sighting
		for _, events := range open {
			s.search(events.Edge(), &found)
		}
		assert.Equal(t, has(want.direct, role), found.direct, role)
	}
	for _, role := range words("visitor service") {
		assert.Equal(t, "UNAUTHENTICATED", s.as[role].StartStreamOf(operations[0], "sse").End(), role)
	}
}

// checkPassedOn reads the blog through a repost and a quote that were made while it was public. It spoils the scene.
func (s privateScene) checkPassedOn(t *testing.T) {
	s.as["owner"].SetPrivate(false)
	quote := s.as["friend"].Quote(s.blog, "quoted")
	s.as["owner"].SetPrivate(true)
	s.as["owner"].ToUsers("removeFollower", s.as["requester"])
	s.as["owner"].SQL("UPDATE blogs SET created_at = 0") // The repost is now more than a day after the blog.
	const passedOn = "{ repostOf { secret: content } quoteOf { secret: content } }"
	for _, c := range []struct{ operation, who string }{
		{`{ node(id: "$repost") { ... on Blog ` + passedOn + " } }", admitted},
		{`{ blog(id: "` + quote + `") ` + passedOn + " }", admitted},
		{
			`{ user(handle: "$handle_f") { blogs(first: 1, includeReposts: true) { nodes ` + passedOn + " } } }",
			admitted,
		},
		{"{ feed(filter: {includeReposts: true}) { nodes { repostOf { secret: content } } } }", "follower owner"},
	} {
		s.check(t, c.operation, []string{c.operation}, root{direct: c.who, noOwner: true})
	}
}

func TestWhoSeesAPrivateAccountOnEveryPath(t *testing.T) {
	t.Parallel()
	open := func() *harness.World {
		return harness.NewWorld(t, testdb.WithRedis, "--jwt-secret="+harness.JWTSecret, "--password-auth")
	}
	// Queries share a scene, in a world whose lists hold nothing else. Each field that needs or makes a change has a
	// scene of its own.
	shared, w := newPrivateScene(open(), "owner"), open()
	w.RunInBackground(w.Node)
	p := paths{T: t, schema: servedSchema(), pageSize: 1, followLists: true, heads: map[string]string{
		"User": "handle", "Blog": "secret: content", "Comment": "secret: content",
	}}
	var walked []string
	for _, of := range []*ast.Definition{p.schema.Query, p.schema.Mutation, p.schema.Subscription} {
		for _, f := range of.Fields {
			operations := p.operations(of, f, roots[f.Name].args, 3)
			if len(operations) == 0 {
				continue
			}
			want, listed := roots[f.Name]
			require.True(t, listed, "%s can lead to a blog or a follow list; add it to roots", f.Name)
			walked = append(walked, f.Name)
			switch {
			case of == p.schema.Subscription:
				newPrivateScene(w, f.Name[:min(20, len(f.Name))]).checkLive(t, operations, want)
			case of == p.schema.Mutation || ownLists[f.Name] != "":
				newPrivateScene(w, f.Name[:min(20, len(f.Name))]).check(t, f.Name, operations, want)
			default:
				shared.check(t, f.Name, operations, want)
			}
		}
	}
	shared.checkPassedOn(t)
	assert.Len(t, walked, len(roots), "roots has a field that the schema lacks")
}

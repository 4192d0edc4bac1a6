//go:build slow

package social_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// This file builds the world that audience_rules_test.go describes.

// audienceScene has an owner with each of the secrets, and a client for each of the viewers. Every blog began as a
// public one, and was narrowed after others had acted on it.
type audienceScene struct {
	*harness.World
	isPrivate bool
	// All users follow the friend, who follows the owner. That gives each ranking a reason to show the owner's blogs.
	owner, friend *harness.Client
	users         []*harness.Client // the viewers who are users
	as            map[string]*harness.Client
	// mentions is a text that mentions all users.
	mentions string
	groups   map[string]string       // ids by name
	blogs    map[string]placeholders // by the name of the secret
	lists    map[string]string       // ids by the name of the viewer who has the list
	common   placeholders
}

// placeholders has the values of the words that start with "$" in an operation.
type placeholders map[string]string

// preparation acts on a blog while it is public. It may add placeholders.
type preparation func(s *audienceScene, blog placeholders)

func newAudienceScene(t *testing.T, isPrivate bool, prepare preparation) *audienceScene {
	w := harness.NewWorld(t, testdb.WithRedis, "--jwt-secret="+harness.JWTSecret, "--password-auth")
	s := &audienceScene{
		World: w, isPrivate: isPrivate, friend: w.User("owner_f"),
		as:     map[string]*harness.Client{"visitor": w.Visitor(), "service": w.Backend()},
		groups: map[string]string{}, blogs: map[string]placeholders{}, lists: map[string]string{},
	}
	s.addUsers()
	s.addGroups()
	s.addBlogs()
	w.Advance(25 * time.Hour) // A feed leaves out a repost that comes within a day of its original.
	for _, b := range secrets {
		if prepare != nil {
			prepare(s, s.blogs[b.name])
		}
	}
	s.narrow()
	s.common["cursor"] = s.owner.NewestNotification()
	for _, u := range s.users {
		// The service token would lend its own rights to a user whom it acts as.
		s.as[u.ActAs] = w.Bearer(w.JWT(vars{"sub": u.ActAs}))
	}
	return s
}

// viewers returns the viewers as they stand in this scene.
func (s *audienceScene) viewers() []viewer {
	all := slices.Clone(viewers)
	for i := range all {
		all[i].ofPrivateAccount = s.isPrivate
	}
	return all
}

func (s *audienceScene) addUsers() {
	var follows []vars
	follow := func(follower, followee string) {
		follows = append(follows, harness.FollowItem(follower, followee, true))
	}
	follow("owner_f", "owner")
	for _, v := range viewers {
		if !v.isUser() {
			continue
		}
		create := s.User
		if v.isModerator {
			create = s.Moderator
		}
		s.as[v.name] = create(v.name)
		s.users = append(s.users, s.as[v.name])
		s.mentions += " @" + v.name
		follow(v.name, "owner_f")
		follow("owner_f", v.name)
		if v.follows || v.isBlocked {
			follow(v.name, "owner")
		}
		if v.isFollowed || v.isBlocked {
			follow("owner", v.name)
		}
	}
	s.MustSync("setFollows", follows...)
	s.owner = s.as["owner"]
}

func (s *audienceScene) addGroups() {
	for _, name := range words("public private deleted") {
		s.groups[name] = syncGroup(s.World, name, name == "private")
		var items []vars
		add := func(user, role string) {
			items = append(items, vars{"groupExternalId": name, "userExternalId": user, "role": role})
		}
		add("owner_f", "ADMIN")
		add("former", "MEMBER")
		for _, v := range viewers {
			switch role := v.roleIn(name); {
			case v.isOwner():
			case has("ADMIN MEMBER", role):
				add(v.name, role)
			case role == "BANNED", name == "deleted" && v.isMemberOf("private"):
				add(v.name, "MEMBER")
			}
		}
		s.Backend().MustMutate("setMemberships", vars{"memberships": items}, "")
		s.Advance(time.Second) // The owner heads each list of members.
		s.Backend().SetRole(s.groups[name], "MEMBER", s.owner)
	}
	s.as["requester"].Join(s.groups["private"])
}

func (s *audienceScene) addBlogs() {
	other := s.owner.PostFor("NOBODY", "other", s.groups["public"])
	s.owner.SetGroups(other, s.groups["public"], s.groups["private"])
	s.common = placeholders{"owner": s.owner.ID, "handle": "owner", "handle_f": "owner_f", "other": other}
	for _, b := range secrets {
		content := "secret " + b.name
		item := harness.BlogItem(b.name, "owner", "content", content, "tags", words("owner"),
			"groupExternalIds", words(b.groups+" "+b.lostGroups), "audience", "EVERYONE")
		id := s.Sync("upsertBlogs", "blog { id }", item)[0].Get("blog.id").Str
		s.blogs[b.name] = placeholders{
			"blog": id, "externalId": b.name, "content": content, "comment": s.owner.Comment(id, content),
		}
	}
}

// narrow takes away everything that the rules do not grant.
func (s *audienceScene) narrow() {
	for _, b := range secrets {
		id := s.blogs[b.name]["blog"]
		s.owner.SetAudience(b.audience, id)
		for _, group := range words(b.lostGroups) {
			if group != "deleted" {
				s.friend.TakeOut(s.groups[group], id)
			}
		}
	}
	s.friend.ToGroups("deleteGroup", s.groups["deleted"])
	for _, group := range words("public private") {
		s.friend.SetRole(s.groups[group], "BANNED", s.as["banned"])
		s.as["former"].ToGroups("leaveGroup", s.groups[group])
	}
	if s.isPrivate {
		s.owner.SetPrivate(true)
		s.as["requester"].Follow(s.owner)
	}
	// These put the owner on someone's lists of requests, mutes and blocks.
	s.as["stranger"].SetPrivate(true)
	s.owner.Follow(s.as["stranger"])
	s.as["blocked"].ToUsers("muteUser", s.owner)
	s.as["blocked"].ToUsers("muteReposts", s.owner)
	s.as["blocked"].ToUsers("blockUser", s.owner)
	s.owner.ToUsers("blockUser", s.as["blocked"], s.as["blockedMember"], s.as["blockedAdmin"])
}

// with returns the common placeholders and some more.
func (s *audienceScene) with(more placeholders) placeholders {
	all := maps.Clone(s.common)
	maps.Copy(all, more)
	return all
}

// onBothAccounts marks a test as parallel, and runs it with a public and with a private owner.
func onBothAccounts(t *testing.T, test func(t *testing.T, isPrivate bool)) {
	t.Parallel()
	for name, isPrivate := range map[string]bool{"public account": false, "private account": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, isPrivate)
		})
	}
}

// The preparations.

// allDo has every user run a mutation such as likeBlog.
func allDo(mutation string) preparation {
	return func(s *audienceScene, blog placeholders) {
		for _, u := range s.users {
			u.ToBlogs(mutation, blog["blog"])
		}
	}
}

func allFollowTheTag(s *audienceScene, blog placeholders) {
	if blog["externalId"] != secrets[0].name { // Once is enough.
		return
	}
	for _, u := range s.users {
		u.MustMutate("followTag", vars{"tag": "owner"}, "")
	}
}

// allListTheOwner gives each user a list of the owner and the friend.
func allListTheOwner(s *audienceScene, blog placeholders) {
	if blog["externalId"] != secrets[0].name {
		return
	}
	for _, u := range s.users {
		s.lists[u.ActAs] = listOf(u, s.owner, s.friend)
	}
}

func listOf(owner *harness.Client, members ...*harness.Client) (id string) {
	id = owner.MustMutate("createList", vars{"name": "list"}, "list { id }").Get("list.id").Str
	for _, member := range members {
		owner.MustMutate("addToList", vars{"listId": id, "userId": member.ID}, "")
	}
	return id
}

func allComment(s *audienceScene, blog placeholders) {
	for _, u := range s.users {
		u.Comment(blog["blog"], "x")
	}
}

// pinned are as many of the secrets as can be pinned.
const pinned = "nobody followers mutuals inPublic inPrivate"

func ownerPins(s *audienceScene, blog placeholders) {
	if has(pinned, blog["externalId"]) {
		s.owner.ToBlogs("pinBlog", blog["blog"])
	}
}

func allLikeTheComment(s *audienceScene, blog placeholders) {
	for _, u := range s.users {
		u.ToComments("likeComment", blog["comment"])
	}
}

func friendLikes(s *audienceScene, blog placeholders) { s.friend.ToBlogs("likeBlog", blog["blog"]) }

func friendReposts(s *audienceScene, blog placeholders) {
	blog["repost"] = s.friend.Repost(blog["blog"])
}

func friendQuotes(s *audienceScene, blog placeholders) {
	blog["quote"] = s.friend.Quote(blog["blog"], "quoted")
}

func friendReports(s *audienceScene, blog placeholders) {
	s.friend.Report(blog["blog"], "x")
	reports := s.Backend().Must("{ reports(first: 100) { nodes { id blog { id } } } }")
	blog["report"] = reports.Get(`nodes.#(blog.id=="` + blog["blog"] + `").id`).Str
}

func friendReportsTheGroups(s *audienceScene, _ placeholders) {
	for _, group := range s.groups {
		s.friend.MustMutate("reportGroup", vars{"groupId": group, "reason": "x"}, "")
	}
}

func friendAnswers(s *audienceScene, blog placeholders) {
	blog["thread"] = s.owner.Comment(blog["blog"], "x")
	s.friend.Comment(blog["blog"], "x", blog["thread"])
}

func blogMentionsAll(s *audienceScene, blog placeholders) {
	s.owner.MustMutate("updateBlog", vars{"blogId": blog["blog"], "content": blog["content"] + s.mentions}, "")
}

func friendMentionsAll(s *audienceScene, blog placeholders) {
	s.friend.Comment(blog["blog"], blog["content"]+s.mentions)
}

func indexerRuns(s *audienceScene, _ placeholders) { s.IndexWords() }

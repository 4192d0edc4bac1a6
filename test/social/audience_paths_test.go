//go:build slow

package social_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// This file walks every path of the schema for each audience and each kind of group, as each viewer.

// wholeList is a page size that holds all of a scene's blogs.
const wholeList = 12

// audiencePaths selects, wherever a user or a group appears, the whole list of its blogs.
func audiencePaths(t *testing.T, schema *ast.Schema, of *ast.Definition) paths {
	size := wholeList
	if of != schema.Query {
		size *= 2 // These add blogs.
	}
	all := fmt.Sprintf("all: blogs(first: %d) { nodes { secret: content } }", size)
	return paths{T: t, schema: schema, pageSize: 1, heads: map[string]string{
		"User":    "handle " + all,
		"Group":   "group: name people: members(first: 1) { totalCount nodes { id } } " + all,
		"Blog":    "secret: content in: groups { name }",
		"Comment": "secret: content",
	}}
}

// audit holds the answers that one viewer gets to the rules.
type audit struct {
	*testing.T
	viewer
	shrinksGroups bool
	direct        map[string]bool // the secrets that were given without going through a User or a Group
	sawOwner      bool
}

// secretIn returns the secret that a blog or a comment gives away, if any.
func secretIn(object gjson.Result) (secret, bool) {
	text := words(object.Get("secret").Str)
	if len(text) < 2 || text[0] != "secret" {
		return secret{}, false
	}
	return secrets[slices.IndexFunc(secrets, func(b secret) bool { return b.name == text[1] })], true
}

// secretsIn returns the names of the secrets in a list of blogs, without repeats.
func secretsIn(list gjson.Result) []string {
	names := map[string]bool{}
	for _, blog := range list.Array() {
		if b, ok := secretIn(blog); ok {
			names[b.name] = true
		}
	}
	return slices.Collect(maps.Keys(names))
}

// walk checks each profile, group and blog in a value. within is the rule of the nearest User or Group above it.
func (a *audit) walk(value gjson.Result, within rule) {
	if value.IsObject() {
		within = a.checkObject(value, within)
	}
	if value.IsObject() || value.IsArray() {
		value.ForEach(func(_, inner gjson.Result) bool { a.walk(inner, within); return true })
	}
}

// checkObject returns the rule for the blogs below the object.
func (a *audit) checkObject(object gjson.Result, within rule) rule {
	// A head is first in its selection, and looking no further spares a search of the whole object.
	var head string
	object.ForEach(func(key, _ gjson.Result) bool { head = key.Str; return false })
	switch head {
	case "handle":
		if object.Get("handle").Str == "owner" {
			a.sawOwner = true
			assert.ElementsMatch(a, a.gets(onProfile, secrets), secretsIn(object.Get("all.nodes")),
				"the profile as %s", a.name)
		}
		return onProfile
	case "group":
		if name := object.Get("group"); name.Type == gjson.String {
			a.checkGroup(name.Str, object)
			return inListOf(name.Str)
		}
	case "secret":
		if b, ok := secretIn(object); ok {
			a.checkBlog(b, object, within)
		}
	}
	return within
}

func (a *audit) checkGroup(name string, group gjson.Result) {
	if !has("public private", name) {
		assert.NotEqual(a, "deleted", name, "as %s", a.name)
		return
	}
	if !a.shrinksGroups {
		assert.ElementsMatch(a, a.gets(inListOf(name), secrets), secretsIn(group.Get("all.nodes")),
			"the blogs of the %s group as %s", name, a.name)
	}
	assert.Equal(a, []bool{a.opens(name), a.opens(name)},
		[]bool{group.Get("people.nodes.#").Int() > 0, group.Get("people.totalCount").Int() > 0},
		"the members of the %s group as %s", name, a.name)
}

func (a *audit) checkBlog(b secret, blog gjson.Result, within rule) {
	if within == nil {
		a.direct[b.name] = true
	} else {
		assert.True(a, within(a.viewer, b), "%s got %s through a user or a group", a.name, b.name)
	}
	if listed := blog.Get("in"); listed.Exists() {
		want := slices.DeleteFunc(words(b.groups), func(group string) bool { return !a.opens(group) && !a.isOwner() })
		assert.Equal(a, strings.Join(want, " "), strings.Join(harness.Texts(listed.Get("#.name")), " "),
			"the groups of %s as %s", b.name, a.name)
	}
}

// target is what one call of a root field is about.
type target struct {
	values placeholders
	group  string
	// blogs are the secrets that the call could give.
	blogs []secret
}

var (
	placeholder = regexp.MustCompile(`\$(\w+)`)
	quotedID    = regexp.MustCompile(`"\$(blog|comment|repost|quote|thread|report|group)"`)
	namesBlog   = regexp.MustCompile(`\$(blog|comment|repost|quote|thread|report|externalId)\b`)
	namesGroup  = regexp.MustCompile(`\$(group|name)\b`)
)

// targets returns a target for each blog or each group if the arguments name one.
func (s *audienceScene) targets(args string) []target {
	switch {
	case namesBlog.MatchString(args):
		return lists.Map(secrets, func(b secret) target {
			return target{values: s.with(s.blogs[b.name]), blogs: []secret{b}}
		})
	case namesGroup.MatchString(args):
		return lists.Map(words("private public deleted"), func(name string) target {
			return target{values: s.with(placeholders{"group": s.groups[name], "name": name}), group: name}
		})
	}
	return []target{{values: s.with(s.groups), blogs: secrets}}
}

// fill replaces the placeholders. The ids that vary become variables, so that the server parses the operation once.
func (p placeholders) fill(operation string) (string, vars) {
	variables, declared := vars{}, ""
	for _, match := range quotedID.FindAllStringSubmatch(operation[:min(len(operation), 200)], -1) {
		variables[match[1]] = p[match[1]]
		declared += "$" + match[1] + ": ID! "
		operation = strings.Replace(operation, match[0], "$"+match[1], 1)
	}
	operation = placeholder.ReplaceAllStringFunc(operation, func(word string) string {
		if _, isVariable := variables[word[1:]]; isVariable {
			return word
		}
		return p[word[1:]]
	})
	if declared != "" {
		operation = strings.Replace(operation, " ", "("+declared+") ", 1)
	}
	return operation, variables
}

// check calls a query or a mutation as each viewer.
func (s *audienceScene) check(t *testing.T, name string, u use, operations []string) {
	sawOwner := false
	for _, v := range s.viewers() {
		// In a field that is open to staff or to admins, the service token sees what a moderator sees.
		v.isModerator = v.isModerator || v.name == "service" && has(roots[name].blogs, "service")
		for _, on := range s.targets(u.args) {
			if strings.Contains(u.args, "$ownList") && v.isUser() {
				on.values["ownList"] = s.as[v.name].CreateList("list", s.owner)
			}
			if u.effect != nil && v.isUser() {
				u.effect(&v, on.group)
			}
			on.values["list"] = s.lists[v.name]
			a := &audit{T: t, viewer: v, shrinksGroups: u.shrinksGroups, direct: map[string]bool{}}
			for _, operation := range operations {
				answer := s.as[v.name].Do(on.values.fill(operation))
				refusals := []string{"", "UNAUTHENTICATED", "FORBIDDEN", "ACCOUNT_SUSPENDED"}
				if strings.Contains(u.args, "$cursor") {
					refusals = append(refusals, "BAD_USER_INPUT") // It is the owner's.
				}
				require.Contains(t, refusals, answer.Code(), "as %s: %s", v.name, answer.Body)
				a.walk(answer.Get("data"), nil)
				if len(on.blogs) == 1 && !readable(v, on.blogs[0]) {
					assert.Contains(t, []string{"", "NOT_FOUND"}, answer.Get("data.*.userErrors.0.code").Str,
						"the error tells %s that %s exists", v.name, on.blogs[0].name)
				}
			}
			assert.ElementsMatch(t, v.gets(u.gives, on.blogs), slices.Collect(maps.Keys(a.direct)), "as %s", v.name)
			sawOwner = sawOwner || a.sawOwner
		}
	}
	if u.args == roots[name].args && !roots[name].noOwner {
		assert.True(t, sawOwner, "the scene must let somebody reach the owner")
	}
}

// checkLive has each user subscribe. The owner then widens a blog, and posts each secret that is in no lost group.
func (s *audienceScene) checkLive(t *testing.T, u use, operations []string) {
	s.RunInBackground(s.Node)
	groupIDs := func(names string) []string {
		return lists.Map(words(names), func(name string) string { return s.groups[name] })
	}
	s.Deliver()
	streams := map[string][]*harness.Stream{}
	for _, user := range s.users {
		streams[user.ActAs] = lists.Map(operations, func(operation string) *harness.Stream {
			values := s.with(s.groups)
			values["list"] = s.lists[user.ActAs]
			query, _ := values.fill(operation)
			return s.as[user.ActAs].SubscribeTo(query, "sse")
		})
	}
	s.owner.SetAudience("EVERYONE", s.common["other"])
	posted := slices.DeleteFunc(slices.Clone(secrets), func(b secret) bool { return b.lostGroups != "" })
	for _, b := range posted {
		s.owner.PostFor(b.audience, "secret "+b.name+" #owner"+s.mentions, groupIDs(b.groups)...)
	}
	s.friend.PostFor("EVERYONE", "last #owner"+s.mentions, groupIDs("public private")...)

	// Those outside a private group get nothing from its feed, not even the last blog. They are checked when all the
	// others have got it.
	var outsiders []string
	for _, v := range s.viewers() {
		if strings.Contains(u.args, "$private") && !v.opens("private") {
			outsiders = append(outsiders, v.name)
			continue
		}
		for _, stream := range streams[v.name] {
			a := &audit{T: t, viewer: v, direct: map[string]bool{}}
			for edge := stream.Edge(); !strings.Contains(edge.Get("node.secret").Str+
				edge.Get("node.blog.secret").Str, "last"); edge = stream.Edge() {
				assert.NotEqual(t, "other", edge.Get("node.secret").Str, "%s was sent a change of audience", v.name)
				a.walk(edge, nil)
			}
			assert.ElementsMatch(t, v.gets(u.gives, posted), slices.Collect(maps.Keys(a.direct)), "as %s", v.name)
		}
	}
	for _, name := range outsiders {
		for _, stream := range streams[name] {
			assert.Empty(t, stream.Events, "as %s", name)
		}
	}
}

func TestWhoSeesEachAudienceAndGroupOnEveryPath(t *testing.T) {
	schema := servedSchema()
	assert.Subset(t, slices.Collect(maps.Keys(roots)), slices.Collect(maps.Keys(uses)))
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		// The queries that need no preparation share a scene.
		shared := newAudienceScene(t, isPrivate, nil)
		for _, of := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
			for _, f := range of.Fields {
				if _, listed := roots[f.Name]; !listed {
					continue // TestWhoSeesAPrivateAccountOnEveryPath requires that it leads to no blog.
				}
				if f.Name == "unreadNotificationCountChanged" {
					continue // It gives what "viewer" does.
				}
				for _, u := range usesOf(f.Name) {
					t.Run(f.Name, func(t *testing.T) {
						operations := audiencePaths(t, schema, of).operations(of, f, u.args, wholeList)
						switch {
						case of == schema.Subscription:
							newAudienceScene(t, isPrivate, u.prepare).checkLive(t, u, operations)
						case of == schema.Mutation || u.prepare != nil:
							newAudienceScene(t, isPrivate, u.prepare).check(t, f.Name, u, operations)
						default:
							shared.check(t, f.Name, u, operations)
						}
					})
				}
			}
		}
	})
}

func TestRepostsOnAProfileFollowTheAudience(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		s := newAudienceScene(t, isPrivate, friendReposts)
		for _, v := range s.viewers() {
			blogs := s.as[v.name].Must(`{ user(handle: "owner_f") {
				blogs(includeReposts: true) { nodes { repostOf { secret: content } } } } }`)
			originals, want := blogs.Get("blogs.nodes.#.repostOf"), v.gets(onProfile, secrets)
			assert.ElementsMatch(t, want, secretsIn(originals), v.name)
			assert.Len(t, originals.Array(), len(want), "%s gets no repost without its original", v.name)
		}
	})
}

func TestPinsFollowTheAudience(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		s := newAudienceScene(t, isPrivate, ownerPins)
		for _, v := range s.viewers() {
			want := v.gets(func(v viewer, b secret) bool { return has(pinned, b.name) && onProfile(v, b) }, secrets)
			profile := s.as[v.name].Mustf("{ user(id: %q) { pinnedBlogs { secret: content } } }", s.owner.ID)
			assert.ElementsMatch(t, want, secretsIn(profile.Get("pinnedBlogs")), v.name)
		}
	})
}

func TestCountsAndFlagsAgreeWithWhatEachViewerGets(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		s := newAudienceScene(t, isPrivate, blogMentionsAll)
		start := s.friend.Page(vars{"last": 1, "filter": vars{"includeGroups": true}}).Start // The oldest is no secret.
		for _, v := range s.viewers() {
			c := s.as[v.name]
			assert.Equal(t, "5", c.Sees(s.owner, "blogCount"), v.name)
			for _, b := range secrets {
				want := "null"
				if readable(v, b) {
					want = fmt.Sprint(b.audience, " ", canBeCommentedOn(v, b), canBePassedOn(v, b))
				}
				assert.Equal(t, want, c.SeesBlog(s.blogs[b.name]["blog"], "audience viewerCanComment viewerCanRepost"),
					"%s as %s", b.name, v.name)
			}
			if !v.isUser() {
				continue
			}
			for filter, r := range map[string]rule{
				"{}": inFeed, "{includeGroups: true}": inFeedWithGroups,
				fmt.Sprintf("{groupId: %q}", s.groups["private"]): inFeedOf("private"),
			} {
				count := c.Mustf("{ newFeedCount(before: %q, filter: %s) }", start, filter).Int()
				assert.Len(t, v.gets(r, secrets), int(count), "%s as %s", filter, v.name)
			}
			if !has("owner stranger", v.name) { // These two have been sent follow requests.
				assert.Len(t, v.gets(readable, secrets), c.Unread(), v.name)
			}
		}
		s.RequireClean()
	})
}

func TestABlockLetsOneReportOnlyWhatAnUnblockedMutualCouldRead(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		s := newAudienceScene(t, isPrivate, nil)
		for _, v := range s.viewers() {
			if !v.isUser() || v.isOwner() {
				continue
			}
			if v.isBlocked {
				v.isBlocked, v.follows, v.isFollowed = false, true, true
			}
			for _, b := range secrets {
				for kind, mutation := range map[string]string{"blog": "reportBlog", "comment": "reportComment"} {
					want := "NOT_FOUND " + kind + "Id"
					if readable(v, b) {
						want = ""
					}
					input := vars{kind + "Id": s.blogs[b.name][kind], "reason": "x"}
					assert.Equal(t, want, s.as[v.name].Refusal(mutation, input), "%s of %s as %s", kind, b.name, v.name)
				}
			}
		}
	})
}

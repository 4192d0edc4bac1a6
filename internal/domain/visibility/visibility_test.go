package visibility

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
)

const now = 1000

var (
	author    = &domain.User{ID: 1}
	private   = &domain.User{ID: 1, Profile: domain.Profile{IsPrivate: true}}
	suspended = &domain.User{ID: 1, Suspension: domain.Suspension{Until: now + 1}}
	released  = &domain.User{ID: 1, Suspension: domain.Suspension{Until: now}}
	reader    = &domain.User{ID: 2}
	moderator = &domain.User{ID: 3, IsModerator: true}
	ordinary  = domain.BlogHead{}
	takenDown = domain.BlogHead{TakenDown: true}
	scopes    = []Scope{Readable, Recommendable, Hot, InFeed, Reportable, Moderated}
)

// readable returns the scopes that every readable blog is in, plus more.
func readable(more ...Scope) []Scope { return append(more, Readable, Reportable) }

func TestAllows(t *testing.T) {
	const follows = domain.Follows
	deleted := &domain.User{Deleted: true}
	for name, c := range map[string]struct {
		viewer, author *domain.User
		relations      domain.Relations
		blog           domain.BlogHead
		want           []Scope
	}{
		"a visitor":           {nil, author, 0, ordinary, readable(Recommendable, Hot)},
		"a stranger":          {reader, author, 0, ordinary, readable(Recommendable, Hot)},
		"a follower":          {reader, author, follows, ordinary, readable(Recommendable, Hot, InFeed)},
		"a followee":          {reader, author, domain.FollowedBy, ordinary, readable(Recommendable, Hot)},
		"the author":          {author, author, 0, ordinary, readable(Recommendable, Hot, InFeed)},
		"a moderator":         {moderator, author, 0, ordinary, readable(Recommendable, Hot, Moderated)},
		"muted":               {reader, author, follows | domain.Mutes, ordinary, readable()},
		"hidden":              {reader, author, follows | domain.Hides, ordinary, readable()},
		"own, hidden":         {author, author, domain.Hides, ordinary, readable()},
		"blocking":            {reader, author, domain.Blocks, ordinary, []Scope{Reportable}},
		"blocked, liked":      {reader, author, domain.BlockedBy | domain.Likes, ordinary, []Scope{Reportable}},
		"a blocked moderator": {moderator, author, domain.BlockedBy, ordinary, []Scope{Reportable, Moderated}},
		"taken down":          {reader, author, follows, takenDown, nil},
		"own, taken down":     {author, author, 0, takenDown, readable()},
		"moderating":          {moderator, author, 0, takenDown, readable(Moderated)},
		"a deleted author":    {moderator, deleted, follows, ordinary, nil},
		"an erased author":    {moderator, nil, follows, ordinary, nil},

		"private, a visitor":      {nil, private, 0, ordinary, nil},
		"private, a requester":    {reader, private, domain.Requests | domain.FollowedBy, ordinary, nil},
		"private, hidden earlier": {reader, private, domain.Hides, ordinary, nil},
		"private, a follower":     {reader, private, follows, ordinary, readable(Recommendable, InFeed)},
		"private, the owner":      {private, private, 0, ordinary, readable(Recommendable, InFeed)},
		"private, a moderator":    {moderator, private, 0, ordinary, readable(Moderated)},
		"suspended, a follower":   {reader, suspended, follows, ordinary, nil},
		"suspended, a moderator":  {moderator, suspended, follows, ordinary, readable(Moderated)},
		"a suspended viewer":      {suspended, reader, follows, ordinary, nil},
		"a suspension that ended": {released, released, 0, ordinary, readable(Recommendable, Hot, InFeed)},
	} {
		facts := Facts{Viewer: c.viewer, Author: c.author, Blog: c.blog, Relations: c.relations, Now: now}
		var allowed []Scope
		for _, scope := range scopes {
			if scope.Allows(facts) {
				allowed = append(allowed, scope)
			}
		}
		assert.ElementsMatch(t, c.want, allowed, name)
	}
}

func TestTheRuleReadsOnlyTheFactsThatItNeeds(t *testing.T) {
	const read = domain.Follows | domain.FollowedBy | domain.Mutes | domain.Hides | blocked
	groups := []domain.GroupStanding{{Role: domain.Admin}}
	for _, user := range []*domain.User{author, private} {
		for audience := range domain.Nobody + 1 {
			for relations := range read + 1 {
				all := Facts{Viewer: reader, Author: user, Relations: relations, Groups: groups}
				all.Relations |= domain.AllRelations &^ read
				all.Blog.Audience = audience
				needed := all
				needed.Relations &= FollowsNeed(user)
				require.Equal(t, ShowsFollows(all), ShowsFollows(needed), "relations %b", relations)
				for scope := Readable; scope <= Moderated; scope <<= 1 {
					needed = all
					needed.Relations &= scope.Needs(user, audience)
					if !scope.NeedsGroups() {
						needed.Groups = nil
					}
					if scope.Allows(all) != scope.Allows(needed) {
						t.Fatalf("scope %b, audience %d, relations %b", scope, audience, relations)
					}
				}
			}
		}
	}
}

func TestAudiencesAndGroups(t *testing.T) {
	const follows = domain.Follows
	in := func(isPrivate bool, role domain.GroupRole) []domain.GroupStanding {
		return []domain.GroupStanding{{GroupHead: domain.GroupHead{IsPrivate: isPrivate}, Role: role}}
	}
	const (
		opened     = Readable | Reportable
		byAudience = opened | OnProfile | Recommendable | Tagged | Searchable | InFeed
		inPublic   = opened | InGroup | Searchable
		asMember   = inPublic | InJoinedGroup
	)
	for name, c := range map[string]struct {
		viewer    *domain.User
		audience  domain.Audience
		relations domain.Relations
		groups    []domain.GroupStanding
		want      Scope
	}{
		"followers, a followee": {reader, domain.Followers, domain.FollowedBy, nil, 0},
		"followers, a follower": {reader, domain.Followers, follows, nil, byAudience},
		"mutuals, a follower":   {reader, domain.Mutuals, follows, nil, 0},
		"mutuals, a mutual":     {reader, domain.Mutuals, mutual, nil, byAudience},
		"mutuals, blocking":     {reader, domain.Mutuals, domain.Blocks, nil, Reportable},
		"nobody, a mutual":      {reader, domain.Nobody, mutual, nil, 0},
		"nobody, blocking":      {reader, domain.Nobody, domain.Blocks, nil, 0},
		"nobody, the author":    {author, domain.Nobody, 0, nil, byAudience &^ Tagged},
		"nobody, a moderator":   {moderator, domain.Nobody, 0, nil, opened | OnProfile | Moderated},

		"public, a visitor":    {nil, domain.Nobody, 0, in(false, domain.NoRole), inPublic},
		"public, banned":       {reader, domain.Nobody, 0, in(false, domain.Banned), inPublic},
		"private, a requester": {reader, domain.Nobody, mutual, in(true, domain.Requested), 0},
		"private, a member":    {reader, domain.Nobody, follows, in(true, domain.Member), asMember},
		"private, muting":      {reader, domain.Nobody, domain.Mutes, in(true, domain.Admin), opened},
		"a blocked member":     {reader, domain.Nobody, domain.BlockedBy, in(true, domain.Member), Reportable},
		"a blocked admin": {
			reader, domain.Nobody, domain.BlockedBy, in(true, domain.Admin), Reportable | InManagedGroup,
		},
	} {
		facts := Facts{Viewer: c.viewer, Author: author, Relations: c.relations, Groups: c.groups, Now: now}
		facts.Blog.Audience = c.audience
		var allowed Scope
		for scope := Readable; scope <= Moderated; scope <<= 1 {
			if scope != Existing && scope.Allows(facts) {
				allowed |= scope
			}
		}
		assert.Equal(t, c.want, allowed, name)
		assert.Equal(t, c.want != 0, (Readable | Reportable | InGroup).Allows(facts), "%s, with joined scopes", name)
	}
}

func TestSuggestible(t *testing.T) {
	assert.True(t, Suggestible(reader, author, domain.FollowedBy, now))
	for _, u := range []*domain.User{reader, suspended, {Deleted: true}} {
		assert.False(t, Suggestible(reader, u, 0, now))
	}
	const ruledOut = domain.Follows | domain.Requests | domain.Mutes | domain.Blocks | domain.BlockedBy
	for relation := range ruledOut.Each() {
		assert.False(t, Suggestible(reader, author, relation, now))
	}
}

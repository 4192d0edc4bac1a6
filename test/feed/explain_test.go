package feed_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/reason"
	"fanline/test/harness"
)

const explainQuery = `{ explainFeed(userId: %q, blogId: %q, filter: {%s}) {
	isInFeed reasons { code isAgainst message } } }`

// explain returns the codes for a blog, each after a + or a -, or "null". It checks the verdict against the feed.
func explain(w *harness.World, reader *harness.Client, blog, filter string) string {
	w.TB.Helper()
	explanation := w.Backend().Mustf(explainQuery, reader.ID, blog, filter)
	if !explanation.IsObject() {
		return "null"
	}
	var codes []string
	for _, r := range explanation.Get("reasons").Array() {
		sign := "+"
		if r.Get("isAgainst").Bool() {
			sign = "-"
		}
		codes = append(codes, sign+r.Get("code").Str)
		assert.NotEmpty(w.TB, r.Get("message").Str)
	}
	all, isInFeed := strings.Join(codes, " "), explanation.Get("isInFeed").Bool()
	assert.Equal(w.TB, !isInFeed, strings.Contains(all, "-"), all)
	feed := reader.Do(fmt.Sprintf("{ feed(filter: {%s}) { nodes { id } } }", filter))
	assert.Equal(w.TB, isInFeed, feed.Get(fmt.Sprintf("data.feed.nodes.#(id==%q)", blog)).Exists(), all)
	return all
}

// situation is a reader who follows the author and not the stranger. Each of those two has a blog with the tag "x".
type situation struct {
	*harness.World
	reader, author, stranger *harness.Client
	followed, foreign        string
}

// explanations has, for each answer, a way to bring it about that returns the blog and the filter.
var explanations = map[string]func(s situation) (blog, filter string){
	"+OWN_BLOG":       func(s situation) (string, string) { return s.reader.PostFor("NOBODY", "own"), "" },
	"+FOLLOWS_AUTHOR": func(s situation) (string, string) { return s.followed, "" },
	"+ON_LIST":        func(s situation) (string, string) { return s.foreign, ofList(newList(s.reader, s.stranger)) },
	"+IN_GROUP": func(s situation) (string, string) {
		group := s.author.CreateGroup("club", false)
		s.reader.Join(group)
		return s.author.PostFor("NOBODY", "grouped", group), withGroups
	},
	"+FOLLOWED_TAG": func(s situation) (string, string) {
		followTags(s.reader, "x")
		return s.foreign, withTags
	},
	"+FOLLOWS_AUTHOR +FOLLOWED_TAG": func(s situation) (string, string) {
		followTags(s.reader, "x")
		return s.followed, withTags
	},

	"-NO_SOURCE": func(s situation) (string, string) { return s.foreign, "" },
	"+FOLLOWS_AUTHOR -NO_SOURCE -REPOSTS_EXCLUDED": func(s situation) (string, string) {
		return s.author.Repost(s.foreign), ""
	},
	"+OWN_BLOG -OWN_EXCLUDED":     func(s situation) (string, string) { return s.reader.Post("own"), withoutOwn },
	"+FOLLOWS_AUTHOR -NOT_MUTUAL": func(s situation) (string, string) { return s.followed, "mutualsOnly: true" },
	"+FOLLOWS_AUTHOR -LACKS_TAG":  func(s situation) (string, string) { return s.followed, ofTag("y") },
	"+FOLLOWS_AUTHOR -AUDIENCE":   func(s situation) (string, string) { return s.author.PostFor("MUTUALS", "b"), "" },
	"+ON_LIST -PRIVATE_ACCOUNT": func(s situation) (string, string) {
		s.stranger.SetPrivate(true)
		return s.foreign, ofList(newList(s.reader, s.stranger))
	},
	"+FOLLOWED_TAG -BLOCKED": func(s situation) (string, string) {
		followTags(s.reader, "x")
		s.stranger.ToUsers("blockUser", s.reader)
		return s.foreign, withTags
	},
	"+FOLLOWS_AUTHOR -MUTED_AUTHOR": func(s situation) (string, string) {
		s.reader.ToUsers("muteUser", s.author)
		return s.followed, ""
	},
	"+FOLLOWS_AUTHOR -MUTED_REPOSTS": func(s situation) (string, string) {
		s.reader.ToUsers("muteReposts", s.author)
		return s.author.Repost(s.foreign), withReposts
	},
	"+FOLLOWS_AUTHOR -MUTED_WORD": func(s situation) (string, string) {
		muteWords(s.reader, "foreign")
		return s.author.Repost(s.foreign), withReposts
	},
	"+FOLLOWS_AUTHOR -HIDDEN": func(s situation) (string, string) {
		s.reader.ToBlogs("hideBlog", s.followed)
		return s.followed, ""
	},
	"+FOLLOWS_AUTHOR -TAKEN_DOWN": func(s situation) (string, string) {
		s.Backend().ToBlogs("takeDownBlog", s.followed)
		return s.followed, ""
	},
	"+FOLLOWS_AUTHOR -AUTHOR_SUSPENDED": func(s situation) (string, string) {
		s.Suspend(s.author, time.Hour)
		return s.followed, ""
	},
	"+FOLLOWS_AUTHOR -READER_SUSPENDED": func(s situation) (string, string) {
		s.Suspend(s.reader, time.Hour)
		return s.followed, ""
	},
	"+FOLLOWS_AUTHOR -DELETED": func(s situation) (string, string) {
		repost := s.author.Repost(s.foreign)
		s.stranger.MustMutate("deleteAccount", vars{}, "")
		return repost, withReposts
	},
	"+FOLLOWS_AUTHOR -REPEATED_REPOST": func(s situation) (string, string) {
		s.reader.Repost(s.foreign)
		s.Advance(time.Hour)
		return s.author.Repost(s.foreign), withReposts
	},
	"+FOLLOWS_AUTHOR -NOT_MUTUAL -MUTED_AUTHOR -MUTED_WORD -HIDDEN": func(s situation) (string, string) {
		muteWords(s.reader, "followed")
		s.reader.ToUsers("muteUser", s.author)
		s.reader.ToBlogs("hideBlog", s.followed)
		return s.followed, "mutualsOnly: true"
	},
	"null": func(s situation) (string, string) {
		s.author.ToBlogs("deleteBlog", s.followed)
		return s.followed, ""
	},
}

func TestExplainFeedGivesEachReason(t *testing.T) {
	t.Parallel()
	tested := map[string]bool{}
	for want, arrange := range explanations {
		for _, code := range words(want) {
			tested[code[1:]] = true
		}
		t.Run(want, func(t *testing.T) {
			w := harness.RedisWorld(t)
			s := situation{World: w, stranger: w.User("stranger")}
			s.reader, s.author = w.Pair()
			s.followed, s.foreign = s.author.Post("followed #x"), s.stranger.Post("foreign #x")
			blog, filter := arrange(s)
			assert.Equal(t, want, explain(w, s.reader, blog, filter))
		})
	}
	for _, r := range (reason.For | reason.Against).Describe() {
		assert.True(t, tested[r.Code], "add a situation for %s", r.Code)
	}
}

func TestOnlyTheServiceTokenGetsAnExplanation(t *testing.T) {
	w := harness.RedisWorld(t)
	reader := w.SignUp("reader")
	blog := reader.Post("own")
	query := fmt.Sprintf(explainQuery, reader.ID, blog, "")
	assert.Equal(t, "FORBIDDEN", reader.Do(query).Code())
	assert.NotEmpty(t, w.Visitor().Do(query).Code())
	assert.False(t, w.Backend().Mustf(explainQuery, "nobody", blog, "").IsObject())
	assert.False(t, w.Backend().Mustf(explainQuery, reader.ID, "nothing", "").IsObject())
}

package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"fanline/test/harness"
)

func TestMentionKeepsItsUserWhenTheHandleMoves(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, bob := w.User("ann"), w.User("bob")
	blog := bob.Post("hi @Ann, @nobody #Go https://x.example/@ann")
	comment := bob.Comment(blog, "@ann")
	ann.MustMutate("updateProfile", vars{"handle": "anne"}, "")
	stranger := w.User("stranger")
	stranger.MustMutate("updateProfile", vars{"handle": "ann"}, "")

	assert.JSONEq(t, `[
		{"kind":"TEXT","text":"hi ","tag":null,"user":null},
		{"kind":"MENTION","text":"@Ann","tag":null,"user":{"handle":"anne"}},
		{"kind":"TEXT","text":", @nobody ","tag":null,"user":null},
		{"kind":"HASHTAG","text":"#Go","tag":"go","user":null},
		{"kind":"TEXT","text":" ","tag":null,"user":null},
		{"kind":"LINK","text":"https://x.example/@ann","tag":null,"user":null}
	]`, w.Visitor().SeesBlog(blog, "parts { kind text tag user { handle } }"))
	bob.MustMutate("updateComment", vars{"commentId": comment, "content": "@ann!"}, "")
	assert.Equal(t, `[{"user":{"handle":"anne"}},{"user":null}]`, bob.SeesComment(comment, "parts { user { handle } }"))
	assert.Empty(t, stranger.Notifications())

	ann.MustMutate("deleteAccount", vars{}, "")
	assert.Equal(t, `[{"kind":"MENTION","user":null},{"kind":"TEXT","user":null}]`,
		bob.SeesComment(comment, "parts { kind user { handle } }"))
}

func TestHashtagsFeedTaggedBlogs(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ann := w.User("ann")
		edited := ann.Post("#Go")
		for _, content := range words("#ｇｏ #schön #schon") {
			ann.Post(content)
		}
		ann.MustMutate("createBlog", vars{"title": "#title", "content": "#go twice", "tags": words("GO")}, "")
		ann.Comment(edited, "#comment")
		assert.Equal(t, []string{"#go twice", "#ｇｏ", "#Go"}, ann.Tagged("#gO"))
		assert.Equal(t, words("#schön"), ann.Tagged("SCHÖN"))
		assert.Empty(t, append(ann.Tagged("title"), ann.Tagged("comment")...))

		ann.MustMutate("updateBlog", vars{"blogId": edited, "content": "#rust"}, "")
		assert.Equal(t, []string{"#go twice", "#ｇｏ"}, ann.Tagged("go"))
		assert.Equal(t, words("#rust"), ann.Tagged("rust"))
	})
}

func TestHashtagsOfOlderBlogsAreFoundByAJob(t *testing.T) {
	w := harness.RedisWorld(t)
	w.MustImport("../testdata/format1")
	w.SQL("UPDATE blogs SET content = '#Old @ada' WHERE content = 'b2'")
	reader := w.User("reader")
	assert.Empty(t, reader.Tagged("old"))
	w.IndexHashtags()
	assert.Equal(t, `[[{"kind":"HASHTAG"},{"kind":"TEXT"}]]`,
		reader.Must(`{ taggedBlogs(tag: "old") { nodes { parts { kind } } } }`).Get("nodes.#.parts").Raw)
	w.RequireClean()
}

func TestPartsAsPeopleWriteThem(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, face, bob := w.User("ann"), w.User("_"), w.User("bob")
	partsOf := func(content string) []string {
		var found []string
		for _, part := range gjson.Parse(bob.SeesBlog(bob.Post(content), "parts { kind text }")).Array() {
			if part.Get("kind").Str != "TEXT" {
				found = append(found, part.Get("text").Str)
			}
		}
		return found
	}
	assert.Empty(t, partsOf("see video.example/@ann, isn&#x27;t it @_@"))
	assert.Empty(t, append(ann.Notifications(), face.Notifications()...))
	for content, want := range map[string]string{
		"请看“https://x.example/a”这个":        "https://x.example/a",
		"https://x.example's idea":         "https://x.example",
		"请看https://x.example谢谢@ann":        "https://x.example @ann",
		"https://x.example/a\u202eok":      "https://x.example/a",
		"https://x.example/css?family=A|B": "https://x.example/css?family=A|B",
		"#旅行#美食#摄影#日常":                     "#旅行 #美食 #摄影 #日常",
		"#美食#好吃":                           "#美食",
	} {
		assert.Equal(t, words(want), partsOf(content), content)
	}
	assert.Len(t, ann.Notifications(), 1)
	assert.Len(t, bob.Tagged("日常"), 1)

	for content, tag := range map[string]string{"#ね〜こ": "ね～こ", "#go\ufe0f": "go", "#İzmir": "izmir"} {
		bob.Post(content)
		assert.Equal(t, []string{content}, ann.Tagged(tag))
	}
	assert.Empty(t, append(ann.Tagged("ね"), ann.Tagged("x27")...))
}

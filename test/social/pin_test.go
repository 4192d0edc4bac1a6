package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestPins(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		blogs := w.PostMany(ada, "b", 0, 5, 0)
		ada.ToBlogs("pinBlog", blogs[2], blogs[0], blogs[1], blogs[3], blogs[4], blogs[0])
		assert.Equal(t, words("b4 b3 b1 b0 b2"), bob.PinsOf(ada))
		assert.Equal(t, harness.Countdown("b", 5, 0), bob.BlogsOf(ada))
		assert.Equal(t, "true false", bob.SeesBlog(blogs[0], "isPinned")+" "+bob.SeesBlog(blogs[5], "isPinned"))
		assert.Equal(t, "LIMIT_REACHED blogId", ada.Refusal("pinBlog", vars{"blogId": blogs[5]}))
		for _, name := range words("pinBlog unpinBlog") {
			assert.Equal(t, "FORBIDDEN", bob.Do(harness.Mutation(name, ""),
				vars{"input": vars{"blogId": blogs[0]}}).Code())
		}

		ada.ToBlogs("deleteBlog", blogs[3])
		ada.ToBlogs("pinBlog", blogs[5])
		assert.Equal(t, words("b5 b4 b1 b0 b2"), bob.PinsOf(ada))

		w.Backend().ToBlogs("takeDownBlog", blogs[4])
		ada.SetAudience("FOLLOWERS", blogs[1])
		assert.Equal(t, words("b5 b0 b2"), bob.PinsOf(ada))
		assert.Equal(t, words("b5 b4 b1 b0 b2"), ada.PinsOf(ada))
		ada.ToBlogs("unpinBlog", blogs[4], blogs[4], blogs[0])
		assert.Equal(t, words("b5 b1 b2"), ada.PinsOf(ada))
	})
}

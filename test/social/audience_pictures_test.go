//go:build slow

package social_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/visibility"
	"fanline/test/harness"
)

func TestPicturesFollowTheAudience(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, isPrivate bool) {
		s := newAudienceScene(t, isPrivate, func(s *audienceScene, blog placeholders) {
			s.owner.MustMutate("updateBlog", vars{
				"blogId": blog["blog"], "media": harness.Uploads(s.owner.Upload()),
			}, "")
		})
		visitor := s.viewers()[0]
		for _, b := range secrets {
			blog := s.blogs[b.name]["blog"]
			ofOwner := s.owner.PictureURLs(blog)
			require.Len(t, ofOwner, 2)
			lasting := []string{strings.Split(ofOwner[0], "?")[0], strings.Split(ofOwner[1], "?")[0]}
			for _, v := range s.viewers() {
				c, given := s.as[v.name], s.as[v.name].PictureURLs(blog)
				assert.Equal(t, readable(v, b), given != nil, "%s as %s", b.name, v.name)
				for i, url := range given {
					assert.Equal(t, readable(visitor, b), url == lasting[i], "%s as %s", b.name, v.name)
					assert.Equal(t, http.StatusOK, s.Fetch(url).Status, "%s as %s", b.name, v.name)
				}
				// The backend can ask to see any blog, and a group's list shows its admins a blog across a block.
				isShown := readable(v, b) || v.name == "service" || v.name == "blockedAdmin" && b.groups != ""
				for _, url := range s.keptURLs(v, lasting[0]) {
					assert.Equal(t, isShown, s.Fetch(url).Status == http.StatusOK, "%s kept by %s", b.name, v.name)
				}
				for _, url := range lasting { // The viewer's token makes no difference to a visitor's URL.
					assert.Equal(t, readable(visitor, b), c.HTTP(http.MethodGet, url, "").Status == http.StatusOK,
						"a visitor's URL of %s as %s", b.name, v.name)
				}
			}
		}
	})
}

// keptURLs returns the signed URLs that a viewer would hold for a picture and its thumbnail, had they once seen it.
func (s *audienceScene) keptURLs(v viewer, lasting string) []string {
	var reader *domain.User
	if v.isUser() {
		var err error
		reader, err = s.Services.Accounts.ByHandle(s.TB.Context(), v.name)
		require.NoError(s.TB, err)
	} else if v.name == "service" {
		reader = visibility.Backend
	}
	urls := s.Services.Media.Links.For(domain.UploadName(path.Base(lasting)), false, reader, s.Clock())
	return []string{urls.Full, urls.Thumbnail}
}

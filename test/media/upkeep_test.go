package media_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/clock"
	"fanline/test/harness"
)

func TestFilesFollowWhatTheyBelongTo(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	setAvatar := func(mutation string, input vars, of string) (url string) {
		input["avatarUploadId"] = ada.Upload()
		return ada.MustMutate(mutation, input, of+" { avatarUrl }").Get(of + ".avatarUrl").Str
	}
	edited, deleted, kept := ada.PostPictures(2), ada.PostPictures(1), ada.PostPictures(1)
	group := ada.CreateGroup("club", true)
	avatar := setAvatar("updateProfile", vars{}, "user")
	emblem := setAvatar("updateGroup", vars{"groupId": group}, "group")
	unattached := ada.TryUpload(harness.SmallPicture).Get("url").Str
	editedURLs := ada.PictureURLs(edited)

	// requireGone runs an act, after which some URLs must fail at once, and so many uploads must stay.
	requireGone := func(act func(), left int, urls ...string) {
		t.Helper()
		w.RequireStatus(http.StatusOK, urls...)
		act()
		w.RequireStatus(http.StatusNotFound, urls...)
		w.Erase()
		w.SweepUploads()
		require.Len(t, w.StoredFiles(), 2*left)
		require.Equal(t, left, w.Count("uploads"))
		w.RequireClean()
	}
	requireGone(func() {
		ada.MustMutate("updateBlog", vars{"blogId": edited, "imageUrls": editedURLs[:1]}, "")
	}, 6, editedURLs[2:]...)
	requireGone(func() { avatar = setAvatar("updateProfile", vars{}, "user") }, 6, avatar)
	requireGone(func() { ada.ToBlogs("deleteBlog", deleted) }, 5, ada.PictureURLs(deleted)...)
	requireGone(func() { ada.ToGroups("deleteGroup", group) }, 4, emblem)
	requireGone(func() { ada.MustMutate("deleteAccount", vars{}, "") }, 0,
		append(ada.PictureURLs(kept), avatar, unattached, editedURLs[0])...)
}

func TestGroupKeepsTheAvatarOfAnAdminWhoHasGone(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	input := vars{"name": "club", "isPrivate": false, "avatarUploadId": ada.Upload()}
	emblem := ada.MustMutate("createGroup", input, "group { avatarUrl }").Get("group.avatarUrl").Str
	ada.MustMutate("deleteAccount", vars{}, "")
	w.Erase()
	w.SweepUploads()
	w.RequireStatus(http.StatusOK, emblem)
	w.RequireClean()
}

func TestUnattachedUploadLastsADay(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	url, attached := ada.TryUpload(harness.SmallPicture).Get("url").Str, ada.PostPictures(1)
	w.Advance(24*time.Hour - time.Millisecond)
	w.SweepUploads()
	w.RequireStatus(http.StatusOK, url)
	w.Advance(time.Millisecond)
	w.RequireStatus(http.StatusNotFound, url)
	w.SweepUploads()
	assert.Len(t, w.StoredFiles(), 2)
	w.RequireStatus(http.StatusOK, ada.PictureURLs(attached)...)
}

func TestSweepRacesAPost(t *testing.T) {
	w := newWorld(t)
	// The sweeper's clock is ahead, so it takes for expired what the other node still lets be attached.
	sweeper := w.AddNodeWithClock(func() clock.Millis { return w.Clock().Add(25 * time.Hour) })
	ada, posted := w.User("ada"), 0
	for range 15 {
		var blog string
		input := vars{"input": vars{"content": "", "media": harness.Uploads(ada.Upload())}}
		harness.Parallel(2, func(i int) {
			if i == 0 {
				sweeper.SweepUploads()
				return
			}
			blog = ada.Must(harness.Mutation("createBlog", "blog { id }"), input).Get("blog.id").Str
		})
		if blog != "" {
			posted++
			w.RequireStatus(http.StatusOK, ada.PictureURLs(blog)...)
		}
	}
	assert.Equal(t, posted, w.Count("blogs"))
	assert.Len(t, w.StoredFiles(), 2*posted)
	w.RequireClean()
}

func TestEvidenceStaysForModeratorsAsLongAsItsReport(t *testing.T) {
	w := newWorld(t)
	ada, bob, moderator := w.User("ada"), w.User("bob"), w.Moderator("moderator")
	blog := ada.PostPictures(1)
	ada.MustMutate("updateProfile", vars{"avatarUploadId": ada.Upload()}, "")
	group := ada.MustMutate("createGroup",
		vars{"name": "club", "isPrivate": false, "avatarUploadId": ada.Upload()}, "group { id }").Get("group.id").Str
	public := append(bob.PictureURLs(blog), bob.Sees(ada, "avatarUrl"), bob.SeesGroup(group, "avatarUrl"))
	bob.Report(blog, "x")
	bob.ReportUser(ada, "x")
	bob.MustMutate("reportGroup", vars{"groupId": group, "reason": "x"}, "")
	ada.ToBlogs("deleteBlog", blog)
	ada.ToGroups("deleteGroup", group)
	ada.MustMutate("updateProfile", vars{"avatarUrl": nil}, "")
	w.Erase()
	w.SweepUploads()

	w.RequireStatus(http.StatusNotFound, public...)
	reports := moderator.Must("{ reports(kinds: [BLOG, USER, GROUP]) { nodes { id evidence { imageUrls } } } }")
	evidence := harness.Texts(reports.Get("nodes.#.evidence.imageUrls|@flatten"))
	require.Len(t, evidence, 3)
	w.RequireStatus(http.StatusOK, evidence...)
	w.RequireClean()
	w.Command("user", "demote", "moderator")
	w.RequireStatus(http.StatusNotFound, evidence...)

	w.SQL("DELETE FROM reports")
	w.Advance(time.Hour)
	w.SweepUploads()
	assert.Empty(t, w.StoredFiles())
}

func TestCheckFindsMissingAndOrphanedFiles(t *testing.T) {
	w := newWorld(t)
	ada, store := w.User("ada"), w.Services.Media.Files
	orphan := strings.Repeat("a", 26) + ".png"
	require.NoError(t, store.Put(t.Context(), orphan, "image/png", harness.SmallPicture))
	require.NoError(t, store.Put(t.Context(), "notes.txt", "text/plain", []byte("somebody else's")))
	status, output := w.Command("check")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, orphan+" is an orphan")
	w.Command("check", "--repair")
	w.RequireClean()
	assert.Equal(t, words("notes.txt"), w.StoredFiles())

	thumbnail := ada.PictureURLs(ada.PostPictures(1))[1]
	missing := strings.TrimPrefix(thumbnail, "/media/")
	require.NoError(t, store.Delete(t.Context(), missing))
	w.RequireStatus(http.StatusNotFound, thumbnail)
	status, output = w.Command("check", "--repair")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, missing+" is missing")
}

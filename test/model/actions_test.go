package model_test

import (
	"time"

	"pgregory.net/rapid"
)

// actions lists each action as many times as its weight.
func (s *simulation) actions() (actions []func(*rapid.T)) {
	add := func(weight int, name string, action func(*rapid.T)) {
		for range weight {
			actions = append(actions, func(t *rapid.T) {
				t.Log(name)
				action(t)
			})
		}
	}
	add(6, "post", s.post)
	add(5, "share", s.share)
	add(2, "share many", s.shareMany)
	add(4, "reshare", s.reshare)
	add(1, "widen a confined blog", s.widenConfined)
	add(3, "cross NOBODY", s.crossNobody)
	add(3, "join", s.join)
	add(2, "leave", s.leave)
	add(5, "change roles", s.changeRoles)
	add(2, "remove from a group", s.removeFromGroup)
	add(1, "group privacy", s.toggleGroupPrivacy)
	add(1, "replace a group", s.replaceGroup)
	add(4, "read a group", s.checkGroup)
	add(4, "upsert blogs", s.upsertBlogs)
	add(1, "upsert a group", s.upsertGroup)
	add(2, "set memberships", s.syncRoles)
	add(2, "set follows", s.setFollows)
	add(2, "tagged", s.checkTag)
	add(2, "follow or unfollow a tag", s.toggleTag)
	add(3, "mute or unmute a word", s.toggleWord)
	add(2, "mute or unmute reposts", s.toggleReposts)
	add(3, "change a list", s.changeList)
	add(1, "repost on a list", s.repostOnList)
	add(1, "delete a list", s.deleteList)
	add(3, "change tags and words", s.editLead)
	add(6, "search", s.checkSearch)
	add(5, "index step", s.indexStep)
	add(6, "follow", s.follow)
	add(2, "unfollow", s.relate("unfollowUser", s.unfollow))
	add(1, "remove follower", s.relate("removeFollower", func(a, b int) { s.follows.remove(b, a) }))
	add(2, "privacy", s.togglePrivacy)
	add(3, "answer a request", s.answerRequest)
	add(1, "suspend", s.suspendSomeone)
	add(1, "unsuspend", s.unsuspend)
	add(1, "mute", s.relate("muteUser", s.mutes.add))
	add(1, "unmute", s.undo("unmuteUser", s.mutes))
	add(1, "block", s.relate("blockUser", s.block))
	add(2, "unblock", s.undo("unblockUser", s.blocks))
	add(1, "hide", s.mark("hideBlog", func(u int, b *modelBlog) { b.hides[u] = true }))
	add(1, "unhide", s.unhide)
	add(1, "take down", func(t *rapid.T) { s.moderate(t, "takeDownBlog", s.someBlog(t)) })
	add(1, "approve", func(t *rapid.T) {
		s.moderate(t, "approveBlog", s.preferably(t, func(b *modelBlog) bool { return b.takenDown }))
	})
	add(1, "delete account", s.deleteAccount)
	add(1, "erase step", func(*rapid.T) { s.EraseStep() })
	add(1, "delete", s.deleteBlog)
	add(1, "edit", s.editBlog)
	add(1, "edit profile", s.editProfile)
	add(5, "like", s.like)
	add(1, "post a poll", s.postPoll)
	add(4, "vote", s.vote)
	add(3, "pin or unpin", s.togglePin)
	add(2, "turn a kind off or on", s.toggleKind)
	add(2, "turn a blog's notifications off or on", s.toggleSilence)
	add(1, "own comments", s.checkOwnComments)
	add(2, "bookmark", s.mark("bookmarkBlog", func(u int, b *modelBlog) {
		s.enlist("bookmarkedBlogs", b.bookmarks, u, b)
	}))
	add(1, "unbookmark", s.mark("unbookmarkBlog", func(u int, b *modelBlog) { delete(b.bookmarks, u) }))
	add(1, "own lists", s.checkOwnLists)
	add(12, "repost", s.repost)
	add(1, "repost many", s.repostMany)
	add(2, "repost from a group", s.repostFromGroup)
	add(2, "unrepost", s.unrepost)
	add(2, "quote", s.quote)
	add(2, "read reposts", s.checkReposts)
	add(8, "comment", s.comment)
	add(2, "edit a comment", s.onComment(s.editComment))
	add(2, "delete a comment", s.onComment(s.deleteComment))
	add(1, "judge a comment", s.onComment(s.judgeComment))
	add(3, "like or unlike a comment", s.onComment(s.toggleCommentLike))
	add(3, "read comments", s.onComment(s.checkComments))
	add(5, "read notifications", func(t *rapid.T) { s.checkNotifications(t, s.someone(t)) })
	add(3, "mark notifications", s.markRead)
	add(1, "unlike", s.mark("unlikeBlog", func(u int, b *modelBlog) { delete(b.likes, u) }))
	add(20, "walk", func(t *rapid.T) {
		viewer := s.someone(t)
		s.checkFeed(t, viewer, s.someFilter(t, viewer), rapid.IntRange(1, 7).Draw(t, "size"))
	})
	add(3, "walk up", s.walkUp)
	add(4, "profile", s.checkProfile)
	add(3, "open", func(t *rapid.T) { s.checkBlogAs(t, s.someone(t), s.someBlog(t)) })
	add(16, "worker step", func(*rapid.T) { s.writer.DeliverStepAtOnce() })
	add(4, "record reads", func(t *rapid.T) { s.Nodes[evenly(t, len(s.Nodes))].RecordReads() })
	add(1, "return", s.returnAfterDays)
	add(2, "record all reads", func(*rapid.T) { s.recordAllReads() })
	add(10, "clock", func(t *rapid.T) {
		jumps := []time.Duration{
			time.Millisecond,
			12 * time.Hour,
			13 * time.Hour,
			24 * time.Hour,
			25 * time.Hour,
			49 * time.Hour,
			-time.Millisecond,
			-time.Hour,
		}
		s.Advance(jumps[evenly(t, len(jumps))])
	})
	// Most changes of mode go back to the one under test.
	add(2, "mode", func(t *rapid.T) {
		writer, reader := twoBelow(t, len(s.Nodes))
		s.writer, s.reader = s.Nodes[writer], s.Nodes[reader]
	})
	add(5, "mode back", func(*rapid.T) { s.writer, s.reader = s.Node, nil })
	add(1, "flush", func(*rapid.T) { s.FlushRedis() })
	return actions
}
